"""What checks do to the working tree, and what could mislead them there."""

from __future__ import annotations

import glob
import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dwch.hookspecs import Git, Harness


class Watch:
    """Remembers the files as they are now, to name those that change."""

    def __init__(self, harness: Harness) -> None:
        self._root = harness.root
        self._git = harness.get(Git)
        self._status: dict[str, str] = {}
        self._before = self._look()
        self.fingerprint = self._git.fingerprint(self._status)

    def touched(self) -> tuple[str, ...]:
        return tuple(sorted({path for path, _ in self._before ^ self._look()}))

    def untracked(self, path: str) -> bool:
        return self._status.get(path) == "??"

    def _look(self) -> set[tuple[str, str]]:
        """Git vouches for the files that match HEAD, so only the others are read."""
        dirty = self._git.dirty()
        self._status |= dirty
        return {(path, _content(self._root / path)) for path in dirty}


def drop_bytecode(root: Path, paths: Iterable[str]) -> None:
    """Python trusts bytecode whose source has the same size and the same second, as a quick fix may have."""
    for source in (root / path for path in paths if path.endswith(".py")):
        for stale in source.parent.glob(f"__pycache__/{glob.escape(source.stem)}.*.pyc"):
            with suppress(OSError):
                stale.unlink()


def _content(path: Path) -> str:
    try:
        if path.is_symlink():
            return str(path.readlink())
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # deleted, unreadable, or a nested repository
        return ""
