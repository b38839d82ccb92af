"""Folders and the links to them.

Each folder is listed once, although several guards look through the whole project for one prompt.
On Django (3,300 folders) one pass takes 45 ms, and a prompt would need three. A loop goes further, and lists a
folder again only if its stamp has changed.
"""

import os
import stat
import sys
import time
from collections.abc import Callable, Hashable, Iterator
from collections.abc import Set as AbstractSet
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from dwch._support.stamps import is_settled, quick_stamp

T = TypeVar("T")

_JUNCTION = 0xA0000003  # stat.IO_REPARSE_TAG_MOUNT_POINT, which exists on Windows only
_shared: ContextVar["Listings | None"] = ContextVar("shared listings", default=None)
_programs_ended = 0
_FRESH_SECONDS = 2
_MOST_FOLDERS, _MOST_ENTRIES = 20_000, 500  # that are remembered, and in one of them
_stamping_devices: set[int] = set()
_remembered: dict[str, tuple[Hashable, "Entries"]] = {}


class Entries(dict[str, os.DirEntry[str]]):
    """What a folder holds, by name. Trust only an entry's name and kind. Its `stat()` may be old."""

    _matched: object = None

    def matches(self, names: AbstractSet[str]) -> bool:
        """Whether those are its `names`. It remembers the last set that was, so never change one."""
        if names is not self._matched and names == self.names:
            self._matched = names
        return names is self._matched

    @cached_property
    def names(self) -> frozenset[str]:
        """Those of folders end in a slash."""
        return frozenset([f"{name}/" if is_real_folder(entry) else name for name, entry in self.items()])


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
        listings = Listings(earlier if isinstance(earlier, Listings) and earlier.fresh else {})
        listings.began_at = time.monotonic()
    token = _shared.set(listings)
    try:
        yield listings
    finally:
        _shared.reset(token)
        listings.programs_ended = _programs_ended


def shared(key: Hashable, make: Callable[[], T]) -> T:
    """The result of a scan, which a `shared_listings` block makes only once. Do not change it."""
    if (known := _shared.get()) is None:
        return make()
    if key not in known:
        known[key] = make()
    result: T = known[key]
    return result


def remember_listings(scratch: Path) -> None:
    """From now on, trust the stamps of the folders on that folder's file system, if it `stamps_folders`."""
    if stamps_folders(scratch):
        _stamping_devices.add(scratch.stat().st_dev)


def stamps_folders(scratch: Path) -> bool:
    """Whether a trial in that folder shows that its file system gives a changed folder a new stamp.

    FAT leaves a folder's time as it is. Windows has no change time, and so any program can set a stamp back.
    """
    if sys.platform != "win32":
        import tempfile

        with suppress(OSError), tempfile.TemporaryDirectory(dir=scratch) as trial:
            os.utime(trial, (0, 0))
            before = os.stat(trial)
            Path(trial, "file").touch()
            return os.stat(trial).st_mtime != before.st_mtime
    return False


def reuses_listings(folder: Path) -> bool:
    """Whether the listings under a folder are shared at present, or remembered."""
    return _shared.get() is not None or (bool(_stamping_devices) and folder.stat().st_dev in _stamping_devices)


def entries(folder: str) -> Entries:
    """It is empty if the folder cannot be listed. `folder` is a full path that ends in a slash."""
    known = _shared.get()  # as `shared` does, without its two more calls for each of thousands of folders
    found: Entries | None = known.get(folder) if known else None
    if found is None:
        try:
            found = _recall(folder) if _stamping_devices else _list(folder)
        except (OSError, ValueError):
            return Entries()
        if known is not None:
            known[folder] = found
    return found


def _recall(folder: str) -> Entries:
    now, status = time.time(), os.stat(folder)
    if (known := _remembered.get(folder)) and known[0] == quick_stamp(status):
        return known[1]
    found = _list(folder)
    has_room = len(found) <= _MOST_ENTRIES and (known or len(_remembered) < _MOST_FOLDERS)
    if has_room and status.st_dev in _stamping_devices and is_settled(status, now):
        _remembered[folder] = quick_stamp(status), found
    return found


def _list(folder: str) -> Entries:
    with os.scandir(folder) as listing:
        return Entries({entry.name: entry for entry in listing})


def is_link(path: os.PathLike[str] | str) -> bool:
    """Whether it is a symlink, or a junction, which Windows lets anybody make and which passes for a folder."""
    try:
        return _is_link(os.lstat(path))
    except (OSError, ValueError):
        return False


def is_real_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not (sys.platform == "win32" and _is_link_entry(entry))


def walk(top: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """`os.walk`, which would enter junctions. Those that pnpm makes lead in circles."""
    for folder, folders, names in os.walk(top):
        yield folder, folders, names
        folders[:] = [name for name in folders if not is_link(os.path.join(folder, name))]


def link_folder(link: Path, folder: Path) -> None:
    if sys.platform == "win32":  # a symlink would need a privilege
        import _winapi

        _winapi.CreateJunction(str(folder), str(link))
    else:
        os.symlink(folder, link)


def _is_link_entry(entry: os.DirEntry[str]) -> bool:
    return _is_link(entry.stat(follow_symlinks=False)) if sys.platform == "win32" else entry.is_symlink()


def _is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def is_link_in(folder: str, name: str) -> bool:
    """`is_link`, which need not ask the file system if a shared listing has the name."""
    entry = _shared_entry(folder, name)
    return _is_link_entry(entry) if entry else is_link(folder + name)


def is_alias(folder: str, name: str) -> bool:
    """Whether a name stands for another: it is a link or, on Windows, a short name or in another letter case."""
    if entry := _shared_entry(folder, name):
        return _is_link_entry(entry)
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
    listings = _shared.get()
    return listings[folder].get(name) if listings and folder in listings else None


def program_ended() -> None:
    """Say that a program has run, which may have written any file."""
    global _programs_ended
    _programs_ended += 1
    if listings := _shared.get():
        listings.clear()


def programs_ended() -> int:
    """Whoever remembers what files held must look again when this number changes."""
    return _programs_ended
