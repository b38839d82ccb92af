"""The changes that the journal holds for this working root."""

from collections.abc import Sequence
from functools import cached_property

from dwch._support.digests import digest_of
from dwch.builtin_plugins.replies.events import Redone
from dwch.hookspecs import Harness, Origin, Workflow
from dwch.hookspecs.events import Changed, Event, Undone

BY_A_MODEL = (Origin.REPLY, Origin.EXECUTOR)


class ChangeHistory:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @cached_property
    def recent(self) -> list[Changed]:
        """The changes of the latest phase that were not undone."""
        harness = self._harness
        workflow = harness.find(Workflow) if not harness.in_worktree else None
        if workflow and (phase := workflow.phase()):
            return self.not_undone(harness.journal.read(Changed, Undone, Redone, since=phase.opened_at))
        return self.not_undone(harness.journal.read(Changed, Undone, Redone, chat=harness.chat))

    @cached_property
    def all(self) -> list[Changed]:
        """The same for all time. It reads the whole journal, so ask only when a refusal depends on it."""
        return self.not_undone(self._harness.journal.read(Changed, Undone, Redone))

    def not_undone(self, events: Sequence[Event]) -> list[Changed]:
        root = str(self._harness.root) if self._harness.in_worktree else ""
        undone = undone_ids(events)
        return [each for each in events if isinstance(each, Changed) and each.root == root and each.id not in undone]


def undone_ids(events: Sequence[Event]) -> set[str]:
    undone: set[str] = set()
    for event in events:
        if isinstance(event, Undone):
            undone.update(event.changes)
        elif isinstance(event, Redone):
            undone.difference_update(event.changes)
    return undone


def present_digest(harness: Harness, path: str) -> str | None:
    return digest_of(harness.read(path))
