"""Which files are background."""

from __future__ import annotations

from pathlib import PureWindowsPath

from dwch.hookspecs import Setting


def _inside(paths: list[str]) -> str | None:
    for path in paths:
        strictest = PureWindowsPath(path)  # it knows both kinds of slash, and drives
        if strictest.anchor or ".." in strictest.parts or "\0" in path:
            return f"'{path}' must be a relative path inside the project"
    return None


ESSENTIAL = Setting(
    "context.essential",
    list[str],
    ["AGENTS.md", "STATE.md"],
    "Files that every bootstrap shows, if they exist.",
    validate=_inside,
)
ARCHITECTURE = Setting(
    "context.architecture",
    list[str],
    ["docs/architecture.md"],
    "Design documents, shown after the essential files.",
    validate=_inside,
)
REFERENCES = Setting(
    "context.references", list[str], [], "Files that a bootstrap names, for the model to ask for.", validate=_inside
)
NOTES = Setting(
    "context.notes",
    str,
    ".harness/notes.md",
    'The project\'s notes for the model; "" for none.',
    validate=lambda path: _inside([path]),
)
