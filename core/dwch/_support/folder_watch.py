"""Knowing from Linux's inotify that the names in a folder have not changed, without a look at the folder.

The kernel queues an event before the call that caused it returns, so the answer is never late.
"""

from __future__ import annotations

import os
import weakref
from contextlib import suppress
from pathlib import Path

import psutil
from inotify_simple import INotify, flags

# On other file systems, such as NFS, FUSE or a drive of Windows under WSL, another machine's changes give no event.
_LOCAL = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "bcachefs", "f2fs", "zfs", "tmpfs", "overlay"})
_NAME_GOES = flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_ALL_LOST = flags.Q_OVERFLOW | flags.UNMOUNT | flags.IGNORED
_EVENTS = _NAME_GOES | flags.CREATE | flags.ATTRIB | flags.ONLYDIR | flags.DONT_FOLLOW
_SHARE = 4  # the person's editor needs watches too, and all programs draw on one allowance


class FolderWatch:
    """Folders are full paths that end in a slash. A watch follows a folder that moves, so its parent must have one."""

    def __init__(self, top: Path) -> None:
        self._top = f"{top}/"
        self._most = int(Path("/proc/sys/fs/inotify/max_user_watches").read_bytes()) // _SHARE
        self._start()

    @classmethod
    def of(cls, top: Path) -> FolderWatch | None:
        """There is none if the system cannot give one, or if it could miss a change."""
        with suppress(OSError, ValueError):
            mounts = [each for each in psutil.disk_partitions(all=True) if top.is_relative_to(each.mountpoint)]
            if max(reversed(mounts), key=lambda each: len(each.mountpoint)).fstype in _LOCAL:
                return cls(top)
        return None

    def add(self, folder: str) -> bool:
        """Whether the folder is watched from now on."""
        parent = folder[: folder.rfind("/", 0, -1) + 1]
        is_reachable = folder == self._top or parent in self._watched
        if is_reachable and folder not in self._watched and len(self._watched) < self._most:
            with suppress(OSError):
                if os.stat(folder).st_dev == self._identity[0]:
                    number = self._events.add_watch(folder[:-1], _EVENTS)
                    if self._folders.setdefault(number, folder) == folder:  # a mount can give a folder two names
                        self._watched.add(folder)
        return folder in self._watched

    def changed(self) -> set[str]:
        """The folders that may have changed since the last call. If a watched one has gone, it starts afresh."""
        found, is_lost = set(), _identity(self._top) != self._identity
        for event in self._events.read(timeout=0):
            found.add(folder := self._folders.get(event.wd, ""))
            is_lost |= bool(event.mask & _ALL_LOST)
            is_lost |= bool(event.mask & _NAME_GOES) and f"{folder}{event.name}/" in self._watched
        if is_lost:
            found = self._watched
            self._events.close()
            self._start()
        return found

    def _start(self) -> None:
        self._identity = _identity(self._top)
        self._folders: dict[int, str] = {}
        self._watched: set[str] = set()
        self._events = INotify()
        weakref.finalize(self, self._events.close)


def _identity(folder: str) -> tuple[int, int]:
    status = os.stat(folder)
    return status.st_dev, status.st_ino
