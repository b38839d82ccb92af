"""Telling whether a file that is too large to copy has lost any of its data."""

import codecs
import os
import stat
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dwch._support.project_files import part_of
from dwch.builtin_plugins.checkpoints.ignored.choice import is_often_rewritten
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.listing import Statuses

_BINARY, _UNREAD = -1, -2
_MOST_READ, _START = 1024 * large_data.MIB, 4096
_SQLITE = b"SQLite format 3\0"


def checksums(root: Path, files: Statuses, known: Mapping[str, int]) -> dict[str, int]:
    """Of the texts, the smallest first. The `known` ones have not changed."""
    found, room = {}, _MOST_READ
    for path, status in sorted(files.items(), key=lambda item: item[1].st_size):
        if known.get(path, _UNREAD) != _UNREAD:
            found[path] = known[path]
        elif not stat.S_ISREG(status.st_mode) or is_often_rewritten(path) or not _is_text(part_of(root / path, _START)):
            found[path] = _BINARY
        else:
            found[path] = _checksum(root / path, status.st_size) if status.st_size <= room else _UNREAD
        room -= status.st_size if found[path] >= 0 else 0
    return found


def has_lost_data(file: Path, now: os.stat_result, stamp: str, checksum: int | None) -> bool:
    """Servers and tests rewrite binary files all the time, and a database does not get the same size each time."""
    size, former = now.st_size, large_data.size_in(stamp)
    if large_data.stamp(now) == stamp or not stat.S_ISREG(now.st_mode):
        return size < former
    if checksum in (None, _BINARY):
        return size < former and (2 * size < former or not part_of(file, len(_SQLITE)).startswith(_SQLITE))
    return size < former or checksum == _UNREAD or _checksum(file, former) != checksum


def _is_text(start: bytes) -> bool:
    return b"\0" not in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _checksum(file: Path, size: int) -> int:
    """Of its first bytes."""
    with suppress(OSError), file.open("rb") as source:
        checksum = 0
        for done in range(0, size, large_data.MIB):
            checksum = zlib.crc32(source.read(min(size - done, large_data.MIB)), checksum)
        return checksum
    return _UNREAD
