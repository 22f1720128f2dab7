"""Clocks for the benchmarks."""

import gc
import subprocess
import sys
import timeit
from pathlib import Path
from statistics import median


def seconds(work, runs=3):
    return median(timeit.repeat(work, gc.enable, number=1, repeat=runs))


def command(*arguments, **options):
    line = [sys.executable, "-m", "painscope", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True, **options).stdout


def peak_megabytes():
    """Of this process, on Linux."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
