"""How a `Host` is connected."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class HostLaunch:
    """How a host is to start dwch."""

    command: tuple[str, ...]
    """The words before `hook HOST` or `mcp`."""
    env: Mapping[str, str]
    tools: bool
    """Whether `dwch mcp` can run."""


@dataclass(frozen=True)
class HostFile:
    """A file of a host's settings. Both functions take and return its text, where "" stands for no file.

    Each returns the same text if it has nothing to do, and raises `DwchError` for a text that it cannot use.
    """

    path: Path
    add: Callable[[str], str]
    remove: Callable[[str], str]
    _: KW_ONLY
    shared: bool = False
    """A team may commit such a file. So `connect` does not have git ignore it."""
