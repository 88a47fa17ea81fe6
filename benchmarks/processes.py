"""Measurement of a subprocess's wall-clock time and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from resource import struct_rusage

BIN_DIRECTORY = Path(sys.executable).parent


def get_peak_memory_mb(usage: struct_rusage) -> float:
    """Return the peak RSS of `usage` in MB. macOS reports it in bytes, and Linux in KB."""
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure_command(
    command: Sequence[str], environment: Mapping[str, str] | None = None
) -> tuple[float, float]:
    """Run `command` and return its duration in seconds and its peak RSS in MB.

    A child process inherits this process's peak RSS, so the caller must use little memory.
    """
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(max(log.tell() - 3000, 0))
            sys.exit(f"{log.read().decode(errors='replace')}\nfailed: {' '.join(command)}")
    return seconds, get_peak_memory_mb(usage)
