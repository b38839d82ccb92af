"""Common values for `Setting.validate`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PureWindowsPath


def above_zero(number: float) -> str | None:
    return None if number > 0 else "must be above 0"


def inside_project(paths: str | Sequence[str]) -> str | None:
    """Finds fault with a path, or one of several, that could lead out of the project on any platform."""
    for path in [paths] if isinstance(paths, str) else paths:
        strictest = PureWindowsPath(path)  # it knows both kinds of slash, and drives
        if strictest.anchor or ".." in strictest.parts or "\0" in path:
            return f"'{path}' must be a relative path inside the project, without '..'"
    return None
