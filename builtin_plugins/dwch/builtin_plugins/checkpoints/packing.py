"""Getting the files of a workspace ready for git."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

Statuses = dict[str, os.stat_result]

_BATCH_BYTES = 64 * 2**20
_UNQUOTED = re.compile(r'[^"\n]+')
_OPENING = b"commit refs/heads/unused\ncommitter dwch <> 0 +0000\ndata 0\n"
_CLOSING = b"reset refs/heads/unused\n"  # only the objects are wanted


def present(root: Path, paths: Sequence[str]) -> Statuses:
    """The files and symlinks among the paths. Nothing is reached through a symlink."""
    top = os.path.join(root, "")

    @cache
    def real(folder: str) -> bool:
        return not folder or (real(folder.rpartition("/")[0]) and not os.path.islink(top + folder))

    found = {}
    for path in paths:
        try:
            status = os.lstat(top + path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)) and real(path.rpartition("/")[0]):
            found[path] = status
    return found


def import_streams(root: Path, files: Statuses) -> Iterator[bytes]:
    """Input for `git fast-import`, which stores many new files and their trees much faster than the index can.

    It only saves work: whatever it passes over, or whatever changes meanwhile, is stored by the index afterwards.
    """
    parts, size = [], 0
    for path, file in sorted(files.items()):
        if stat.S_ISREG(file.st_mode) and file.st_size < _BATCH_BYTES and _UNQUOTED.fullmatch(path):
            with suppress(OSError), open(os.path.join(root, path), "rb", buffering=0) as source:
                content, mode = source.read(), 755 if file.st_mode & stat.S_IXUSR else 644
                parts += [b"M %d inline %s\ndata %d\n" % (mode, os.fsencode(path), len(content)), content]
                size += len(content)
        if size >= _BATCH_BYTES:
            yield b"".join([_OPENING, *parts, _CLOSING])
            parts, size = [], 0
    if parts:
        yield b"".join([_OPENING, *parts, _CLOSING])
