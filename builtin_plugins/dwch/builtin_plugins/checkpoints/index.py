"""The checkpoints that exist, as a view of the journal.

`ledger.json` holds that view and says how far the journal has been read, so that a long history costs nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from dwch._support.clock import timestamp
from dwch.builtin_plugins.checkpoints.events import CheckpointsDropped
from dwch.hookspecs import DwchError, Harness, Vault, did_you_mean, dump_stored, parse_stored, printable
from dwch.hookspecs.events import CheckpointTaken

FORMAT = 1
_LARGEST = 2**28
_MARKUP = re.compile(r"[\\`*<\[\]|]")  # a model may have written a label or a note
_HEADING = "# Checkpoints\n\nOldest first. dwch rewrites this file from its journal.\n\n"


class Checkpoint(msgspec.Struct, frozen=True, kw_only=True):
    """A state of the files, and a place in a conversation. To rename a field, give its stored key as `name`."""

    id: str
    at: str
    chat: str
    task: str
    label: str
    note: str
    automatic: bool
    turn: int
    head: str
    root: str
    """An executor's worktree, or "" for the project."""
    backend: str
    tree: str = msgspec.field(name="workspace")
    """The snapshot of all files that git did not ignore, if one was taken."""
    coverage: str = msgspec.field(name="outside")
    """The name of that snapshot's `Coverage`."""
    paths: tuple[str, ...]
    """Paths whose state, absence included, is in the snapshot `overlay`, whatever `tree` says."""
    overlay: str
    holds_sensitive: bool = msgspec.field(name="thorough")
    """`paths` has every sensitive file that git ignored; the `.env` files only if it is automatic."""
    retired: bool = False
    """It was dropped, but the open phase still reads the earlier content of files from it."""

    @classmethod
    def of(cls, event: CheckpointTaken) -> Checkpoint:
        return msgspec.convert(event.data() | {"at": event.at, "chat": event.chat, "task": event.task}, cls)

    @property
    def listed(self) -> bool:
        return not self.root and not self.retired

    @property
    def facts(self) -> dict[str, Any]:
        """What `--json` shows of it."""
        names = ("id", "label", "note", "at", "automatic", "chat", "turn", "task", "head")
        return {name: getattr(self, name) for name in names} | {"whole": bool(self.tree)}


class CheckpointIndex:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._file = harness.store / "checkpoints" / "ledger.json"
        self._vault = harness.get(Vault)
        self._read_until = ""

    def all(self) -> list[Checkpoint]:
        """Oldest first."""
        return self._update()

    def listed(self) -> list[Checkpoint]:
        return [checkpoint for checkpoint in self.all() if checkpoint.listed]

    def find(self, name: str) -> Checkpoint:
        """The checkpoint with that id, else the newest with that label."""
        name, known = name.strip(), self.all()
        by_id = {each.id: each for each in known}
        by_label = {each.label: each for each in known if each.listed}
        if found := by_id.get(name) or by_label.get(name):
            return found
        message = f"there is no checkpoint '{name}'{did_you_mean(name, by_label)}"
        raise DwchError(message, hint="dwch checkpoint list")

    def record(self, event: CheckpointTaken | CheckpointsDropped) -> list[Checkpoint]:
        """It returns the checkpoints that exist afterwards."""
        with self._harness.lock():
            return self._update(self._harness.journal.record(event))

    def _update(self, *own: CheckpointTaken | CheckpointsDropped) -> list[Checkpoint]:
        """The caller's own event is passed in, as `since` would miss it if the clock had been set back."""
        harness = self._harness
        with harness.lock():
            seen, known = self._load()
            news = []
            # Once is enough: only a killed process leaves the file out of date. A host's shell could forge events.
            if not seen or not (self._read_until or self._vault.active):
                events = harness.journal.read(CheckpointTaken, CheckpointsDropped, since=seen)
                news = [event for event in events if event.at > seen]
                now = timestamp()
                self._read_until = max([now, *(event.at for event in news)])
            present = _after(known, [*news, *own])
            view = harness.store / "checkpoints.md"
            if present != known or not seen or not view.exists():
                stored = {"seen": max(seen, self._read_until), "checkpoints": msgspec.to_builtins(present)}
                harness.save(view, _markdown(present).encode(), synced=False)  # dwch never reads it
                self._vault.save(self._file, dump_stored(stored, FORMAT))
        return present

    def _load(self) -> tuple[str, list[Checkpoint]]:
        try:
            stored = parse_stored(self._vault.load(self._file, limit=_LARGEST) or b"", self._file, FORMAT) or {}
            return stored["seen"], msgspec.convert(stored["checkpoints"], list[Checkpoint])
        except (KeyError, msgspec.ValidationError):
            return "", []


def _after(known: list[Checkpoint], events: Iterable[object]) -> list[Checkpoint]:
    present = {checkpoint.id: checkpoint for checkpoint in known}
    for event in events:
        if isinstance(event, CheckpointTaken):
            present.setdefault(event.id, Checkpoint.of(event))
        elif isinstance(event, CheckpointsDropped):
            for name in present.keys() & event.ids:
                if name in event.retired:
                    present[name] = _retired(present[name])
                else:
                    del present[name]
    return list(present.values())


def _retired(checkpoint: Checkpoint) -> Checkpoint:
    if checkpoint.holds_sensitive:  # taken before a program ran, which may have changed any file
        return replace(checkpoint, retired=True)
    return replace(checkpoint, retired=True, tree="", coverage="")


def _markdown(checkpoints: Iterable[Checkpoint]) -> str:
    lines = []
    for each in checkpoints:
        if each.listed:
            cells = [each.label, f"id={each.id}", f"chat={each.chat}", f"turn={each.turn}", f"head={each.head[:12]}"]
            row = " | ".join(_MARKUP.sub(r"\\\g<0>", cell) for cell in (*cells, each.note) if cell)
            lines.append(f"- [{each.at[:19]}Z] {printable(row)}\n")
    return _HEADING + "".join(lines)
