"""Dropping checkpoints, by age or on request, without taking from the open phase what it needs."""

from collections.abc import Sequence

from dwch.builtin_plugins.checkpoints.events import CheckpointsDropped
from dwch.builtin_plugins.checkpoints.ignored.store import IgnoredData
from dwch.builtin_plugins.checkpoints.index import Checkpoint, CheckpointIndex
from dwch.builtin_plugins.checkpoints.settings import KEEP_AUTOMATIC
from dwch.builtin_plugins.checkpoints.snapshots.store import SnapshotStore
from dwch.hookspecs import Harness, Workflow
from dwch.hookspecs.events import Changed, ChangedByChecks


def surplus(checkpoints: Sequence[Checkpoint], keep: int, *, automatic: bool) -> list[Checkpoint]:
    """All but the newest of the automatic checkpoints, or of the named ones."""
    alike = [each for each in checkpoints if each.automatic == automatic and not each.retired]
    return alike[: max(len(alike) - keep, 0)]


def expire(harness: Harness, index: CheckpointIndex) -> None:
    keep = harness.setting(KEEP_AUTOMATIC)
    with harness.lock():
        old = surplus(index.all(), keep, automatic=True)
        if len(old) > keep // 4:  # in batches, as freeing space costs far more than a checkpoint
            drop(harness, old, "expired")


def drop(harness: Harness, checkpoints: Sequence[Checkpoint], reason: str) -> None:
    index = CheckpointIndex(harness)
    with harness.lock():
        left, needed = index.all(), still_needed(harness)
        obsolete = [each for each in left if each.retired and each.id not in needed]
        if ids := tuple(each.id for each in (*checkpoints, *obsolete)):
            retired = tuple(name for name in ids if name in needed)
            left = index.record(CheckpointsDropped(ids, retired, reason))
        IgnoredData(harness).sweep(left)
        SnapshotStore(harness).sweep(left)


def still_needed(harness: Harness) -> set[str]:
    """The checkpoints that hold what the open phase's changes replaced: `diff`, `undo` and the checks read it."""
    workflow = harness.find(Workflow)
    phase = workflow.phase() if workflow else None
    if not phase or not phase.open:
        return set()
    changes: list[Changed | ChangedByChecks] = harness.journal.read(Changed, ChangedByChecks, since=phase.opened_at)
    return {change.checkpoint for change in changes}
