"""The project's repository."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol


class Inventory(NamedTuple):
    """What a working tree holds. Folders end in a slash."""

    tracked: tuple[str, ...]
    """The files in git's index, whether or not they are on the disk."""
    submodules: tuple[str, ...]
    untracked: tuple[str, ...]
    """The other files that git does not ignore. A nested repository is one entry."""
    ignored: frozenset[str]
    """The outermost files and folders that git ignores."""
    overlooked: bool = False
    """Whether git has been told to overlook edits to a tracked file, as with `--assume-unchanged`."""


class Git(Protocol):
    """Git, run in the working root. Paths are relative to that root, and never read as patterns."""

    @property
    def program(self) -> str:
        """The absolute path of the person's git. It is never a file of the project."""

    @property
    def prefix(self) -> str:
        """The way from the top of the repository to the working root: "", or a folder with a slash at its end."""

    def run(
        self,
        *args: str,
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        ok: Collection[int] = (0,),
    ) -> bytes:
        """Git's exact output. An exit code outside `ok` raises `DwchError` with git's message."""

    def listing(self, *args: str) -> list[str]:
        """The items of a command's output, given that it was asked with `-z` to end each in a NUL."""
        return os.fsdecode(self.run(*args)).split("\0")[:-1]

    def files(self, *under: str) -> list[str]:
        """The sorted paths that git does not ignore, tracked or not. A nested repository is one entry."""

    def inventory(self, repository: str = "") -> Inventory:
        """That of the working root, or of a repository in one of its folders. Paths are relative to that place."""

    def tracked(self, folder: Path) -> Collection[str]:
        """The paths that an index has under any folder, relative to it. It does not look at the working tree."""

    def unmerged(self) -> dict[str, dict[int, str]]:
        """By path in conflict, the id of each version: 1 is the common ancestor's, 2 is ours and 3 is theirs."""

    def dirty(self, *under: str) -> dict[str, str]:
        """The two-letter status of each path that differs from HEAD; `??` is untracked."""

    def look_ahead(self) -> None:
        """Let git start on `dirty`, which the caller will need after other work that only reads."""

    def head(self) -> str:
        """The full hash of HEAD, or "" before the first commit."""

    def branch(self) -> str:
        """The current branch, or "" if HEAD is detached."""

    def content(self, path: str, revision: str = "HEAD") -> bytes | None:
        """A committed file as a checkout would write it, or None if the revision has no such file.

        It raises `DwchError` if git cannot tell: a filter fails, or the revision or an object is missing.
        """

    def holds(self, path: str, content: bytes | None, revision: str = "HEAD") -> bool:
        """Whether committing that content would give the revision's file. None stands for no file."""

    def fingerprint(self, dirty: Collection[str] | None = None) -> str:
        """Names the present content of all files but dwch's state. Committing does not change it.

        Pass a fresh result of `dirty()` to save a scan of the tree.
        """
