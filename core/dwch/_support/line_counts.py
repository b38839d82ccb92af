"""How many lines a change adds and removes."""

from dwch.hookspecs import Change, FileChange, Origin


def line_counts(file: FileChange) -> str:
    """Such as `+3 -1`."""
    hunks = Change((file,), Origin.REPLY).diff().partition("\n@@")[2]
    added, removed = hunks.count("\n+"), hunks.count("\n-")
    return f"+{added} -{removed}"
