"""Reading the files of a working tree, and getting many of them ready for `git fast-import`."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dwch._support.git_paths import quoted
from dwch.builtin_plugins.checkpoints.snapshots.listing import Statuses

_BATCH_BYTES = 64 * 2**20
_NEVER_IN_GIT = re.compile(r"(?:^|/)\.git(?:/|\Z)", re.IGNORECASE)


def storable(files: Statuses) -> Statuses:
    return {path: file for path, file in files.items() if not _NEVER_IN_GIT.search(path)}


def git_mode(file: os.stat_result) -> int:
    return stat.S_IFLNK if stat.S_ISLNK(file.st_mode) else 0o100755 if file.st_mode & stat.S_IXUSR else 0o100644


def read(place: str, file: os.stat_result) -> bytes | None:
    """A file's content or a symlink's target, or None if it was removed just now."""
    try:
        if stat.S_ISLNK(file.st_mode):
            return os.fsencode(os.readlink(place))
        with open(place, "rb", buffering=0) as source:
            return source.read()
    except FileNotFoundError:
        return None


def edits(root: Path, gone: Iterable[str], files: Statuses, store: Callable[[str], bytes]) -> Iterator[bytes]:
    """At least one batch of commands that remove and write paths. `store` gives the blob id of a huge file."""
    parts, size = [b"D %s\n" % quoted(path) for path in gone], 0
    for path, file in files.items():
        if size >= _BATCH_BYTES:
            yield b"".join(parts)
            parts, size = [], 0
        parts.append(_edit(os.path.join(root, path), quoted(path), file, store))
        size += len(parts[-1])
    yield b"".join(parts)


def _edit(place: str, name: bytes, file: os.stat_result, store: Callable[[str], bytes]) -> bytes:
    if file.st_size >= _BATCH_BYTES:
        return b"M %o %s %s\n" % (git_mode(file), store(place), name)
    if (content := read(place, file)) is None:
        return b"D %s\n" % name
    return b"M %o inline %s\ndata %d\n%s\n" % (git_mode(file), name, len(content), content)
