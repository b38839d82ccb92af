"""Putting a finished file in the place of git's index, under git's own lock. Git would need three runs for that.

The lock is a second name of the new file, so after a kill dwch can tell its own lock from that of a running git.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from dwch._support.removal import delete_file, replace_file

_NEXT = "next-index"
_WAIT_SECONDS = 1


def exchange(index: Path, expected: bytes, new: Path) -> bool:
    """It does nothing, and returns False, if it cannot get the lock or the index no longer has the expected content."""
    spare = new.with_name(_NEXT)
    try:
        shutil.copy2(new, spare)  # git compares the index's time with that of each file
        os.link(spare, _lock(index))
        if index.is_symlink() or index.read_bytes() != expected:
            return False
        replace_file(_lock(index), index)
    except OSError:
        return False
    finally:
        release(index, new.parent)
    return True


def release(index: Path, folder: Path) -> None:
    """`folder` is that of the new file."""
    with suppress(OSError):
        if _lock(index).samefile(folder / _NEXT):
            delete_file(_lock(index))
    delete_file(folder / _NEXT)


def wait_until_free(index: Path) -> None:
    """An editor's `git status` takes the lock for a moment whenever files change, and git itself does not wait."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while _lock(index).exists() and time.monotonic() < deadline:
        time.sleep(0.02)


def _lock(index: Path) -> Path:
    return index.with_name(f"{index.name}.lock")
