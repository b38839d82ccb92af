"""What a checkpoint has of the ignored data, and what has become of that since."""

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from msgspec import Struct

from dwch._support.ignored_files import files_under, is_built_file, is_built_folder
from dwch._support.removal import replace_file
from dwch._support.sensitive_names import is_picture
from dwch._support.stamps import stamp
from dwch.builtin_plugins.checkpoints.ignored.choice import is_often_rewritten
from dwch.builtin_plugins.checkpoints.ignored.rewrites import has_lost_data
from dwch.builtin_plugins.checkpoints.ignored.unsaved import is_disposable
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.listing import files_among
from dwch.builtin_plugins.checkpoints.snapshots.store import SnapshotStore
from dwch.hookspecs import FileState, Git, Harness, digest, name_some

PART = "ignored"
_MOST_IN_MEMORY = 256 * large_data.MIB
_MOST_COMPARED = 10_000


class Manifest(Struct, frozen=True):
    backend: str = ""
    snapshot: str = ""
    copied: dict[str, str] = {}
    """The stamp of each file in the snapshot. It is empty for one that was too new to have a sure stamp."""
    linked: dict[str, str] = {}
    """The stamp of each file that is too large to copy. A hard link survives its deletion, but not a write into it."""
    links: str = ""
    """The name of the folder of those links."""
    crowded: dict[str, tuple[int, int]] = {}
    """The time and the number of files of each folder that has too many to save."""
    foreign: tuple[str, ...] = ()
    """The files that are in an ignored repository. A restore would leave that at odds with its commit."""
    checksums: dict[str, int] = {}
    """One for each linked file, by which an addition is told from a rewrite."""


class Changes(Struct, frozen=True):
    restorable: list[str]
    """A copied file may still have its old content."""
    too_large: list[str]
    """Their links are sound, but a restore takes files through memory."""
    lost: list[str]
    foreign: list[str]
    grown: list[str]
    """They have a copy, but are now too large for a restore to replace."""


def link_of(harness: Harness, links: str, path: str) -> Path:
    return harness.store / "checkpoints" / PART / "links" / links / digest(repr(path))[:32]


def drop_link(link: Path) -> None:
    """Windows refuses while the file is open under any name, as a database is. A later sweep tries again."""
    with suppress(OSError):
        link.unlink()


def _holds(file: Path, content: bytes) -> bool:
    with suppress(OSError):
        return file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content
    return False


