"""What happens to files: the one form that replies, restores and merges all take."""

from __future__ import annotations

import stat
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING

from dwch.hookspecs.text import Text, read_text

if TYPE_CHECKING:
    from dwch.hookspecs.blocks import Block
    from dwch.hookspecs.replies import Reply


class Access(StrEnum):
    """Reading means showing to a model; writing includes deleting and both ends of a move."""

    READ = "read"
    WRITE = "write"


class Origin(StrEnum):
    """Whose work a change is. It selects the guards."""

    REPLY = "reply"
    EXECUTOR = "executor"
    RESTORE = "restore"
    HARNESS = "harness"


@dataclass(frozen=True)
class FileState:
    """A file's bytes, or a symlink's target, and its `st_mode`. Mode 0 is an ordinary new file."""

    content: bytes
    mode: int = 0

    @property
    def symlink(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def executable(self) -> bool:
        return not self.symlink and bool(self.mode & stat.S_IXUSR)


@dataclass(frozen=True)
class FileChange:
    """One path before and after. None means that there is no file."""

    path: str
    before: FileState | None
    after: FileState | None
    _: KW_ONLY
    moved_from: str = ""
    replaced: bool = False
    """The old content was overwritten or deleted wholesale, rather than edited or moved."""
    blocks: tuple[Block, ...] = ()
    executable: bool | None = None
    """The mode that a reply asked for. Windows has no such permission, so there only git can keep it."""


@dataclass(frozen=True)
class Change:
    """Files that change together or not at all."""

    files: tuple[FileChange, ...]
    origin: Origin
    _: KW_ONLY
    label: str = ""
    reply: Reply | None = None
    force: bool = False
    """The person overrides the doubt guards."""

    def summary(self) -> str:
        """One line for each file."""
        sources = {file.moved_from for file in self.files}
        lines = []
        for file in self.files:
            if file.moved_from:
                lines.append(f"moved {file.moved_from} → {file.path}")
            elif file.after:
                lines.append(f"{'changed' if file.before else 'wrote'} {file.path}")
            elif file.path not in sources:
                lines.append(f"deleted {file.path}")
        return "\n".join(lines)

    def diff(self, read: Callable[[str, bytes], Text | None] = lambda _, content: read_text(content)) -> str:
        """A unified diff in which no content can pass for a header.

        `read` gives the text of a path's content. For files of the project, `Harness.diff` supplies it.
        """
        from dwch.hookspecs._diff import unified

        return "".join(line + "\n" for file in self.files for line in unified(file, partial(read, file.path)))


@dataclass(frozen=True)
class Question:
    """A review's or a check's wish that the person approve a change. All of them are asked at once."""

    reason: str
    _: KW_ONLY
    path: str = ""
