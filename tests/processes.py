"""Real processes for tests to start, watch and kill."""

import signal
import subprocess
import time
from contextlib import contextmanager

from helpers import MSTLINK


def wait_until(condition, process):
    """Fails if the process ends first."""
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def running(*command, **options):
    def restore_interrupts():  # a shell's background job starts with them ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        list(map(str, command)), preexec_fn=restore_interrupts, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def stop_when(condition, signal_number, *arguments):
    """Sends a signal to an mstlink command in mid-run, and returns what it had printed."""
    with running(*MSTLINK, *arguments, stderr=subprocess.PIPE, text=True) as process:
        wait_until(condition, process)
        process.send_signal(signal_number)
        err = process.communicate()[1]
    assert process.returncode != 0 and "Traceback" not in err
    return err


def files_of(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir()) if path.is_file()}
