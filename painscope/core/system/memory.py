"""Gives freed memory back to the system."""

import ctypes
import sys


def release() -> None:
    """glibc keeps what each thread has freed for that thread alone: after a video, hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
