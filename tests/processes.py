"""Real processes for tests to start, watch and kill, and a way to do without them."""

import signal
import subprocess
import time
from contextlib import contextmanager, redirect_stdout
from tempfile import TemporaryFile
from threading import Lock

from helpers import MSTLINK

from mstlink.__main__ import run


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


def run_commands_here(monkeypatch, *experiments):
    """These modules of `bench` start no processes, each of which would import its libraries."""
    one_at_a_time = Lock()

    def output_of(command):
        assert list(map(str, command[: len(MSTLINK)])) == MSTLINK
        with one_at_a_time, TemporaryFile("w+") as out, redirect_stdout(out):
            assert run([str(word) for word in command[len(MSTLINK) :]]) == 0, command
            out.seek(0)
            return out.read().encode()

    def measure(command, cores=0):
        output_of(command)
        return {"seconds": 1.0, "cpu_seconds": 1.0, "peak_mb": 100.0}

    for module in experiments:
        monkeypatch.setattr(module, "measure", measure)
        if hasattr(module, "output_of"):
            monkeypatch.setattr(module, "output_of", output_of)
