"""Putting back the files that a check must not change, where the system cannot keep it from them."""

import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from dwch._support import durable_files
from dwch._support.git_tracking import without_tracking
from dwch.hookspecs import DwchError, Harness, digest, name_some, one_line
from dwch.hookspecs.events import Refused

_LARGEST = 2**20  # a larger one is a compiled program


class _Version(NamedTuple):
    mode: int
    content: bytes | None
    """A symlink's is its target. None is for a file that is too large, or cannot be read."""
    stamp: tuple[int, ...] = ()
    """Only of such a file."""


class Watch:
    """Made before a program runs. Each place is a file or a folder of files, and may be missing."""

    def __init__(self, harness: Harness, places: Iterable[Path], guard_files: Iterable[Path] = ()) -> None:
        self._harness = harness
        self._folder = harness.store if harness.in_repository else harness.home
        self._guard_files = set(guard_files)
        self._places = [*dict.fromkeys(places), *self._guard_files]
        self._began = time.time()
        # A write goes through a symlink. What a new one leads to is not the program's work, and must stay.
        self._linked_places = set(filter(os.path.islink, self._places))
        self._targets = [Path(os.path.realpath(path)) for path in self._files() if os.path.islink(path)]
        self._before = self._look()

    def finish(self) -> None:
        """It raises if anything has changed. The other version is kept, as it may be the person's own edit."""
        if not self._changed():
            return
        harness = self._harness
        kept = self._folder / "recovered" / f"check-{os.urandom(4).hex()}"
        with harness.lock() if harness.in_repository else nullcontext():
            changed = [path for path, now in self._changed().items() if not self._was_put_back(path, now)]
            stay = [path for path in changed if not self._put_back(path, kept)]
        if not changed:
            return
        notes = []
        if restored := [str(path) for path in changed if path not in stay]:
            notes.append(f"{one_line(name_some(restored))} changed while a check ran, and dwch has put that back")
        if stay:
            names = one_line(name_some(list(map(str, stay))))
            notes.append(f"{names} changed while a check ran, and dwch cannot put that back")
        if harness.in_repository:
            harness.journal.record(Refused("confinement", tuple(notes)))
        mine = f"the changed version is in {kept}" if kept.exists() else "make it again"
        hint = f'if that change was yours, {mine}; if the model\'s code is wrong: dwch say "WHAT TO DO INSTEAD"'
        raise DwchError("; ".join(notes), hint=hint)

    def _changed(self) -> dict[Path, _Version | None]:
        now = self._look()
        paths = [
            path for path in sorted({*self._before, *now}) if _differs(path, self._before.get(path), now.get(path))
        ]
        # An empty guard file grants nothing. The page makes one when the person asks to review first.
        marks = {path for path in self._guard_files - self._before.keys() if path in now and now[path].content == b""}
        return {path: now.get(path) for path in paths if path not in marks}

    def _put_back(self, path: Path, kept: Path) -> bool:
        before = self._before.get(path)
        if before and before.content is None:
            return False
        try:
            if os.path.lexists(path):
                self._keep(path, kept / f"{digest(repr(path))[:6]}-{path.name}")
            if before and before.content is not None:
                _write(path, before.content, before.mode)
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
            return float(self._mark(path, now).read_bytes()) >= self._began
        return False

    def _mark(self, path: Path, version: _Version | None) -> Path:
        return self._folder / "put-back" / digest(repr((path, version)))[:32]

    def _look(self) -> dict[Path, _Version]:
        return {path: version for path in (*self._files(), *self._targets) if (version := _version(path))}

    def _files(self) -> Iterator[Path]:
        for place in self._places:
            yield place
            if place in self._linked_places or not os.path.islink(place):
                with suppress(OSError):
                    yield from list(place.iterdir())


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
