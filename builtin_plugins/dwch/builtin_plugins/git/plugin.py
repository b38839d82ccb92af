"""The hooks of the `Git` service."""

import sys

from dwch.hookspecs import Entry, Git, Harness, Preparation, Service, hookimpl


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Git, "dwch.builtin_plugins.git.service:Repository")]


@hookimpl
def dwch_preparations(harness: Harness) -> list[Preparation]:
    """A commit leaves a new index, which takes time to read."""
    return [Preparation("git-index", "goal", lambda: harness.get(Git).fingerprint(), order=10)]


@hookimpl
def dwch_observe(harness: Harness, entry: Entry) -> None:
    if sys.platform == "win32":
        from dwch.builtin_plugins.git.letter_case import follow_renames
        from dwch.hookspecs.events import Changed

        if entry.kind == Changed.kind:
            follow_renames(harness, Changed.of(entry))
