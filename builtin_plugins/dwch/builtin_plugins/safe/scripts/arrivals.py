"""The files that a switch, pull, merge or rebase has taken from commits that the script did not make.

To put one back would leave an edit that reverses somebody's commit, and git would then refuse to switch back.
"""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from dwch._support.git_paths import split
from dwch.builtin_plugins.safe.contract.storage import current
from dwch.hookspecs import (
    CONFIG_FILE,
    PROJECT_CONFTEST,
    Access,
    Checkpoints,
    DwchError,
    Git,
    Harness,
    digest,
    name_some,
    one_line,
)
from dwch.hookspecs.constants import is_folder_conftest

_DIFF = ("diff-tree", "-r", "--relative", "-z")
_SHA1_DIGITS = 40


class Arrivals:
    def __init__(self, harness: Harness, start: Mapping[str, Any]) -> None:
        self._harness = harness
        self._git = harness.get(Git)
        self._start = start

    @cached_property
    def paths(self) -> list[str]:
        """Each matched the old commit and matches the new one, so nobody's edit is gained or lost."""
        git, old = self._git, self._start.get("head")
        if not old or (new := git.head()) in ("", old) or not (bases := self._bases(old, new)):
            return []
        own = set.intersection(*(set(split(git.run(*_DIFF, "--name-only", base, new))) for base in bases))
        fields, dirty = split(git.run(*_DIFF, old, new)), git.dirty()
        blobs = {path: line.split()[2] for line, path in zip(fields[::2], fields[1::2], strict=True)}
        paths = [path for path in blobs if not (path in own or path in dirty or path in self._start.get("ignored", ()))]
        states = self._harness.get(Checkpoints).read(self._start["checkpoint"], paths)
        then = {path: state.content for path, state in states.items()}
        return [path for path in paths if _is(blobs[path], then.get(path)) or git.holds(path, then.get(path), old)]

    @cached_property
    def protected(self) -> dict[str, str | None]:
        """As `known` of the `Scripts` service."""
        states = {path: self._harness.read(path) for path in self.paths if self._is_protected(path)}
        return {path: digest(state.content) if state else None for path, state in states.items()}

    def objection(self) -> str:
        """Why the person must decide, or "". The commit may have weaker guards, and a contract allows no other file."""
        has_guards = any(path in (CONFIG_FILE, PROJECT_CONFTEST) or is_folder_conftest(path) for path in self.protected)
        if not (has_guards or (self.protected and current(self._harness))):
            return ""
        names = one_line(name_some(list(self.protected), 20))
        return f"since {self._start['head'][:10]}, git has checked out other versions of protected files: {names}"

    def _bases(self, old: str, new: str) -> set[str]:
        """The branches on which the new commit builds. There are none if it builds on an older commit of one."""
        tips = {old, *self._start.get("tips", {}).values(), *self._fetched(new)}
        revisions = "".join([f"{new}\n", *(f"^{tip}\n" for tip in tips)]).encode()
        lines = self._git.run("rev-list", "--boundary", "--stdin", stdin=revisions).decode().split()
        bases = {line[1:] for line in lines if line.startswith("-")} if lines else {new}
        return bases if bases <= tips else set()

    def _fetched(self, new: str) -> list[str]:
        """A push moves a remote's branch too, so the reflog must name a fetch."""
        refs = self._git.run("for-each-ref", "--format=%(refname)", "--merged", new, "refs/remotes/").decode().split()
        moves = (self._git.run("log", "-g", "-1", "--format=%H %gs", ref, "--").decode().split() for ref in refs)
        return [move[0] for move in moves if move[1:] and move[1].rstrip(":") in ("fetch", "pull")]

    def _is_protected(self, path: str) -> bool:
        try:
            return bool(self._harness.judge(path, Access.WRITE))
        except DwchError:  # such as a conftest that has just arrived
            return True


def _is(blob: str, content: bytes | None) -> bool:
    """It spares two runs of git for each file that git does not convert."""
    if content is None:
        return not blob.strip("0")
    hasher = hashlib.sha1 if len(blob) == _SHA1_DIGITS else hashlib.sha256
    return hasher(b"blob %d\0%b" % (len(content), content)).hexdigest() == blob
