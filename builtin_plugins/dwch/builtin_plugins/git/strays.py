"""Comparing the names on the disk with those in git's index.

Git could do this, but it would list every folder once more: the guards list them too, and a loop remembers them.
Only git knows which names are the same in another letter case or Unicode form, so both results are just suspects.
"""

from pathlib import Path
from typing import NamedTuple

from dwch._support.git_paths import folders_above
from dwch._support.listings import entries, shared_listings
from dwch.builtin_plugins.git.index import Index


class Mismatches(NamedTuple):
    """Only the outermost places are named. Folders end in a slash."""

    strays: set[str]
    """On the disk and not in the index, whether git ignores them or not."""
    absent: set[str]
    """In the index and not on the disk."""


def compare(top: Path, index: Index) -> Mismatches:
    found, start = Mismatches(set(), set()), top.as_posix().rstrip("/") + "/"
    with shared_listings() as known:
        # In a loop nearly all listings are known and still match, and this finds the others in 1 ms on Django.
        unsure = [
            folder
            for folder, expected in index.names.items()
            if (listed := known.get(start + folder)) is None or not listed.matches(expected)
        ]
        for folder in sorted(unsure):  # each before the folders inside it
            if found.absent and not found.absent.isdisjoint([*folders_above(folder), folder]):
                continue
            expected, listed = index.names[folder], entries(start + folder)
            if not listed.matches(expected):
                found.strays.update(folder + name for name in listed.names - expected - {".git", ".git/"})
                found.absent.update(folder + name for name in expected - listed.names)
    return found
