"""The stamps of the files in the latest snapshot. They are only a cache: the next one reads just what has changed."""

from collections.abc import Mapping

import msgspec

from dwch._support.git_paths import joined, split
from dwch._support.stamps import is_settled, quick_stamp
from dwch.builtin_plugins.checkpoints.snapshots.listing import Statuses

Stamp = tuple[int, ...]
"""It is empty for a file that was too new to have a sure stamp."""

_FORMAT = 1
_last_written: list[tuple[bytes, "Latest"]] = []  # a loop reads what it wrote a turn before


class Latest(msgspec.Struct, frozen=True):
    snapshot: str = ""
    tree: str = ""
    stamps: Mapping[str, Stamp] = {}

    def compare(self, files: Statuses, now: float) -> tuple[dict[str, Stamp], Statuses]:
        """The stamps of those files, and the files that may differ from this snapshot."""
        stamps, known = dict(zip(files, map(quick_stamp, files.values()), strict=True)), self.stamps.get
        changed = {path: files[path] for path, stamp in stamps.items() if stamp != known(path)}
        stamps.update((path, ()) for path, file in changed.items() if not is_settled(file, now))
        return stamps, changed

    def encode(self) -> bytes:
        stored = _Stored(_FORMAT, self.snapshot, self.tree, joined(self.stamps), list(self.stamps.values()))
        content = msgspec.json.encode(stored)
        _last_written[:] = [(content, self)]
        return content


class _Stored(msgspec.Struct):
    version: int
    snapshot: str
    tree: str
    paths: bytes
    """A name need not be valid Unicode."""
    stamps: list[Stamp]


def decode(content: bytes) -> Latest | None:
    """None if it is damaged, or another release wrote it."""
    for written, latest in _last_written:
        if content == written:
            return latest
    try:
        stored = msgspec.json.decode(content, type=_Stored)
        stamps = dict(zip(split(stored.paths), stored.stamps, strict=True))
    except (msgspec.DecodeError, ValueError):
        return None
    return Latest(stored.snapshot, stored.tree, stamps) if stored.version == _FORMAT else None
