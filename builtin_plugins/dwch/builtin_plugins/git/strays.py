"""Comparing the names on the disk with those in git's index.

Git could do this, but it would list every folder once more: the guards list them too, and a loop remembers them.
Only git knows which names are the same in another letter case or Unicode form, so both results are just suspects.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from dwch._support.git_paths import folders_above
from dwch._support.listing_memory import Entries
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
    matched = _matched_listings(start, index)
    with shared_listings() as known:
        unsure = [place for place, listed in matched.items() if listed is None or listed is not known.get(place)]
        for place in sorted(unsure):  # each before the folders inside it
            folder = place.removeprefix(start)
            if found.absent and not found.absent.isdisjoint([*folders_above(folder), folder]):
                continue
            expected, listed = index.names[folder], entries(place)
            if listed.names == expected:
                matched[place] = listed
            else:
                found.strays.update(folder + name for name in listed.names - expected - {".git", ".git/"})
                found.absent.update(folder + name for name in expected - listed.names)
    return found


@lru_cache(maxsize=1)
def _matched_listings(start: str, index: Index) -> dict[str, Entries | None]:
    """For each folder of the index, the last listing that matched it. In a loop nearly all of them still hold."""
    return dict.fromkeys(start + folder for folder in index.names)
