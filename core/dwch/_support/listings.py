"""Listing each folder once, although several guards look through the whole project for one prompt.

On Django (3,300 folders) one pass takes 45 ms, and a prompt would need three.
"""

import os
import sys
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from dwch._support.folders import is_link, is_link_entry
from dwch._support.listing_memory import Entries, ListingMemory, list_folder, stamps_folders

T = TypeVar("T")

_FRESH_SECONDS = 2
_shared: ContextVar["Listings | None"] = ContextVar("shared listings", default=None)
_programs_ended = 0
_memory: ListingMemory | None = None


class Listings(dict[Hashable, Any]):
    """What the scans of a `shared_listings` block have found."""

    began_at = 0.0
    programs_ended = 0

    @property
    def fresh(self) -> bool:
        return self.programs_ended == _programs_ended and time.monotonic() - self.began_at < _FRESH_SECONDS


@contextmanager
def shared_listings(earlier: object = None) -> Iterator[Listings]:
    """Until the outermost block ends, this thread reuses its listings. Put it only around work that just reads.

    It starts with those of an `earlier` block, if that one began a moment ago and no program has run since.
    """
    if (listings := _shared.get()) is None:
        if isinstance(earlier, Listings) and earlier.fresh:
            listings = Listings(earlier)
        else:
            listings = Listings(_memory.unchanged() if _memory else {})
        listings.began_at = time.monotonic()
    token = _shared.set(listings)
    try:
        yield listings
    finally:
        _shared.reset(token)
        listings.programs_ended = _programs_ended


@contextmanager
def fresh_listings() -> Iterator[None]:
    """For work that writes files, inside a `shared_listings` block."""
    token = _shared.set(None)
    try:
        yield
    finally:
        _shared.reset(token)
        program_ended()


def shared(key: Hashable, make: Callable[[], T]) -> T:
    """The result of a scan, which a `shared_listings` block makes only once. Do not change it."""
    if (known := _shared.get()) is None:
        return make()
    if key not in known:
        known[key] = make()
    result: T = known[key]
    return result


def remember_listings(top: Path, scratch: Path) -> None:
    """From now on, keep a `ListingMemory` of a project, if a trial in its `scratch` folder allows that."""
    global _memory
    _memory = ListingMemory(top, scratch.stat().st_dev) if stamps_folders(scratch) else None


def reuses_listings(folder: Path) -> bool:
    """Whether the listings under a folder are shared at present, or remembered."""
    return _shared.get() is not None or (_memory is not None and folder.stat().st_dev == _memory.device)


def entries(folder: str) -> Entries:
    """It is empty if the folder cannot be listed. `folder` is a full path that ends in a slash."""
    known = _shared.get()  # as `shared` does, without its two more calls for each of thousands of folders
    found: Entries | None = known.get(folder) if known else None
    if found is None:
        try:
            found = _memory.recall(folder) if _memory else list_folder(folder)
        except (OSError, ValueError):
            return Entries()
        if known is not None:
            known[folder] = found
    return found


def is_link_in(folder: str, name: str) -> bool:
    """`is_link`, which need not ask the file system if a shared listing has the name."""
    entry = _shared_entry(folder, name)
    return is_link_entry(entry) if entry else is_link(folder + name)


def is_alias(folder: str, name: str) -> bool:
    """Whether a name stands for another: it is a link or, on Windows, a short name or in another letter case."""
    if entry := _shared_entry(folder, name):
        return is_link_entry(entry)
    if sys.platform == "win32":
        return os.path.realpath(folder + name) != os.path.normpath(folder + name)
    return os.path.islink(folder + name)


def exists_in(folder: str, name: str) -> bool:
    """`lexists`, which need not ask the file system if a shared listing has the name in no letter case."""
    listings = _shared.get()
    if listings and folder in listings and name.casefold() not in map(str.casefold, listings[folder]):
        return False
    return os.path.lexists(folder + name)


def _shared_entry(folder: str, name: str) -> os.DirEntry[str] | None:
    listed: Entries | None = listings.get(folder) if (listings := _shared.get()) else None
    return listed.get(name) if listed else None


def program_ended() -> None:
    """Say that a program has run, which may have written any file."""
    global _programs_ended
    _programs_ended += 1
    if listings := _shared.get():
        listings.clear()


def programs_ended() -> int:
    """Whoever remembers what files held must look again when this number changes."""
    return _programs_ended
