"""Comparing the names on the disk with those in git's index.

Git could do this, but it would list every folder once more: the guards list them too, and a loop remembers them.
Only git knows which names are the same in another letter case or Unicode form, so both results are just suspects.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dwch._support.listings import entries, shared_listings
from dwch.builtin_plugins.git.index import Index


class Mismatches(NamedTuple):
    """Only the outermost places are named. Folders end in a slash."""

    strays: set[str]
    """On the disk and not in the index, whether git ignores them or not."""
    absent: set[str]
    """In the index and not on the disk."""


@shared_listings()
def compare(top: Path, index: Index) -> Mismatches:
    found, start = Mismatches(set(), set()), top.as_posix().rstrip("/") + "/"
    pending = [""]
    while pending:
        folder = pending.pop()
        expected, listed = index.names[folder], entries(start + folder)
        inner: Iterable[str] = index.subfolders.get(folder, ())
        if not listed.matches(expected):
            actual = listed.names
            found.strays.update(folder + name for name in actual - expected - {".git", ".git/"})
            found.absent.update(folder + name for name in expected - actual)
            inner = (each for each in inner if each not in found.absent)
        pending += inner
    return found
