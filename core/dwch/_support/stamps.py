"""Telling that a file is unchanged without reading it."""

import os
import sys
from operator import attrgetter

if sys.platform == "win32":
    from dwch._support import change_time

    full_status = change_time.lstat
else:
    full_status = os.lstat
"""`os.lstat` for a file that others may edit. Its stamp shows an edit that keeps the size and sets the time back."""

CLOCK_TICK_SECONDS = 2  # the coarsest that a common file system has

quick_stamp = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns", "st_mode")
"""A `stamp` as a tuple of numbers."""


def stamp(status: os.stat_result) -> str:
    """A text that changes when the file does, provided that the file `is_settled`."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_mode}"


def is_settled(status: os.stat_result, now: float) -> bool:
    """A file that was written within the last tick of the clock can change again and keep its stamp."""
    limit = now - CLOCK_TICK_SECONDS
    return status.st_mtime < limit and status.st_ctime < limit
