"""Keeps two runs out of one folder. The system frees a lock when its process ends, or is killed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mstlink.corpora.errors import InputError
from mstlink.corpora.io.files import PathLike
from mstlink.corpora.io.outputs import make_folder

_SUFFIX = ".mstlink-lock"
_WHOLE_RUN = f".all{_SUFFIX}"
_WAIT_SECONDS = 0.5  # a run that only checks a lock holds it for a moment


@contextmanager
def folder_lock(path: PathLike, shard: str | None = None) -> Iterator[None]:
    """Creates the folder and keeps it for this run, or raises `InputError` if another run has it.

    Jobs with different values of `shard` (I/N) share the folder with each other, but not with a
    run that has none. If the folder was missing and the run leaves it empty, it is removed.
    """
    existed = Path(path).exists()
    folder = make_folder(Path(path))
    own = folder / (_WHOLE_RUN if shard is None else f".{shard.replace('/', '-of-')}{_SUFFIX}")
    try:
        with _locked(own, path):
            for other in folder.glob(f".*{_SUFFIX}" if shard is None else _WHOLE_RUN):
                if other != own:
                    with _locked(other, path):  # succeeds only if its run was killed
                        pass
            yield
    finally:
        if not existed:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def _locked(file: Path, folder: PathLike) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and most commands do without it

    try:
        lock = FileLock(file).acquire(timeout=_WAIT_SECONDS)
    except Timeout:
        cause = "another run is writing to this folder"
        remedy = "Wait until it ends, or choose another output"
        raise InputError(str(folder), None, cause, remedy) from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, filelock removes the file when it is released
                file.unlink()
