"""Putting back a file that was altered, and telling of it."""

import os
from pathlib import Path

import msgspec

from dwch._support.removal import delete
from dwch.builtin_plugins.hosts.vault.shelf import ALTERED, Shelf
from dwch.hookspecs import Harness

_UNTOLD = "untold"


class _Untold(msgspec.Struct):
    notes: list[str]


def put(harness: Harness, path: Path, content: bytes | None) -> None:
    """Write or remove a file, whatever stands in its place."""
    if content is None or path.is_dir():
        delete(path)
    if content is not None:
        harness.save(path, content)


def report(harness: Harness, path: Path, altered: bytes | None) -> None:
    """The other version is kept, as it may have been the person's own edit. Call it with the lock held."""
    from dwch.hookspecs.events import Refused

    shelf = Shelf(harness)
    note = f"{path} was altered outside dwch while an agent or a check had access to it, and was put back"
    if altered is not None:
        kept = shelf.folder / ALTERED / f"{os.urandom(4).hex()}-{path.name}"
        harness.save(kept, altered)
        note += f"; the altered version is {kept}"
    harness.ui.warn(note)
    if not harness.ui.interactive:  # it may be a shell that has run dwch, and the model must be told too
        keep_reports(harness, [note])
    harness.journal.record(Refused("vault", (note,)))


def keep_reports(harness: Harness, notes: list[str]) -> None:
    """For the next answer that can show them. Call it with the lock held."""
    if notes:
        Shelf(harness).write(_UNTOLD, _Untold([*take_reports(harness), *notes]))


def take_reports(harness: Harness) -> list[str]:
    """Those that nobody has seen yet. Call it with the lock held."""
    shelf = Shelf(harness)
    untold = shelf.read(_UNTOLD, _Untold)
    shelf.remove(_UNTOLD)
    return untold.notes if untold else []
