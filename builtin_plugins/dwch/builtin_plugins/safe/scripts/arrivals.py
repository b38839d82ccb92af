"""The files that a switch, pull, merge or rebase has taken from commits that the script did not make.

To put one back would leave an edit that reverses somebody's commit, and git would then refuse to switch back.
"""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from dwch._support.git_paths import split
from dwch.builtin_plugins.safe.contract.storage import current
from dwch.hookspecs import (
    CONFIG_FILE,
    PROJECT_CONFTEST,
    Access,
    Checkpoints,
    DwchError,
    FileState,
    Git,
    Harness,
    digest,
    name_some,
    one_line,
)
from dwch.hookspecs.constants import is_folder_conftest

_DIFF = ("diff-tree", "-r", "--relative", "-z")
_SHA1_DIGITS = 40


class _Versions(NamedTuple):
    """Each version is a commit, with the file's blob in it."""

    path: str
    old: tuple[str, str]
    new: tuple[str, str]


def merging(git: Git) -> list[str]:
    return git.run("rev-list", "--ignore-missing", "--no-walk", "MERGE_HEAD", "--").decode().split()


class Arrivals:
    def __init__(self, harness: Harness, start: Mapping[str, Any]) -> None:
        self._harness = harness
        self._git = harness.get(Git)
        self._start = start

    @cached_property
    def paths(self) -> set[str]:
        """Those that differ in such commits, whatever the file holds."""
        return {version.path for version in self._versions}

    @cached_property
    def protected(self) -> dict[str, str | None]:
        """As `known` of `Scripts`. Each matched an old commit and matches a new one, so no edit is gained or lost."""
        paths = [path for path in self.paths.difference(self._start.get("ignored", ())) if self._is_protected(path)]
        then = self._harness.get(Checkpoints).read(self._start["checkpoint"], paths) if paths else {}
        found, wanted = {}, set(paths)
        for path, old, new in self._versions:
            with suppress(DwchError):  # a file that cannot be read is judged as any other change
                was_clean = path in wanted and self._holds(path, then.get(path), old)
                if was_clean and self._holds(path, now := self._harness.read(path), new):
                    found[path] = digest(now.content) if now else None
        return found

    def objection(self) -> str:
        """Why the person must decide, or "". The commit may have weaker guards, and a contract allows no other file."""
        has_guards = any(path in (CONFIG_FILE, PROJECT_CONFTEST) or is_folder_conftest(path) for path in self.protected)
        if not (has_guards or (self.protected and current(self._harness))):
            return ""
        names = one_line(name_some(list(self.protected), 20))
        return f"since {self._start['head'][:10]}, git has checked out other versions of protected files: {names}"

    @cached_property
    def _versions(self) -> list[_Versions]:
        """A merge that is not finished has two commits, and each file comes from one of them."""
        git, start = self._git, self._start
        before, now = [start.get("head", ""), *start.get("merging", ())], [git.head(), *merging(git)]
        if before == now or not (before[0] and now[0]):
            return []
        tips, found = {*before, *start.get("tips", {}).values(), *self._fetched(now)}, []
        for new in now:
            if not (bases := self._bases(new, tips)):
                continue
            if branch := start.get("tips", {}).get(f"refs/heads/{git.branch()}"):  # a rebase brings its versions back
                bases.add(branch)
            own = set.intersection(*(set(split(git.run(*_DIFF, "--name-only", base, new))) for base in bases))
            for old in before:
                fields = split(git.run(*_DIFF, old, new))
                blobs = ((path, *line.split()[2:4]) for line, path in zip(fields[::2], fields[1::2], strict=True))
                found += [_Versions(path, (old, was), (new, blob)) for path, was, blob in blobs if path not in own]
        return found

    def _bases(self, new: str, tips: set[str]) -> set[str]:
        """The branches on which the new commit builds. There are none if it builds on an older commit of one."""
        revisions = "".join([f"{new}\n", *(f"^{tip}\n" for tip in tips)]).encode()
        lines = self._git.run("rev-list", "--boundary", "--stdin", stdin=revisions).decode().split()
        bases = {line[1:] for line in lines if line.startswith("-")} if lines else {new}
        return bases if bases <= tips else set()

    def _fetched(self, commits: list[str]) -> list[str]:
        """A push moves a remote's branch too, so the reflog must name a fetch."""
        git, merged = self._git, (f"--merged={commit}" for commit in commits)
        refs = split(git.run("for-each-ref", "--format=%(refname)", *merged, "refs/remotes/").replace(b"\n", b"\0"))
        moves = (
            git.run("log", "-g", "-1", "--format=%H %gs", ref, "--").decode(errors="replace").split() for ref in refs
        )
        return [move[0] for move in moves if move[1:] and move[1].rstrip(":") in ("fetch", "pull")]

    def _holds(self, path: str, state: FileState | None, version: tuple[str, str]) -> bool:
        """The hash spares two runs of git for each file that git does not convert."""
        commit, blob = version
        if state is None:
            return not blob.strip("0")
        hasher, content = hashlib.sha1 if len(blob) == _SHA1_DIGITS else hashlib.sha256, state.content
        return hasher(b"blob %d\0%b" % (len(content), content)).hexdigest() == blob or self._git.holds(
            path, content, commit
        )

    def _is_protected(self, path: str) -> bool:
        try:
            return bool(self._harness.judge(path, Access.WRITE))
        except DwchError:  # such as a conftest that has just arrived
            return True
