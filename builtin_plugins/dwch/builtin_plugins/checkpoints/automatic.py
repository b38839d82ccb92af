"""Turning events into `auto-start`, `auto-turn` and `auto-error` checkpoints."""

from collections.abc import Sequence

from dwch.builtin_plugins.checkpoints.index import Checkpoint
from dwch.builtin_plugins.checkpoints.retention import expire
from dwch.builtin_plugins.checkpoints.service import CheckpointService, SavedTree
from dwch.builtin_plugins.checkpoints.snapshots.recent import before_last_changes
from dwch.hookspecs import Checkpoints, Harness, events, name_some
from dwch.hookspecs.constants import ROOT_ROLE

_NOTE_LENGTH = 120
# Around these a program may write files that no `Changed` event names.
_AROUND_PROGRAMS = (events.Verified, events.Committed, events.CheckpointTaken)


def take_after(harness: Harness, event: events.Event) -> None:
    service = harness.find(Checkpoints)
    if not isinstance(service, CheckpointService) or harness.in_worktree:
        return
    with harness.lock():
        known = service.index.all()
        if not (wanted := _labels_and_notes(event, known)):
            return
        history = harness.journal.read(
            events.ChatOpened, events.ReplyReceived, events.Changed, *_AROUND_PROGRAMS, chat=event.chat
        )
        if any(isinstance(each, events.ChatOpened) and each.role != ROOT_ROLE for each in history):
            return
        turn = sum(isinstance(each, events.ReplyReceived) for each in history)
        taken = {(each.label, each.note) for each in known if (each.chat, each.turn) == (event.chat, turn)}
        if not (wanted := [pair for pair in wanted if pair not in taken]):
            return
        recent = before_last_changes(history, known) if isinstance(event, events.TurnEnded) else None
        tree, paths = (SavedTree.of(recent.point), recent.paths) if recent else (service.save_tree(), [])
        for label, note in wanted:
            service.take(label, tree, paths, note=note)
        expire(harness, service.index)


def _labels_and_notes(event: events.Event, known: Sequence[Checkpoint]) -> list[tuple[str, str]]:
    match event:
        # Only the first snapshot is slow. Taking it now spares the first reply the wait.
        case events.PhaseOpened() if not any(each.tree for each in known):
            return [("auto-start", _brief(event.goal))]
        case events.Verified(ok=False):
            failed = [check.name for check in event.checks if check.required and not check.ok]
            return [("auto-error", _brief(f"failed: {', '.join(failed)}"))]
        case events.TurnEnded():
            turn = ("auto-turn", _brief(f"changed {name_some(event.changed)}" if event.changed else "no file changed"))
            return [turn] if event.ok else [turn, ("auto-error", _brief(event.error))]
    return []


def _brief(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _NOTE_LENGTH else words[: _NOTE_LENGTH - 1] + "…"
