"""What a server is started with."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `mstlink serve`, which docs/server.md describes."""

    host: str = "127.0.0.1"
    port: int = 8001
    jobs: int = 1
    allow_origin: Collection[str] = ()
    max_size: int = 10_000_000  # of a request's body, in bytes
    max_waiting: int = 64
    idle_seconds: float = 60.0
    search_seconds: float = 5.0
