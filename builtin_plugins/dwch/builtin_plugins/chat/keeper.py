"""Noticing at once that something else has been copied, which spares the wait for the next look.

On X11 and Wayland the program that copied a prompt stays behind to serve it, and exits when it is replaced.
It inherits a pipe, which therefore closes at that moment.
"""

from __future__ import annotations

import os
import select
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_pipes: list[int] = []  # at most one, since a process has one clipboard


@contextmanager
def lifeline() -> Iterator[int]:
    """The descriptor to leave open in the program that copies."""
    _forget()
    ours, theirs = os.pipe()
    _pipes.append(ours)
    try:
        yield theirs
    finally:
        os.close(theirs)


def still_serving() -> bool:
    with suppress(IndexError, OSError, ValueError):  # there is none, or another thread has just replaced it
        return not select.select([_pipes[0]], [], [], 0)[0]
    return False


def _forget() -> None:
    while _pipes:
        os.close(_pipes.pop())
