"""Finding some of the running processes."""

from collections.abc import Callable
from contextlib import suppress

import psutil


def processes_where(test: Callable[[psutil.Process], bool]) -> list[psutil.Process]:
    """It passes over one that cannot be examined. On Windows, one that is just starting or ending gives an OSError."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if test(process):
                found.append(process)
    return found
