"""Gives each thread its own workspace for a record, which threads share."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Workspace = TypeVar("Workspace")


class per_thread(Generic[Workspace]):
    """As `functools.cached_property`, but with a value for each thread."""

    def __init__(self, make: Callable[[Any], Workspace]) -> None:
        self._make, self._name = make, f"_{make.__name__}_of_thread"

    def __get__(self, record: Any, owner: type | None = None) -> Workspace:
        if record is None:  # as when `help` lists a class
            return self  # type: ignore[return-value]
        local = vars(record).get(self._name) or vars(record).setdefault(
            self._name, threading.local()
        )
        if not hasattr(local, "workspace"):
            local.workspace = self._make(record)
        workspace: Workspace = local.workspace
        return workspace