class Spares:
    """Use it with the lock held."""

    def __init__(self, harness: Harness, manifest: Manifest) -> None:
        self._harness = harness
        self.manifest = manifest

    def read(self, paths: Collection[str]) -> dict[str, FileState]:
        manifest, states = self.manifest, dict[str, FileState]()
        if copied := sorted(manifest.copied.keys() & paths):
            states |= SnapshotStore(self._harness, PART).open(manifest.backend).restore(manifest.snapshot, copied)
        for path in manifest.linked.keys() & paths:
            if (link := self._sound_link(path)) and link.st_size <= _MOST_IN_MEMORY:
                states[path] = FileState(self._link(path).read_bytes(), link.st_mode)
        return states

    def changes(self) -> Changes:
        manifest, found, room = self.manifest, Changes([], [], [], [], []), _MOST_IN_MEMORY
        now, foreign = files_among(self._harness.root, [*manifest.copied, *manifest.linked]), set(manifest.foreign)
        for path, then in manifest.copied.items():
            if path in now and stamp(now[path]) == then:
                continue
            has_grown = path in now and now[path].st_size > max(_MOST_IN_MEMORY, large_data.limit(self._harness))
            (found.foreign if path in foreign else found.grown if has_grown else found.restorable).append(path)
        for path, then in manifest.linked.items():
            if path in now and (large_data.stamp(now[path]) == then or is_often_rewritten(path)):
                continue
            if not (link := self._sound_link(path)):
                found.lost.append(path)
            elif (size := link.st_size + (now[path].st_size if path in now else 0)) > room:
                found.too_large.append(path)
            else:
                found.restorable.append(path)
                room -= size
        return found

    def after_program(self, checkpoint: str, *, goes_on: bool) -> list[str]:
        """Tell of what no undo can put back, and return the paths that one can.

        Unless it `goes_on`, the other links go, or a file that the person deletes later would keep its disk space.
        """
        harness, found = self._harness, self.changes()
        folder = harness.store / "recovered" / checkpoint / "before"
        if found.too_large:
            for path in found.too_large:
                harness.make_folder((folder / path).parent)
                replace_file(self._link(path), folder / path)
            names = name_some(found.too_large)
            harness.ui.warn(f"deleted or replaced, and too large for `dwch undo`: {names}; move it back from {folder}")
        self._set_aside(found.foreign, folder, "changed or deleted in an ignored repository")
        self._set_aside(found.grown, folder, "grown too large for `dwch undo`")
        for path in () if goes_on else self.manifest.linked.keys() - found.restorable:
            drop_link(self._link(path))
        if self.manifest.links:
            with suppress(OSError):
                self._link("").parent.rmdir()
        if lost := [path for path in found.lost if not (folder / path).exists()]:
            harness.ui.warn(f"no checkpoint holds these large files, which have changed: {name_some(lost)}")
        if thinned := [each or "./" for each in self.manifest.crowded if self._has_lost_files(each)]:
            harness.ui.warn(f"no checkpoint holds these crowded folders, which have lost files: {name_some(thinned)}")
        return found.restorable

    def destroyed(self) -> list[str]:
        """See `Checkpoints.destroyed`. It needs no lock."""
        root, linked, checksums = self._harness.root, self.manifest.linked, self.manifest.checksums
        now = files_among(root, linked) if linked else {}
        files = [
            path
            for path, then in linked.items()
            if path not in now or has_lost_data(root / path, now[path], then, checksums.get(path))
        ]
        renamed = self._stamps_of_new_data() if files else set()
        files = [path for path in files if linked[path] not in renamed]
        folders = (each for each in self.manifest.crowded if self._has_lost_files(each) and self._held_data(each))
        return [path for path in (*files, *folders) if path and not is_disposable(root, path)]

    def _stamps_of_new_data(self) -> set[str]:
        """A file that only has another ignored name keeps its stamp."""
        root, known = self._harness.root, {*self.manifest.linked, *self.manifest.copied}
        places = list(filterfalse(is_built_folder, self._harness.get(Git).inventory().ignored))
        new = [path for path in islice(files_under(root, places, ()), _MOST_COMPARED) if path not in known]
        return {
            large_data.stamp(file) for path, file in files_among(root, new).items() if not is_disposable(root, path)
        }

    def _held_data(self, folder: str) -> bool:
        """Only the files that are left tell what kind it held."""
        with suppress(OSError):
            names = os.listdir(self._harness.root / folder)
            return not names or not all(is_built_file(name) or is_picture(name) for name in names)
        return True

    def _set_aside(self, paths: list[str], folder: Path, what: str) -> None:
        harness, saved = self._harness, []
        for path, state in self.read([path for path in paths if not (folder / path).exists()]).items():
            if not _holds(harness.root / path, state.content):
                harness.save(folder / path, state.content, synced=False)  # the checkpoint has it too
                saved.append(path)
        if saved:
            names = name_some(sorted(saved))
            harness.ui.warn(f"{what}: {names}; the old files are in {folder}")

    def _has_lost_files(self, folder: str) -> bool:
        place, (changed_at, count) = self._harness.root / folder, self.manifest.crowded[folder]
        try:
            if place.stat().st_mtime_ns == changed_at:
                return False
            with os.scandir(place) as entries:
                return sum(not entry.is_dir(follow_symlinks=False) for entry in entries) < count
        except OSError:
            return True

    def _link(self, path: str) -> Path:
        return link_of(self._harness, self.manifest.links, path)

    def _sound_link(self, path: str) -> os.stat_result | None:
        with suppress(OSError):
            link = self._link(path).lstat()
            if stat.S_ISREG(link.st_mode) and large_data.stamp(link) == self.manifest.linked[path]:
                return link
        return None
