"""Putting back the files that a check must not change, where the system cannot keep it from them."""

import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from dwch._support import durable_files
from dwch._support.clock import timestamp
from dwch._support.git_tracking import without_tracking
from dwch._support.removal import delete_file, replace_file
from dwch.builtin_plugins.processes.confinement import outside
from dwch.builtin_plugins.processes.confinement.refs import Refs
from dwch.hookspecs import DwchError, Harness, digest, name_some, one_line
from dwch.hookspecs.events import Changed, Refused

OTHERWISE = 'if the model\'s code is wrong: dwch say "WHAT TO DO INSTEAD"'
_LARGEST = 2**20  # a larger one is a compiled program, and gets a copy on the disk
_UNUSED_SECONDS = 30 * 24 * 3600


class _Version(NamedTuple):
    mode: int
    content: bytes | None
    """A symlink's is its target. None is for a file that is too large, or cannot be read."""
    stamp: tuple[int, ...] = ()
    """Only of such a file."""


class _Start(msgspec.Struct):
    places: list[Path]
    guard_files: list[Path]
    began: float
    since: str
    """The same time, as the journal has it."""
    linked_places: list[Path]
    targets: list[Path] = []
    versions: dict[Path, _Version] = {}
    copies: dict[Path, Path] = {}
    refs: Refs | None = None


class Watch:
    def __init__(self, harness: Harness, start: _Start) -> None:
        self._harness = harness
        self._folder = harness.store if harness.in_repository else harness.home
        self._start = start

    @classmethod
    def begin(
        cls, harness: Harness, places: Iterable[Path], guard_files: Sequence[Path] = (), refs: Refs | None = None
    ) -> Self:
        """Call it before a program runs. Each place is a file or a folder of files, and may be missing."""
        places = list(dict.fromkeys([*places, *guard_files]))
        # A write goes through a symlink. What a new one leads to is not the program's work, and must stay.
        start = _Start(places, list(guard_files), time.time(), timestamp(), list(filter(os.path.islink, places)))
        watch, start.refs = cls(harness, start), refs
        start.targets = [Path(os.path.realpath(path)) for path in watch._files() if os.path.islink(path)]
        start.versions = watch._look()
        for path in (path for path, version in start.versions.items() if version.stamp and stat.S_ISREG(version.mode)):
            with suppress(OSError):
                start.copies[path] = _copy_of(path, outside.folder(harness) / "programs")
        return watch

    @property
    def refs(self) -> Refs | None:
        return self._start.refs

    def dump(self) -> bytes:
        return msgspec.msgpack.encode(self._start, enc_hook=os.fsencode)

    @classmethod
    def load(cls, harness: Harness, content: bytes) -> Self | None:
        """There is none if a power cut has damaged the content."""
        with suppress(msgspec.DecodeError):
            decoder = msgspec.msgpack.Decoder(_Start, dec_hook=lambda _, name: Path(os.fsdecode(name)))
            return cls(harness, decoder.decode(content))
        return None

    def finish(self) -> None:
        """It raises if anything has changed. The other version is kept, as it may be the person's own edit."""
        if not self.changed():
            return
        harness = self._harness
        kept = self._folder / "recovered" / f"check-{os.urandom(4).hex()}"
        with harness.lock() if harness.in_repository else nullcontext():
            changed = [path for path, now in self.changed().items() if not self._was_put_back(path, now)]
            stay = [path for path in changed if not self._put_back(path, kept)]
        if not changed:
            return
        notes = []
        if restored := [str(path) for path in changed if path not in stay]:
            notes.append(
                f"{one_line(name_some(restored))} changed while the model's code ran, and dwch has put that back"
            )
        if stay:
            names = one_line(name_some(list(map(str, stay))))
            notes.append(f"{names} changed while the model's code ran, and dwch cannot put that back")
        if harness.in_repository:
            harness.journal.record(Refused("confinement", tuple(notes)))
        mine = f"the changed version is in {kept}" if kept.exists() else "make it again"
        hint = f"if that change was yours, {mine}; {OTHERWISE}"
        raise DwchError("; ".join(notes), hint=hint)

    def changed(self) -> dict[Path, _Version | None]:
        before, now = self._start.versions, self._look()
        paths = [path for path in sorted({*before, *now}) if _differs(path, before.get(path), now.get(path))]
        # An empty guard file grants nothing. The page makes one when the person asks to review first.
        marks = {path for path in self._start.guard_files - before.keys() if path in now and now[path].content == b""}
        harmless = marks | self._landed() if paths else marks
        return {path: now.get(path) for path in paths if path not in harmless}

    def _landed(self) -> set[Path]:
        """What another dwch command has written meanwhile."""
        harness = self._harness
        changes = harness.journal.read(Changed, since=self._start.since) if harness.in_repository else ()
        return {harness.project / file.path for change in changes if not change.root for file in change.files}

    def _put_back(self, path: Path, kept: Path) -> bool:
        before, copy = self._start.versions.get(path), self._start.copies.get(path)
        if before and before.content is None and not (copy and copy.is_file()):
            return False
        try:
            if os.path.lexists(path):
                self._keep(path, kept / f"{digest(repr(path))[:6]}-{path.name}")
            if before and before.content is not None:
                _write(path, before.content, before.mode)
            elif before and copy:
                durable_files.make_folder(path.parent)
                shutil.copyfile(copy, path)
                os.utime(path, ns=(before.stamp[1], before.stamp[1]))
                path.chmod(stat.S_IMODE(before.mode))
            self._harness.save(self._mark(path, before), str(time.time()).encode())
        except (OSError, DwchError):
            return False
        return True

    def _keep(self, path: Path, place: Path) -> None:
        self._harness.make_folder(place.parent)
        shutil.move(path, place)

    def _was_put_back(self, path: Path, now: _Version | None) -> bool:
        """Checks can run side by side. This one may have begun when another had changed the file already."""
        with suppress(OSError, ValueError):
            return float(self._mark(path, now).read_bytes()) >= self._start.began
        return False

    def _mark(self, path: Path, version: _Version | None) -> Path:
        return self._folder / "put-back" / digest(repr((path, version)))[:32]

    def _look(self) -> dict[Path, _Version]:
        return {path: version for path in (*self._files(), *self._start.targets) if (version := _version(path))}

    def _files(self) -> Iterator[Path]:
        for place in self._start.places:
            yield place
            if place in self._start.linked_places or not os.path.islink(place):
                with suppress(OSError):
                    yield from list(place.iterdir())


