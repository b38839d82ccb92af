"""The withheld files that git ignores, and that a script may take away. No checkpoint holds most of them."""

import os
import shutil
import stat
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from dwch._support.git_paths import joined
from dwch._support.globs import Globs
from dwch.builtin_plugins.safe.scripts.traces import Traces
from dwch.builtin_plugins.safe.settings import PUBLIC_PATHS
from dwch.hookspecs import OWN_FOLDER, Git, Harness

_MOST_FILES = 10_000
_LARGEST_HELD, _MOST_HELD = 2**22, 2**24
_MADE_BY_TOOLS = frozenset({OWN_FOLDER, ".git", "node_modules", "__pycache__", "build", "dist", "target"})
_TOOL_MARKS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})


def identities(harness: Harness) -> dict[str, str]:
    """By path, what a move leaves as it is. Only names and numbers are kept, as another process may need them."""
    places = sorted(harness.get(Git).inventory().ignored) if harness.in_repository else []
    files = islice(_files(harness, places), _MOST_FILES)
    return {path: identity for path in files if path.isprintable() and (identity := _identity(harness, path))}


def contents(harness: Harness, paths: Iterable[str]) -> dict[str, tuple[bytes, os.stat_result]]:
    """Those of the small files, to hold in memory while the script runs."""
    held, room = {}, _MOST_HELD
    for path in paths:
        with suppress(OSError):
            if (status := (file := harness.root / path).stat()).st_size <= min(room, _LARGEST_HELD):
                held[path], room = (file.read_bytes(), status), room - status.st_size
    return held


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
        gone = {self._before[path]: path for path in self._gone()}
        arrived = self._harness.readable(self._git.dirty()) if gone else ()
        return {path: source for path in arrived if (source := gone.pop(_identity(self._harness, path), None))}

    def move_back(self, existed: Collection[str]) -> dict[str, str]:
        """A file that has replaced one that `existed`, as a backup does, stays there too and counts as a copy."""
        root, reasons, moves = self._harness.root, {}, self.moves()
        for path, source in moves.items():
            with suppress(OSError):
                (root / source).parent.mkdir(parents=True, exist_ok=True)
                (shutil.copy2 if path in existed else os.rename)(root / path, root / source)
                reasons[source] = f"it is withheld, and was moved to {path}"
        if moves and (staged := [path for path, status in self._git.dirty(*moves).items() if status == "AD"]):
            self._unstage(staged)
        return reasons

    def write_back(self, held: Mapping[str, tuple[bytes, os.stat_result]], traces: Traces) -> dict[str, str]:
        reasons = {}
        for path in (path for path in self._gone() if path in held):
            content, status = held[path]
            if reason := traces.reason_to_keep(path, content):
                with suppress(OSError):
                    (file := self._harness.root / path).parent.mkdir(parents=True, exist_ok=True)
                    file.touch(stat.S_IMODE(status.st_mode), exist_ok=False)
                    file.write_bytes(content)
                    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
                    reasons[path] = reason
        return reasons

    def _gone(self) -> list[str]:
        gone = [path for path in self._before if not os.path.lexists(f"{self._harness.root}/{path}")]
        readable = set(self._harness.readable(gone)) if gone else ()
        return [path for path in gone if path not in readable]

    def _unstage(self, paths: list[str]) -> None:
        self._git.run("update-index", "--force-remove", "-z", "--stdin", stdin=joined(paths))


def _files(harness: Harness, places: list[str]) -> Iterator[str]:
    """The outermost first, without what tools have made. Folders end in a slash."""
    pending = deque(place for place in places if _MADE_BY_TOOLS.isdisjoint(place.split("/")))
    while pending:
        if not (place := pending.popleft()).endswith("/"):
            yield place
            continue
        with suppress(OSError), os.scandir(harness.root / place) as scan:
            found = {each.name: each.is_dir(follow_symlinks=False) for each in scan if each.name not in _MADE_BY_TOOLS}
            if _TOOL_MARKS.isdisjoint(found):
                pending.extend(f"{place}{name}{'/' * is_folder}" for name, is_folder in sorted(found.items()))


def _identity(harness: Harness, path: str) -> str:
    """A new file may get a deleted file's inode, but not its time as well."""
    with suppress(OSError):
        if stat.S_ISREG((status := os.lstat(f"{harness.root}/{path}")).st_mode) and status.st_size:
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
    return ""
