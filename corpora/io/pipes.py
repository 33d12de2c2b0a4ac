"""Reads a pipe or a terminal as its bytes arrive, and tells when it goes quiet."""

import select
import sys
import time
from collections.abc import Iterator
from typing import Any

from mstlink.corpora.io.files import Source

_PATIENCE = 0.01  # seconds that a block waits to be filled


def can_go_quiet(stream: Any) -> bool:
    """Whether this is a pipe, a socket or a terminal, and not a file or a decompressor."""
    try:
        return not stream.seekable() and stream.raw.fileno() >= 0
    except (AttributeError, OSError):
        return False


def is_terminal(source: Source) -> bool:
    return source == "-" and sys.stdin is not None and sys.stdin.isatty()


def arriving_blocks(stream: Any, size: int) -> Iterator[bytes]:
    """Blocks of up to `size` bytes, and an empty one wherever the stream pauses.

    The first holds a whole line, since it must show the encoding and the kind of line end.
    """
    block = b""
    has_line = False
    while data := stream.read1(size - len(block)):
        if not block:
            deadline = time.monotonic() + _PATIENCE
        block += data
        has_line = has_line or b"\n" in data
        pauses = has_line and not _has_more(stream, max(deadline - time.monotonic(), 0))
        if pauses or len(block) == size:
            yield block
            block = b""
        if pauses:
            yield b""
    if block:
        yield block


def _has_more(stream: Any, seconds: float) -> bool:
    try:
        return bool(select.select([stream], [], [], seconds)[0])
    except (OSError, ValueError):  # Windows can wait only for sockets
        return False
