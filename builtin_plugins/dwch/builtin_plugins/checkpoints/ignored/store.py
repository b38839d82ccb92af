"""Storing ignored data. It has snapshots of its own, so that it can be freed before the checkpoints are."""

import os
import shutil
import stat
import sys
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import msgspec

from dwch._support.removal import delete_file
from dwch._support.stamps import is_settled, stamp
from dwch.builtin_plugins.checkpoints.ignored.choice import Choice, is_often_rewritten
from dwch.builtin_plugins.checkpoints.ignored.rewrites import checksums
from dwch.builtin_plugins.checkpoints.ignored.spares import PART, Manifest, drop_link, link_of
from dwch.builtin_plugins.checkpoints.index import Checkpoint
from dwch.builtin_plugins.checkpoints.settings import BACKEND
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.listing import Statuses, files_among
from dwch.builtin_plugins.checkpoints.snapshots.store import SnapshotStore, name_of
from dwch.hookspecs import DwchError, Harness, digest, dump_stored, name_some, parse_stored

_VERSIONS = 5  # the store may grow to this many times the limit
_ALWAYS_KEPT = 2
_LARGEST = 2**28
_ABANDONED_SECONDS = 24 * 3600


class IgnoredData:
    """Use it with the lock held."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._store = SnapshotStore(harness, PART)
        self._folder = harness.store / "checkpoints" / PART
        self._lists = self._folder / "lists"
        self.has_grown = False

    def save(self, choice: Choice, omitted: Iterable[str], known: Sequence[Checkpoint], *, link: bool) -> str:
        """It returns the name of the manifest. `omitted` is the untracked data that is too large for the checkpoint."""
        harness, now, backend = self._harness, time.time(), self._harness.setting(BACKEND)
        copied, others = choice.copied, choice.uncopied
        snapshot, unreadable = self._store.save_readable(backend, list(copied)) if copied else ("", set())
        copied = {path: file for path, file in copied.items() if path not in unreadable}
        stamps = {path: stamp(file) if is_settled(file, now) else "" for path, file in copied.items()}
        earlier = self.manifest("".join(self._names(known, newest=1)))
        fresh = [path for path, each in stamps.items() if not each or earlier.copied.get(path) != each]
        self._store.read_back(backend, snapshot, fresh)
        self.has_grown = sum(copied[path].st_size for path in fresh) > large_data.MIB
        self._tell(copied, [path for path in others if not is_often_rewritten(path)], choice.crowded)
        others = others | files_among(harness.root, omitted) if link else {}
        linked = {path: large_data.stamp(file) for path, file in others.items()}
        links, crowded = self._link(others), self._look_at(choice.crowded)
        unchanged = {path: each for path, each in earlier.checksums.items() if linked.get(path) == earlier.linked[path]}
        sums = checksums(harness.root, others, unchanged)
        manifest = Manifest(backend, snapshot, stamps, linked, links, crowded, tuple(choice.foreign), sums)
        content = dump_stored(msgspec.to_builtins(manifest))
        if harness.load(file := self._lists / name_of(content), limit=_LARGEST) != content:
            harness.save(file, content)
        return file.name

    def manifest(self, name: str) -> Manifest:
        """It is empty if it was freed or is damaged."""
        content = self._harness.load(self._lists / name, limit=_LARGEST) if name else None
        if not content or name_of(content) != name:
            return Manifest()
        return msgspec.convert(parse_stored(content, self._lists / name), Manifest)

    def trim(self, known: Sequence[Checkpoint], needed: Collection[str]) -> None:
        """A database that changes with each run would otherwise be held once for each checkpoint."""
        if self._store.size() > _VERSIONS * large_data.limit(self._harness):
            newest = [each for each in known if each.holds_sensitive and each.automatic][-_ALWAYS_KEPT:]
            self.sweep([*newest, *(each for each in known if each.id in needed)])

    def sweep(self, kept: Sequence[Checkpoint]) -> None:
        if not self._folder.is_dir() or not self._store.may_free():
            return
        names = set(self._names(kept, newest=len(kept)))
        for file in self._lists.glob("*"):
            if file.name not in names:
                delete_file(file)
        used, links = set(), set()
        for manifest in map(self.manifest, names):
            used.add((manifest.backend, manifest.snapshot))
            links.add(manifest.links)
        self._store.drop_all_but(used)
        for folder in self._folder.glob("links/*"):
            if folder.name not in links:
                shutil.rmtree(folder, ignore_errors=True)  # not `delete`, whose chmod would reach the person's file

    def _names(self, known: Sequence[Checkpoint], *, newest: int) -> list[str]:
        names = []
        for point in [each for each in known if each.holds_sensitive and each.automatic and each.tree][-newest:]:
            with suppress(DwchError):
                names.append(SnapshotStore(self._harness).read_coverage(point.coverage).ignored)
        return names

    def _link(self, files: Statuses) -> str:
        if not files:
            return ""
        for folder in self._folder.glob("links/*"):  # a kill leaves its links behind
            for file in folder.iterdir() if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS else ():
                if file.lstat().st_nlink > 1:
                    drop_link(file)
        harness, name = self._harness, os.urandom(6).hex()
        harness.make_folder(link_of(harness, name, "").parent)
        for path, status in files.items():
            # Windows deletes no link to a read-only file.
            if stat.S_ISREG(status.st_mode) and (sys.platform != "win32" or status.st_mode & stat.S_IWRITE):
                with suppress(OSError):  # on another disk, for example; a change of the file is still named
                    os.link(harness.root / path, link_of(harness, name, path))
        return name

    def _look_at(self, crowded: dict[str, int]) -> dict[str, tuple[int, int]]:
        found = {}
        for folder, count in crowded.items():
            with suppress(OSError):
                found[folder] = ((self._harness.root / folder).stat().st_mtime_ns, count)
        return found

    def _tell(self, copied: Statuses, too_large: list[str], crowded: Collection[str]) -> None:
        """Once for each set of places, as a database changes all the time."""
        lines, places = [], []
        if (size := sum(file.st_size for file in copied.values())) > large_data.WORTH_TELLING:
            places.append(
                names := _tops(path for path, file in copied.items() if file.st_size > size / len(copied) / 2)
            )
            lines.append(
                f"before checks and scripts, dwch copies {size >> 20} MiB of ignored data ({name_some(names)})"
            )
        if too_large or crowded:
            places.append(names := _tops([*too_large, *crowded]))
            lines.append(f"not all of this ignored data fits into a checkpoint: {name_some(names)}")
        record, news = self._folder / "told", digest(repr(places)).encode()
        if lines and self._harness.load(record) != news:
            for line in lines:
                self._harness.ui.note(line)
            self._harness.save(record, news)


def _tops(paths: Iterable[str]) -> list[str]:
    return sorted({"".join(path.partition("/")[:2]) or "./" for path in paths})
