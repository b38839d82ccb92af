"""The digest by which the journal names a version of a file."""

from dwch.hookspecs import FileState, digest


def digest_of(state: FileState | None) -> str | None:
    """None stands for no file."""
    return digest(state.content) if state else None
