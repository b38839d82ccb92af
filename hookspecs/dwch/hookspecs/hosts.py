"""The tools of a `Host`."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum


class ToolKind(StrEnum):
    READ = "read"
    """It shows one file."""
    SEARCH = "search"
    """It changes nothing, and its result may hold text from any file."""
    WRITE = "write"
    """It writes one file."""
    SHELL = "shell"
    """It may do anything. A tool that the host does not list is one."""
    INERT = "inert"
    """It neither reads nor writes the project's files."""


@dataclass(frozen=True)
class HostTool:
    """What one of a host's tools does. The other fields are the names of its arguments."""

    kind: ToolKind
    _: KW_ONLY
    path: str = ""
    content: str = ""
    """The whole new text of the file."""
    old: str = ""
    new: str = ""
    """The text that replaces `old`."""
    script: str = ""
    unseen: str = ""
    """Not an argument. If no hook sees the tool's output, dwch refuses it, and this says what to do instead."""
