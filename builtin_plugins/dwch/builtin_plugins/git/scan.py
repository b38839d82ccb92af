"""One look at a working tree: what git tracks there, what it ignores, and the rest."""

import os
import stat
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from dwch._support.git_paths import folders_above, narrowing, split
from dwch._support.git_rules import ignored_among
from dwch.builtin_plugins.git import index, strays
from dwch.builtin_plugins.git.git_folder import GitFolder
from dwch.hookspecs import Git, Inventory

_SMALL_BYTES = 1024


class Scan:
    """It works out only what is asked, and asks git only about the places that the index lacks."""

    def __init__(self, git: Git, top: Path, folder: GitFolder, env: Mapping[str, str]) -> None:
        self._git = git
        self._folder = folder
        self._top = top
        self._env = env

    @cached_property
    def index(self) -> index.Index:
        return index.read(self._git, self._top, self._env, self._folder.index_version())

    @cached_property
    def files(self) -> list[str]:
        """See `Git.files`."""
        suspects = set(self.index.under(self._mismatches.absent)) - self.index.skipped
        gone = self.index.skipped.union(path for path in suspects if not os.path.lexists(self._top / path))
        paths = dict.fromkeys([*self.index.entries, *(path.removesuffix("/") for path in self.untracked)])
        return sorted(path for path in paths if path not in gone)

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.index.files, self.index.submodules, self.untracked, self._ignored(), self.index.overlooks)

    @cached_property
    def untracked(self) -> tuple[str, ...]:
        places = self._mismatches.strays - self._ruled_out
        return tuple(sorted(self._others([place for place in places if not _ignores_itself(self._top, place)])))

    def _ignored(self) -> frozenset[str]:
        rest = self._mismatches.strays.difference(self._ruled_out, self.untracked)
        ignored = self._ruled_out.union(self._others(rest, "--ignored", "--directory"))
        # Git also names a folder that merely has nothing but ignored files in it.
        return ignored - {above for path in ignored for above in folders_above(path)}

    @cached_property
    def _mismatches(self) -> strays.Mismatches:
        return strays.compare(self._top, self.index)

    @cached_property
    def _ruled_out(self) -> frozenset[str]:
        """Ignored strays that `_others` is no good for.

        For many places it would walk the whole tree. It fails if an outer repository ignores all of this tree,
        and it does not name a folder that has replaced a tracked file.
        """
        places = self._mismatches.strays
        if narrowing(places) and self.index.entries:
            places = {place for place in places if place.removesuffix("/") in self.index.entries}
        if not places:
            return frozenset()
        # With its slash, a folder would match a rule for its content, such as `logs/*`, which may have exceptions.
        names = {place.removesuffix("/"): place for place in places}
        return frozenset(names[name] for name in ignored_among(self._git, self._top, names, self._env))

    def _others(self, places: Collection[str], *options: str) -> list[str]:
        if not places:
            return []
        inside = narrowing([place.removesuffix("/") for place in places])
        command = ("ls-files", "-z", "--others", "--exclude-standard", *options, "--", *inside)
        return split(self._git.run(*command, cwd=self._top, env=self._env))


def _ignores_itself(top: Path, place: str) -> bool:
    """Whether it is a folder whose only rule is `*`, as dwch's own and many caches are. No rule overrides that."""
    rules = top / place / ".gitignore"
    with suppress(OSError):
        if place.endswith("/") and stat.S_ISREG((status := rules.lstat()).st_mode) and status.st_size <= _SMALL_BYTES:
            lines = {line for line in rules.read_bytes().split(b"\n") if line and not line.startswith(b"#")}
            return lines == {b"*"} and not os.path.lexists(top / place / ".git")
    return False
