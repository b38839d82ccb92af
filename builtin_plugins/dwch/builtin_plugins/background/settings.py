"""Which files are background."""

from __future__ import annotations

from dwch.hookspecs import Setting, inside_project

ESSENTIAL = Setting(
    "context.essential",
    list[str],
    ["AGENTS.md", "STATE.md"],
    "Files that every bootstrap shows, if they exist.",
    validate=inside_project,
)
ARCHITECTURE = Setting(
    "context.architecture",
    list[str],
    ["docs/architecture.md"],
    "Design documents, shown after the essential files.",
    validate=inside_project,
)
REFERENCES = Setting(
    "context.references",
    list[str],
    [],
    "Files that a bootstrap names, for the model to ask for.",
    validate=inside_project,
)
NOTES = Setting(
    "context.notes",
    str,
    ".harness/notes.md",
    'The project\'s notes for the model; "" for none.',
    validate=inside_project,
)
