"""Answers requests in threads, off the event loop.

Small, medium and large requests have separate queues and threads, and so have searches. A request
therefore waits only for others of its own kind.

An answer is written whole before it is sent, to a nameless temporary file if it is long. So a fault
late in the input still gets an error status, and a slow reader holds no thread and little memory.
"""

import asyncio
import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from mstlink.server.calls import Call
from mstlink.server.models import Models
from mstlink.server.settings import Settings

# The event loop stands still for a moment while a sentence is parsed. To leave and come back would
# add a tenth to that request's time.
_TINY_BYTES, _TINY_SECONDS = 500, 0.004
SMALL_BYTES = 16_000
MEDIUM_BYTES = 500_000
_BLOCK_BYTES = 1 << 18  # a longer answer goes to a file, and is sent in blocks of this size
_thread = threading.local()

Pieces = Generator[str, None, None]


class Queues:
    def __init__(self, jobs: int) -> None:
        self.small = ThreadPoolExecutor(jobs)
        self.medium = ThreadPoolExecutor(jobs)
        self.large = ThreadPoolExecutor(1)  # its one request is shared among `jobs` threads
        self.searches = ThreadPoolExecutor(1)

    def for_size(self, size: int) -> ThreadPoolExecutor:
        if size <= SMALL_BYTES:
            return self.small
        return self.medium if size <= MEDIUM_BYTES else self.large


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """An ASGI application that answers with the text that `handler` yields."""

    handler: Callable[[Call], Pieces]
    models: Models
    settings: Settings
    queues: Queues
    media_type: str = "application/json"
    is_search: bool = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        call = Call(
            models=self.models,
            settings=self.settings,
            query=scope["query_string"],
            content_type=request.headers.get("content-type", ""),
            body=await request.body(),
        )
        size = len(call.query) + len(call.body)
        queue = self.queues.for_size(size)
        if self.is_search:
            queue = self.queues.searches
        elif queue is self.queues.large:
            call.jobs = self.settings.jobs
        with SpooledTemporaryFile(_BLOCK_BYTES) as answer:
            pieces, pause = self.handler(call), _TINY_SECONDS if size <= _TINY_BYTES else 0
            await _write_in_turn(queue, pieces, call.warnings, answer, receive, pause)
            await _send_file(answer, self.media_type, send)


def keep_warning(message: Warning | str, *_: object, **__: object) -> None:
    """Stands in for `warnings.showwarning`. A warning may quote the text, so it is not logged."""
    getattr(_thread, "warnings", []).append(str(message))


async def _write_in_turn(
    queue: ThreadPoolExecutor,
    pieces: Pieces,
    warnings: list[str],
    answer: IO[bytes],
    receive: Receive,
    pause: float,
) -> None:
    """If the client hangs up, its request leaves the queue, or stops at the next piece."""
    is_wanted = True

    def write() -> None:
        _thread.warnings = warnings
        with closing(pieces):
            for piece in pieces:
                if not is_wanted:
                    raise ClientDisconnect
                answer.write(piece.encode())

    work = queue.submit(write)
    with suppress(TimeoutError):
        return work.result(pause)
    written = asyncio.wrap_future(work)
    # The whole body has come, so the only message left is that the client has gone.
    hang_up: asyncio.Future[Any] = asyncio.ensure_future(receive())
    try:
        await asyncio.wait([written, hang_up], return_when=asyncio.FIRST_COMPLETED)
    finally:
        is_wanted = False
        hang_up.cancel()
    if work.cancel():
        pieces.close()  # frees the body, which the queue would hold until its turn
        raise ClientDisconnect
    await written


async def _send_file(answer: IO[bytes], media_type: str, send: Send) -> None:
    size = answer.tell()
    headers = [(b"content-type", media_type.encode()), (b"content-length", b"%d" % size)]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    answer.seek(0)
    while answer.tell() + _BLOCK_BYTES < size:
        block = answer.read(_BLOCK_BYTES)
        await send({"type": "http.response.body", "body": block, "more_body": True})
        await asyncio.sleep(0)  # a fast reader never makes `send` wait, and others need the loop
    await send({"type": "http.response.body", "body": answer.read()})
