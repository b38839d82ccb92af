"""The ignored files that a script may move or stage. It knows them by their inodes, as some are in no checkpoint."""

import os
import shutil
import stat
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from dwch._support.git_paths import joined
from dwch._support.globs import Globs
from dwch._support.ignored_files import files_under, is_built_file, is_built_folder
from dwch.builtin_plugins.safe.settings import PUBLIC_PATHS
from dwch.hookspecs import OWN_FOLDER, DwchError, FileChange, Git, Harness

_MOST_FILES = 10_000


def identities(harness: Harness) -> dict[str, str]:
    """By path, what a move leaves as it is. Only names and numbers are kept, as another process may need them."""
    ignored = harness.get(Git).inventory().ignored if harness.in_repository else ()
    places = sorted(place for place in ignored if not is_built_folder(place) and not place.startswith(f"{OWN_FOLDER}/"))
    files = islice(filterfalse(is_built_file, files_under(harness.root, places, None)), _MOST_FILES)
    return {path: _identity(harness, path) for path in files if path.isprintable()}


class Takings:
    """What a script has done to them. A method that puts files back gives the reason for each path."""

    def __init__(self, harness: Harness, before: Mapping[str, str]) -> None:
        self._harness = harness
        self._before = before
        self._git = harness.get(Git)

    def untrack(self) -> dict[str, str]:
        """A tracked file is not ignored, so this must come before any path is judged."""
        tracked = self._git.tracked(self._harness.root) if self._before else ()
        public = Globs(self._harness.setting(PUBLIC_PATHS), any_case=True)
        if added := [path for path in self._before if path in tracked and not public.match(path)]:
            self._unstage(added)
        return dict.fromkeys(added, "it is withheld, and was added to git")

    def moves(self) -> dict[str, str]:
        """By its new and readable path, where each came from."""
        gone = {self._before[path]: path for path in self._gone() if self._before[path]}
        arrived = self._harness.readable(self._git.dirty()) if gone else ()
        return {path: source for path in arrived if (source := gone.pop(_identity(self._harness, path), None))}

    def move_back(self, existed: Collection[str], aside: Path) -> dict[str, str]:
        """A file that has replaced one that `existed`, as a backup does, stays there too and counts as a copy.

        So does one that is open on Windows: `shutil.move` copies what it cannot rename. A file that has taken the
        original's place goes to the folder `aside`.
        """
        root, reasons, moves = self._harness.root, {}, self.moves()
        for path, source in moves.items():
            with suppress(OSError, DwchError):
                (root / source).parent.mkdir(parents=True, exist_ok=True)
                if state := self._harness.read(source):
                    self._harness.save(aside / source, state.content)
                (shutil.copy2 if path in existed else shutil.move)(root / path, root / source)
            if os.path.lexists(root / source):
                reasons[source] = f"it is withheld, and was moved to {path}"
        if moves and (staged := [path for path, status in self._git.dirty(*moves).items() if status == "AD"]):
            self._unstage(staged)
        return reasons

    def changed(self) -> list[str]:
        return [path for path, then in self._before.items() if _identity(self._harness, path) != then]

    def whole_copies(self, files: Sequence[FileChange], *, has_committed: bool) -> dict[str, str]:
        """The binary files, which no mask can hide, and the moved ones, if only withheld files had their bytes."""
        harness, changed = self._harness, {file.path: file.before for file in files}
        left = {file.before.content for file in files if file.before and file.before.content and not file.after}
        new = {file.path: file.after.content for file in files if file.after}
        new = {path: data for path, data in new.items() if _is_binary(data) or (data in left and not changed[path])}
        if new and not has_committed:  # a checkout may bring a picture of which a tool has made an ignored copy
            new = {path: new[path] for path in new.keys() & self._git.dirty().keys()}
        if not (new := {path: new[path] for path in harness.readable(new)}):
            return {}
        sizes, holders = set(map(len, new.values())), dict[bytes, list[str]]()
        for path in dict.fromkeys([*self._before, *self._git.files(), *changed]):
            if path in changed or _size(_identity(harness, path)) in sizes:
                with suppress(OSError, DwchError):
                    if state := changed[path] if path in changed else harness.read(path):
                        holders.setdefault(state.content, []).append(path)
        sources = {path: holders[content] for path, content in new.items() if content in holders}
        return {
            path: f"it has the bytes of {found[0]}, which is withheld"
            for path, found in sources.items()
            if not harness.readable(found)
        }

    def _gone(self) -> list[str]:
        """Another file may have taken its place."""
        gone = self.changed()
        readable = set(self._harness.readable(gone)) if gone else ()
        return [path for path in gone if path not in readable]

    def _unstage(self, paths: list[str]) -> None:
        self._git.run("update-index", "--force-remove", "-z", "--stdin", stdin=joined(paths))


def _is_binary(content: bytes) -> bool:
    """As for git. A PDF may have no NUL near its start, and a host shows it to its model."""
    return b"\0" in content or content.startswith(b"%PDF-")


def _size(identity: str) -> int:
    return int(identity.split()[1]) if identity else 0


def _identity(harness: Harness, path: str) -> str:
    """A new file may get a deleted file's inode, but not its time as well."""
    with suppress(OSError):
        if stat.S_ISREG((status := os.lstat(f"{harness.root}/{path}")).st_mode) and status.st_size:
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
    return ""