def _copy_of(path: Path, folder: Path) -> Path:
    """One copy serves all projects until the file changes. Its time is that of its last use."""
    status = path.stat()
    copy = folder / digest(repr((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)))[:32]
    if not copy.exists():
        durable_files.make_folder(folder)
        durable_files.restrict(folder.parent)
        for unused in (each for each in folder.iterdir() if time.time() - each.stat().st_mtime > _UNUSED_SECONDS):
            delete_file(unused)
        try:
            replace_file(shutil.copyfile(path, unfinished := folder / f"{os.urandom(6).hex()}.tmp"), copy)
        finally:
            delete_file(unfinished)
    os.utime(copy)
    return copy


def _differs(path: Path, before: _Version | None, now: _Version | None) -> bool:
    if path.name == "config" and before and now and before.content and now.content and before.mode == now.mode:
        return without_tracking(before.content.decode("latin-1")) != without_tracking(now.content.decode("latin-1"))
    return before != now


def _version(path: Path) -> _Version | None:
    try:
        status = path.lstat()
    except OSError:
        return None
    if stat.S_ISDIR(status.st_mode):
        return None
    with suppress(OSError):
        if stat.S_ISLNK(status.st_mode):
            return _Version(status.st_mode, os.fsencode(os.readlink(path)))
        if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST:
            return _Version(status.st_mode, path.read_bytes())
    return _Version(status.st_mode, None, (status.st_size, status.st_mtime_ns))


def _write(path: Path, content: bytes, mode: int) -> None:
    if stat.S_ISLNK(mode):
        durable_files.make_folder(path.parent)
        path.symlink_to(os.fsdecode(content))
    else:
        durable_files.save(path, content)
        path.chmod(stat.S_IMODE(mode))
