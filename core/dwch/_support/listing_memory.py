"""What folders hold. A loop remembers that, and lists a folder again only if it may have changed."""

import os
import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from dwch._support.folders import is_real_folder
from dwch._support.stamps import is_settled, quick_stamp

_MOST_FOLDERS, _MOST_ENTRIES = 20_000, 500  # that are remembered, and in one of them


class Entries(dict[str, os.DirEntry[str]]):
    """What a folder holds, by name. Trust only an entry's name and kind. Its `stat()` may be old."""

    @cached_property
    def notes(self) -> dict[Hashable, Any]:
        """What others have worked out from the names and kinds alone. It lasts for as long as the listing is true."""
        return {}

    @cached_property
    def names(self) -> frozenset[str]:
        """Those of folders end in a slash."""
        return frozenset([f"{name}/" if is_real_folder(entry) else name for name, entry in self.items()])


class ListingMemory:
    """For a file system that `stamps_folders`. On Linux, a watch spares even the stamps: 20 ms a look on Django."""

    def __init__(self, top: Path, device: int) -> None:
        self.device = device
        self._stamped: dict[str, tuple[Hashable, Entries]] = {}
        self._watched: dict[str, Entries] = {}
        self._lock = threading.Lock()
        self._watch = None
        if sys.platform == "linux":
            from dwch._support.folder_watch import FolderWatch

            self._watch = FolderWatch.of(top)

    def unchanged(self) -> dict[str, Entries]:
        """The listings that are known to be true at this moment, with no look at their folders."""
        with self._lock:
            try:
                for folder in self._watch.changed() if self._watch else ():
                    self._watched.pop(folder, None)
            except OSError:
                self._watch, self._watched = None, {}
            return dict(self._watched)

    def recall(self, folder: str) -> Entries:
        with self._lock:
            is_watched = self._watch and self._watch.add(folder)  # first, so that no change can fall in between
            now, status, known = time.time(), os.stat(folder), self._stamped.get(folder)
            found = known[1] if known and known[0] == quick_stamp(status) else list_folder(folder)
            if len(found) <= _MOST_ENTRIES and (known or len(self._stamped) < _MOST_FOLDERS):
                if status.st_dev == self.device and is_settled(status, now):
                    self._stamped[folder] = quick_stamp(status), found
                if is_watched:
                    self._watched[folder] = found
            return found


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


def list_folder(folder: str) -> Entries:
    with os.scandir(folder) as listing:
        return Entries({entry.name: entry for entry in listing})
