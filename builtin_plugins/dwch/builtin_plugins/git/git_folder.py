"""Reading a `.git` folder where that spares a process, which takes 3 ms on Linux and 30 ms on Windows.

It knows only the usual layout, as gitrepository-layout(5) describes it. For anything else it gives None: ask git.
"""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dwch._support.stamps import stamp

_MOVE_ITS_FILES = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_REFERENCE_BACKEND")
_CHECKSUM_BYTES = 20
_ON_A_BRANCH = re.compile(rb"ref: refs/heads/(?!\.|.*\.\.)([^\s:\\]+)\n")  # with a reftable, HEAD names `.invalid`
_HASH = re.compile(rb"[0-9a-f]{40}(?:[0-9a-f]{24})?\n")


class GitFolder:
    def __init__(self, top: Path, env: Mapping[str, str]) -> None:
        self._path = None if any(name in env for name in _MOVE_ITS_FILES) else top / ".git"

    def branch(self) -> str | None:
        if not (found := _ON_A_BRANCH.fullmatch(self._read("HEAD"))):
            return None
        name = os.fsdecode(found[1])
        return None if self._read(f"refs/heads/{name}").startswith(b"ref:") else name

    def head(self) -> str | None:
        """A branch that has been packed, or has no commit yet, has no file."""
        content = self._read(f"refs/heads/{name}") if (name := self.branch()) else b""
        return content.decode().strip() if _HASH.fullmatch(content) else None

    def index_version(self) -> tuple[str, bytes] | None:
        """A value that changes whenever the index is written. A stamp alone may not, within one tick of the clock."""
        if not self._path:
            return None
        with suppress(OSError), (self._path / "index").open("rb") as file:
            file.seek(-_CHECKSUM_BYTES, os.SEEK_END)
            if not any(content := file.read()):  # with `index.skipHash`, git writes zeros there
                file.seek(0)
                content = file.read()
            return stamp(os.fstat(file.fileno())), content
        return None

    def _read(self, name: str) -> bytes:
        try:
            return (self._path / name).read_bytes() if self._path else b""
        except (OSError, ValueError):
            return b""
