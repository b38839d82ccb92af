"""What git's index lists."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from dwch._support.git_paths import split
from dwch.hookspecs import Git

_SUBMODULE = "160000"


class Index:
    """Folders end in a slash, and a submodule is one."""

    def __init__(self, listing: bytes) -> None:
        self._listing = listing
        self.overlooks = bool(re.match(b"[Sa-z]", listing) or re.search(b"\0[Sa-z]", listing))
        """Whether any path is marked as skip-worktree or assume-unchanged."""
        rows = self._rows() if self.overlooks else ()
        self.skipped = frozenset(path for details, _, path in rows if details[0] in "Ss")
        """The paths that git does not expect on the disk, such as those outside a sparse checkout."""

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        return (row.partition("\t") for row in split(self._listing))

    @cached_property
    def paths(self) -> Collection[str]:
        return dict.fromkeys(re.findall("\t([^\0]*)", os.fsdecode(self._listing))).keys()

    @cached_property
    def entries(self) -> Mapping[str, str]:
        """By path, `MODE ID STAGE`."""
        return {path: details[2:] for details, _, path in self._rows()}

    def unmerged(self) -> dict[str, dict[int, str]]:
        found: dict[str, dict[int, str]] = {}
        for details, _, path in self._rows() if re.search(rb" [1-3]\t", self._listing) else ():
            _, _, blob, stage = details.split()
            if stage != "0":
                found.setdefault(path, {})[int(stage)] = blob
        return found

    @cached_property
    def files(self) -> tuple[str, ...]:
        return tuple(path for path, entry in self.entries.items() if not entry.startswith(_SUBMODULE))

    @cached_property
    def submodules(self) -> tuple[str, ...]:
        return tuple(f"{path}/" for path, entry in self.entries.items() if entry.startswith(_SUBMODULE))

    @cached_property
    def names(self) -> Mapping[str, set[str]]:
        """The names in each folder, from the top one, which is ""."""
        names: dict[str, set[str]] = defaultdict(set, {"": set()})
        for path in (*self.files, *self.submodules):
            while path:
                start = path.rfind("/", 0, -1) + 1
                folder = path[:start]
                is_known = folder in names
                names[folder].add(path[start:])
                path = "" if is_known else folder
        return dict(names)

    def under(self, places: Iterable[str]) -> Iterator[str]:
        """The paths of the entries at those places, or inside them."""
        for place in places:
            if place in self.names:
                yield from self.under(place + name for name in self.names[place])
            else:
                yield place.removesuffix("/")


def read(git: Git, top: Path, env: Mapping[str, str], version: Hashable | None) -> Index:
    """One turn asks six times for the same `version`, and each listing takes 30 ms on Django."""
    global _latest
    known = _latest  # another thread may replace it
    # In a sparse checkout, git also looks at the disk to tell which paths it skips.
    if not (version and known and known[0] == (top, version) and not known[1].skipped):
        _latest = known = (top, version), _parse(git.run("ls-files", "-z", "-v", "--stage", cwd=top, env=env))
    return known[1]


def paths(git: Git, top: Path, version: Hashable | None) -> Collection[str]:
    """A host's read needs no more. Unless this process also wants the entries, a bare list takes half the time."""
    global _bare
    if _latest or not version:
        return read(git, top, {}, version).paths
    if not (known := _bare) or known[0] != (top, version):
        _bare = known = (top, version), dict.fromkeys(split(git.run("ls-files", "-z", cwd=top))).keys()
    return known[1]


_parse = lru_cache(maxsize=1)(Index)
_latest: tuple[Hashable, Index] | None = None
_bare: tuple[Hashable, Collection[str]] | None = None
