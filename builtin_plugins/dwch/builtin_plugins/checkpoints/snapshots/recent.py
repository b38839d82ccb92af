"""Building on the snapshot from before a change, which spares a second look at every file: 50 ms on Django."""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from dwch.builtin_plugins.checkpoints.index import Checkpoint
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.coverage import Coverage
from dwch.builtin_plugins.checkpoints.snapshots.listing import Listing, files_among
from dwch.builtin_plugins.checkpoints.snapshots.store import SnapshotStore
from dwch.hookspecs import Git, Harness, events

_FRESH_SECONDS = 1
_MOST_FILES = 30


class Recent(NamedTuple):
    point: Checkpoint
    paths: list[str]
    """Those that a new checkpoint must hold on top of that one's tree."""


def before_last_changes(history: Sequence[events.Event], known: Sequence[Checkpoint]) -> Recent | None:
    """There is one if the history ends with changes, and a snapshot of the whole tree came before them."""
    whole = {each.id: each for each in known if each.tree}
    paths: list[str] = []
    for event in reversed(history):
        if not isinstance(event, events.Changed):
            break
        paths += (file.path for file in event.files)
        if point := whole.get(event.checkpoint):
            return Recent(point, paths)
    return None


def for_checks(harness: Harness, known: Sequence[Checkpoint], found: Listing, unsaved: Sequence[str]) -> Recent | None:
    """A loop runs the checks a moment after a change. `unsaved` are the files whose content git may not have.

    Those are all stored afresh, so the older tree only stands for files that git could give back too.
    """
    if not harness.looping or len(unsaved) > _MOST_FILES:
        return None
    history: list[events.Event] = harness.journal.read(events.Changed, chat=harness.chat)
    if not (recent := before_last_changes(history, known)) or not _is_current(harness, recent.point, known):
        return None
    paths = [*recent.paths, *unsaved]
    size = sum(file.st_size for file in files_among(harness.root, paths).values())
    coverage = Coverage(frozenset(found.ignored | found.unlisted), frozenset(found.repositories))
    if size > min(large_data.MIB, large_data.limit(harness)):
        return None
    return Recent(recent.point, paths) if SnapshotStore(harness).holds_coverage(recent.point, coverage) else None


def _is_current(harness: Harness, point: Checkpoint, known: Sequence[Checkpoint]) -> bool:
    age = time.time() - datetime.fromisoformat(point.at).timestamp()
    program_ran = any(each.holds_sensitive for each in known[known.index(point) :])
    return 0 <= age < _FRESH_SECONDS and not program_ran and point.head == harness.get(Git).head()
