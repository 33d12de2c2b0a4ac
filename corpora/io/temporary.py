"""The temporary file in which an output is written, and the removal of those of killed runs.

A writer holds a lock on its temporary file, so one that has no lock is a leftover. Windows needs
no lock, as it does not delete an open file. This does without filelock, whose import would slow
the start of every command that writes a file.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

if sys.platform != "win32":
    import fcntl

SUFFIX = ".mstlink-tmp"
_NAME = re.compile(r"\.(.+)\.[0-9a-f]{12}" + re.escape(SUFFIX), re.DOTALL)
_NAME_CHARACTERS = 50  # of the output's name: at 4 bytes each, the whole still fits in 255


@contextmanager
def replacement_for(target: Path) -> Iterator[IO[bytes]]:
    """A new file that replaces the target, if the block ends without an error."""
    remove_leftovers(target.parent, target.name)
    with ExitStack() as stack:
        temporary, stream = _create_beside(target, stack)
        copy_permissions(target, temporary)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        stream.close()
        temporary.replace(target)


def _create_beside(target: Path, stack: ExitStack) -> tuple[Path, IO[bytes]]:
    """A locked file, which `stack` closes and removes."""
    while True:
        # Processes on two machines may share a folder and a process ID, so the name is random.
        name = f".{target.name[:_NAME_CHARACTERS]}.{os.urandom(6).hex()}{SUFFIX}"
        temporary = target.with_name(name)
        stack.callback(temporary.unlink, missing_ok=True)
        stream = stack.enter_context(temporary.open("xb"))
        if sys.platform != "win32":
            lock = os.dup(stream.fileno())  # still held after the stream is closed
            stack.callback(os.close, lock)
            with suppress(OSError):  # on a file system without locks, leftovers stay
                fcntl.flock(lock, fcntl.LOCK_EX)
        if temporary.exists():  # or else another run took it for a leftover before it was locked
            return temporary, stream


def copy_permissions(old: Path, new: Path) -> None:
    """Gives `new` the mode of `old`, if that exists, and its group and owner where allowed."""
    if not old.exists():
        return
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)
    with suppress(OSError):  # some file systems have no modes
        shutil.copymode(old, new)


def remove_leftovers(folder: Path, output_name: str | None = None) -> None:
    """Removes the temporary files that killed writers left: those for one output, or all."""
    names = []
    with suppress(OSError):
        names = os.listdir(folder)  # noqa: PTH208, as making paths is slow in a large folder
    for name in names:
        match = name.endswith(SUFFIX) and _NAME.fullmatch(name)
        if match and (output_name is None or match[1] == output_name[:_NAME_CHARACTERS]):
            with suppress(OSError):  # its writer is alive, or it is another user's
                _remove_unless_locked(folder / name)


def _remove_unless_locked(file: Path) -> None:
    if sys.platform == "win32":
        file.unlink()
    else:
        with file.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
            file.unlink()
