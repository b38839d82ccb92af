"""The ignored files that a script may move or stage. It knows them by their inodes, as some are in no checkpoint."""

import os
import shutil
import stat
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import filterfalse, islice

from dwch._support.git_paths import joined
from dwch._support.globs import Globs
from dwch._support.ignored_files import files_under, is_built_file, is_built_folder
from dwch.builtin_plugins.safe.settings import PUBLIC_PATHS
from dwch.hookspecs import OWN_FOLDER, Git, Harness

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

    def move_back(self, existed: Collection[str]) -> dict[str, str]:
        """A file that has replaced one that `existed`, as a backup does, stays there too and counts as a copy.

        So does one that is open on Windows: `shutil.move` copies what it cannot rename.
        """
        root, reasons, moves = self._harness.root, {}, self.moves()
        for path, source in moves.items():
            with suppress(OSError):
                (root / source).parent.mkdir(parents=True, exist_ok=True)
                (shutil.copy2 if path in existed else shutil.move)(root / path, root / source)
            if os.path.lexists(root / source):
                reasons[source] = f"it is withheld, and was moved to {path}"
        if moves and (staged := [path for path, status in self._git.dirty(*moves).items() if status == "AD"]):
            self._unstage(staged)
        return reasons

    def renamed(self) -> set[str]:
        """Those that are still withheld, under another name."""
        now = identities(self._harness)
        new = now.keys() - self._before.keys()
        there = {now[path] for path in new.difference(self._harness.readable(new))}
        return {path for path, identity in self._before.items() if identity and identity in there}

    def _gone(self) -> list[str]:
        gone = [path for path in self._before if not os.path.lexists(f"{self._harness.root}/{path}")]
        readable = set(self._harness.readable(gone)) if gone else ()
        return [path for path in gone if path not in readable]

    def _unstage(self, paths: list[str]) -> None:
        self._git.run("update-index", "--force-remove", "-z", "--stdin", stdin=joined(paths))


def _identity(harness: Harness, path: str) -> str:
    """A new file may get a deleted file's inode, but not its time as well."""
    with suppress(OSError):
        if stat.S_ISREG((status := os.lstat(f"{harness.root}/{path}")).st_mode) and status.st_size:
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
    return ""
