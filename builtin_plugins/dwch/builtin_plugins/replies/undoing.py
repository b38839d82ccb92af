"""Finding the last apply, and putting its files back."""

from __future__ import annotations

from dwch.builtin_plugins.replies.history import BY_A_MODEL, History
from dwch.hookspecs import Checkpoints, DwchError, Entry, Harness, Outcome, Refusal, RefusedError, Workflow, digest

_KINDS = ("reply", "turn", "change", "undo", "commit")


def undo(harness: Harness) -> Outcome:
    checkpoints, history = harness.get(Checkpoints), History(harness)
    changes = _last_apply(harness, history)
    files = [file for change in changes for file in change.data["files"]]
    before = {file["path"]: file["before"] for file in reversed(files)}
    after = {file["path"]: file["after"] for file in files}
    if edited := [path for path in after if history.present(path) not in (before[path], after[path])]:
        reason = "was edited after the apply, and undoing that would lose the edit"
        hint = "take your edit out first, or go back regardless with `dwch checkpoint restore`"
        raise RefusedError(*(Refusal(reason, path=path) for path in edited), hint=hint)

    checkpoint = changes[0].data["checkpoint"]
    states = checkpoints.read(checkpoint, list(before)) if checkpoint else {}
    if not checkpoint or before != {path: digest(states[path].content) if path in states else None for path in before}:
        raise DwchError("no checkpoint holds the files as they were before that apply", hint="dwch checkpoint list")
    restored = checkpoints.restore(checkpoint, list(before), ask=False)
    harness.journal.add("undo", changes=[change.data["id"] for change in changes])
    lines = [f"{'restored' if file.after else 'removed'} {file.path}" for file in restored.files]
    data = {"changed": [file.path for file in restored.files]}
    return Outcome("\n".join(lines), data=data, next='tell the chat with `dwch say "WHY"`, or dwch undo again')


def _last_apply(harness: Harness, history: History) -> list[Entry]:
    """The changes of the latest turn that still stands: its files, and what its scripts did."""
    workflow = harness.find(Workflow)
    phase = workflow.phase() if workflow else None
    entries = harness.journal.entries(*_KINDS, since=phase.opened_at if phase else "")
    standing = {entry.data["id"] for entry in history.standing(entries) if entry.data["origin"] in BY_A_MODEL}
    applies: list[list[Entry]] = []
    turns: dict[str, list[Entry]] = {}
    committed = False
    for entry in entries:
        if entry.kind == "reply":
            turns[entry.chat] = []
        elif entry.kind == "turn":
            turns.pop(entry.chat, None)
        elif entry.kind == "commit":
            committed |= any(changes[0].task == entry.task for changes in applies)
            applies = [changes for changes in applies if changes[0].task != entry.task]
        elif entry.kind == "change" and entry.data["id"] in standing:
            # Only a script's changes follow others in one turn: two replies may be under way at once.
            changes = turns.get(entry.chat, [])
            if not changes or entry.data["reply"]:
                applies.append(changes := [])
                turns.update({entry.chat: changes} if entry.chat in turns else {})
            changes.append(entry)
    for changes in reversed(applies):
        if not all(map(history.is_reverted, changes)):
            return changes
    if committed:
        raise DwchError("there is nothing to undo: the last apply is committed", hint="dwch rollback")
    raise DwchError("there is nothing to undo", hint="dwch status")
