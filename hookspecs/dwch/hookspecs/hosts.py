"""The parts of a `Host` record. Each hook imports them, and a dataclass would take a millisecond to define."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path

from msgspec import Struct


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


class HostTool(Struct, frozen=True):
    """What one of a host's tools does. The other fields are the names of its arguments."""

    kind: ToolKind
    path: str = ""
    content: str = ""
    """The whole new text of the file."""
    old: str = ""
    new: str = ""
    """The text that replaces `old`."""
    script: str = ""


class HostLaunch(Struct, frozen=True, kw_only=True):
    """How a host is to start dwch."""

    command: tuple[str, ...]
    """The words before `hook HOST` or `mcp`."""
    env: Mapping[str, str]
    tools: bool
    """Whether `dwch mcp` can run."""


class HostFile(Struct, frozen=True):
    """A file of a host's settings. Both functions take and return its text, where "" stands for no file.

    Each returns the same text if it has nothing to do, and raises `DwchError` for a text that it cannot use.
    """

    path: Path
    add: Callable[[str], str]
    remove: Callable[[str], str]
