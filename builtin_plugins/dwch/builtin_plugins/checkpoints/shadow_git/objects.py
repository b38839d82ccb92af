"""Git's objects, as far as snapshots need them."""

import hashlib
import os
import re
import stat
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dwch._support.git_paths import folders_above

_TREE_ENTRY = re.compile(rb"([0-7]+) ([^\0]+)\0(.{20})", re.DOTALL)
_FOUND = re.compile(rb"([0-9a-f]{40}) ([a-z]+) ([0-9]+)\n")
_HAS_A_MEANING = re.compile(r"[\r\n{]")  # in the name of an object


class Entry(NamedTuple):
    mode: int
    id: str

    @property
    def is_tree(self) -> bool:
        return stat.S_ISDIR(self.mode)


class DamageError(Exception):
    """Its argument is the id of an object that is missing or has changed."""


def object_id(kind: bytes, content: bytes) -> str:
    checksum = hashlib.sha1(_header(kind, content), usedforsecurity=False)
    checksum.update(content)
    return checksum.hexdigest()


def _header(kind: bytes, content: bytes) -> bytes:
    return b"%s %d\0" % (kind, len(content))


def _place(folder: Path, name: str) -> Path:
    """That of a loose object."""
    return folder / name[:2] / name[2:]


class Reader:
    """Git does not compare an object with its id. Doing so from the commit down shows any alteration.

    Git runs only for an object that is packed or damaged. It then also gives all those that are `likely` to be needed.
    """

    def __init__(self, folder: Path, cat_file: Callable[[bytes], bytes], likely: Iterable[str]) -> None:
        self._folder = folder
        self._cat_file = cat_file
        self._likely = iter(likely)
        self._sound: dict[str, bytes] = {}
        self._trees: dict[str, Mapping[str, Entry]] = {}

    def _load(self, name: str) -> None:
        with suppress(OSError, ValueError, zlib.error):
            whole = zlib.decompress(_place(self._folder, name).read_bytes())
            if hashlib.sha1(whole, usedforsecurity=False).hexdigest() == name:
                self._sound[name] = whole.partition(b"\0")[2]

    def _fetch(self, names: Iterable[str]) -> None:
        output, position = self._cat_file(os.fsencode("".join(f"{name}\n" for name in names))), 0
        while position < len(output):
            if found := _FOUND.match(output, position):
                position = found.end() + int(found[3])
                content = output[found.end() : position]
                self._sound[object_id(found[2], content)] = content
            position = output.find(b"\n", position) + 1 or len(output)

    def content(self, name: str) -> bytes:
        if name not in self._sound and name.isalnum():
            self._load(name)
        if name not in self._sound:
            self._fetch(dict.fromkeys([name, *self._likely]))
        if name not in self._sound:
            raise DamageError(name)
        return self._sound[name]

    def tree(self, name: str) -> Mapping[str, Entry]:
        if name not in self._trees:
            rows = _TREE_ENTRY.findall(self.content(name))
            self._trees[name] = {os.fsdecode(file): Entry(int(mode, 8), raw.hex()) for mode, file, raw in rows}
        return self._trees[name]

    def file(self, top: str, path: str) -> Entry | None:
        entry: Entry | None = Entry(stat.S_IFDIR, top)
        for name in path.split("/"):
            entry = self.tree(entry.id).get(name) if entry and entry.is_tree else None
        return None if entry and entry.is_tree else entry


def on_the_way(start: str, paths: Iterable[str]) -> Iterator[str]:
    """Names for a commit or a tree, and for each object from there down to some paths."""
    places = {place: None for path in paths for place in ("", *folders_above(path), path)}
    yield start
    yield from (f"{start}:{place.removesuffix('/')}" for place in places if not _HAS_A_MEANING.search(place))


class Writer:
    """Writes loose objects. For a few files that takes 2 ms, where git starts two processes and takes 15."""

    def __init__(self, folder: Path, reader: Reader, save: Callable[[Path, bytes], None]) -> None:
        self._folder = folder
        self._reader = reader
        self._save = save

    def write(self, kind: bytes, content: bytes) -> str:
        name = object_id(kind, content)
        if not (file := _place(self._folder, name)).exists():
            self._save(file, zlib.compress(_header(kind, content) + content, level=1))
        return name

    def edit(self, tree: str, edits: Mapping[str, Entry | None]) -> str:
        """The id of a tree after some paths are written or removed. "" stands for the empty tree."""
        return self._write_tree(self._edited(tree, edits))

    def _edited(self, tree: str, edits: Mapping[str, Entry | None]) -> dict[str, Entry]:
        entries = {name: entry for name, entry in self._reader.tree(tree).items() if name not in edits} if tree else {}
        by_folder: dict[str, dict[str, Entry | None]] = defaultdict(dict)
        for path, entry in edits.items():
            folder, slash, rest = path.partition("/")
            if slash:
                by_folder[folder][rest] = entry
        for folder, inside in by_folder.items():
            old = entries.pop(folder, None)
            if new := self._edited(old.id if old and old.is_tree else "", inside):
                entries[folder] = Entry(stat.S_IFDIR, self._write_tree(new))
        return entries | {path: entry for path, entry in edits.items() if entry and "/" not in path}

    def _write_tree(self, entries: Mapping[str, Entry]) -> str:
        # Git sorts a folder as if its name ended in a slash.
        names = sorted(entries, key=lambda name: os.fsencode(name + "/" * entries[name].is_tree))
        rows = (
            b"%o %s\0%s" % (entries[name].mode, os.fsencode(name), bytes.fromhex(entries[name].id)) for name in names
        )
        return self.write(b"tree", b"".join(rows))
