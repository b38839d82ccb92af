"""The state of the project from before the shells that are running now.

Calls that overlap share one watch. If each had its own, one could start from another's forbidden change, and keep it.
"""

from typing import Any

from msgspec import Struct


class SavedFile(Struct):
    content: str | None
    """Its bytes as Latin-1, or None if there was no file."""
    mode: int = 0
    link: str = ""
    """The target, if it was a symlink."""


class Program(Struct, frozen=True):
    id: int
    name: str


class Watch(Struct):
    start: dict[str, Any]
    """From `Scripts.watch`."""
    git: str
    """The git directory."""
    settings: dict[str, SavedFile]
    """The files that decide how dwch, git and the host behave, by their full path."""
    processes: list[tuple[int, float]] | None = None
    """The ids of all processes from before the shells. It is None if no shell can start any more."""
    left: list[Program] = []
    """The programs that earlier shells have left running."""
