"""Runs a whole process, and measures its time and memory."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from mstlink.corpora.errors import MstlinkError

MSTLINK = (sys.executable, "-m", "mstlink")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A child starts with its parent's peak memory, so a small process in between does the measuring.
_LAUNCHER = """
import os, resource, subprocess, sys, time
if int(sys.argv[1]) and hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
start = time.perf_counter()
status = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak / 1e6)
sys.exit(status)
"""


class Usage(TypedDict):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def output_of(command: Sequence[object]) -> bytes:
    """A command's output. It gets one numerical thread, since idle ones spin on busy cores."""
    arguments = list(map(str, command))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    process = subprocess.run(arguments, env=env | _ONE_THREAD, capture_output=True, check=False)
    if process.returncode:
        last = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise MstlinkError(f"`{' '.join(arguments).replace(_LAUNCHER, '...')}` failed: {last}")
    return process.stdout


def measure(command: Sequence[object], cores: int = 0) -> Usage:
    """`cores` confines the process to that many, where the system allows it."""
    launcher = [sys.executable, "-c", _LAUNCHER, cores, *command]
    seconds, cpu_seconds, peak_mb = map(float, output_of(launcher).split())
    return Usage(seconds=seconds, cpu_seconds=cpu_seconds, peak_mb=peak_mb)


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return (
        f"{match[1] if match else platform.machine()}, {os.cpu_count()} cores, {platform.system()}"
    )
