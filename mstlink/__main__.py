"""The `mstlink` command: runs a subcommand, and turns a user's mistake into one message."""

import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from mstlink.cli import cli
from mstlink.corpora.errors import MstlinkError, MstlinkWarning, UsageError, reason_of


def run(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0 on success, 1 on bad input, 2 on bad usage."""
    log = logging.getLogger("mstlink")
    handler = logging.StreamHandler(sys.stderr)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings(action="always", category=MstlinkWarning):
            warnings.showwarning = lambda message, *_, **__: log.warning(f"warning: {message}")
            return cli.main(arguments, "mstlink", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        return 130
    except MstlinkError as error:
        log.error(error)
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        place = error.filename or "mstlink"
        log.error(f"{place}: {reason_of(error)}. Check the path and the disk.")
        return 1
    except MemoryError:
        log.error("mstlink: out of memory. Use less data, or fewer jobs.")
        return 1
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


def main() -> None:
    # Starting NumPy's pool of matrix threads takes longer than loading a model, and none is used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A plain kill then unwinds like Ctrl-C, which removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the locale, and on Windows too
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr is None:  # closed, as by `2>&-`
        sys.stderr = Path(os.devnull).open("w", errors="ignore")  # noqa: SIM115
    status = run()
    if status and sys.stdout is not None:
        with suppress(OSError):  # if the disk is full, Python would report it again as it exits
            sys.stdout.close()
    gc.freeze()  # spares the interpreter a last collection
    sys.exit(status)


if __name__ == "__main__":
    main()
