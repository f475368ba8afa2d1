"""Running the command line as a user does, and weighing a process with its workers."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

WHYALIKE = shutil.which("whyalike", path=Path(sys.executable).parent) or "whyalike"


def whyalike(*args):
    return subprocess.run([WHYALIKE, *map(str, args)], check=True, capture_output=True).stdout


def megabytes(process=None):
    """Memory in all. Pages that processes share count once."""
    process, total = process or psutil.Process(), 0
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 1e6


def weigh_whyalike(*args):
    """The command's seconds, and its peak megabytes, sampled once a second."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([WHYALIKE, *map(str, args)], **quiet) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(psutil.Process(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
    assert process.returncode == 0
    return time.perf_counter() - start, peak
