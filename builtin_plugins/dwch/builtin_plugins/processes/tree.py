"""Ending a program together with everything that it started."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MARK = "DWCH_PROCESS_TREE"
"""Inherited by all descendants, so that one that has lost its parent and left its group can still be found."""


def end_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def end_tree(leader: int, mark: str) -> None:
    import psutil

    family = []
    with suppress(psutil.Error):
        family = [parent := psutil.Process(leader), *parent.children(recursive=True)]
    end_group(leader)
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process in family or process.environ().get(MARK) == mark:
                process.kill()


@contextmanager
def interrupt_on_termination() -> Iterator[None]:
    """Treat a kill or a closed terminal as Ctrl-C. The program has its own session, so neither would reach it."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    fatal = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
