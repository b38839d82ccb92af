"""The `Checkpoints` service: taking checkpoints, and going back to them."""

import os
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dwch._support.ignored_files import files_under
from dwch._support.listings import shared, shared_listings
from dwch._support.paths import spelling
from dwch.builtin_plugins.checkpoints.ignored.choice import Choice, choose
from dwch.builtin_plugins.checkpoints.ignored.spares import Spares
from dwch.builtin_plugins.checkpoints.ignored.store import IgnoredData
from dwch.builtin_plugins.checkpoints.ignored.unsaved import unsaved
from dwch.builtin_plugins.checkpoints.index import Checkpoint, CheckpointIndex
from dwch.builtin_plugins.checkpoints.restoring.comparison import Comparison, Differences
from dwch.builtin_plugins.checkpoints.restoring.restore import put_back
from dwch.builtin_plugins.checkpoints.retention import still_needed
from dwch.builtin_plugins.checkpoints.settings import AUTO_CHECKPOINT, BACKEND
from dwch.builtin_plugins.checkpoints.snapshots import large_data, recent
from dwch.builtin_plugins.checkpoints.snapshots.listing import Listing, files_among, list_files
from dwch.builtin_plugins.checkpoints.snapshots.sensitive import sensitive
from dwch.builtin_plugins.checkpoints.snapshots.store import SnapshotStore, with_one_retry
from dwch.hookspecs import (
    Change,
    Checkpoints,
    DwchError,
    FileState,
    Git,
    Harness,
    Origin,
    Outcome,
    Workflow,
    name_some,
    printable,
)
from dwch.hookspecs.constants import CONFIG_FILE, OWN_FOLDER, STATE_FILE
from dwch.hookspecs.events import CheckpointTaken, ReplyReceived

_REMEMBERED_READS = 8
_OMITTED = "omitted from a checkpoint"
_MADE_BY_INIT = (CONFIG_FILE, STATE_FILE)
# One turn asks for the same files three times, through different harnesses, and each read runs git.
_recent_reads: dict[Hashable, Mapping[str, FileState]] = {}


class SavedTree(Struct, frozen=True):
    """A snapshot of the working tree, and the name of its `Coverage`."""

    snapshot: str = ""
    coverage: str = ""

    @classmethod
    def of(cls, point: Checkpoint) -> "SavedTree":
        return cls(point.tree, point.coverage)


class CheckpointService(Checkpoints):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self.index = CheckpointIndex(harness)
        self.store = SnapshotStore(harness)
        self._compared: dict[str, Spares] = {}

    def create(self, label: str, *, note: str = "", automatic: bool = False, routine: bool = False) -> str:
        return self._create(label, note, automatic=automatic, routine=routine, link=label.startswith("before-"))

    def _create(self, label: str, note: str = "", *, automatic: bool, routine: bool = False, link: bool = False) -> str:
        """`link` is only for a caller that asks `since` after its program, which removes the hard links again."""
        label = label.strip()
        if not label or "\n" in label or printable(label) != label:
            raise DwchError("a checkpoint's label must be one line of plain text, and not empty")
        harness = self._harness
        with harness.lock(), shared_listings():
            modified, found = _modified(harness), self._list()
            choice = self._choose(found, routine=routine) if automatic and not harness.in_worktree else None
            ignored = choice.sensitive if choice else files_under(harness.root, found.ignored, found.repositories)
            paths, data = sensitive(ignored, env_files=automatic), IgnoredData(harness)
            only_copies = [*found.untracked, *(found.tracked if modified is None else modified)]
            base = recent.for_checks(harness, self.index.all(), found, only_copies) if routine else None

            def attempt() -> str:
                if base:
                    tree, on_top = SavedTree.of(base.point), [*paths, *base.paths]
                else:
                    tree = self.save_tree(found, unlimited=automatic and not routine, asked_for=not automatic)
                    self.store.read_back(harness.setting(BACKEND), tree.snapshot, only_copies)
                    on_top = paths
                if choice:
                    may_omit = routine and not base and found.untracked
                    omitted = self.store.read_coverage(tree.coverage).large if may_omit else {}
                    if routine:
                        shared((_OMITTED, harness.root), omitted.keys)  # so `unsaved` need not look at each file again
                    if choice.copied or choice.uncopied or choice.crowded or omitted:
                        tree = self._with_data(tree, data.save(choice, omitted, self.index.all(), link=link))
                return self.take(label, tree, on_top, note=note, automatic=automatic, holds_sensitive=True)

            created = with_one_retry(attempt)
            if data.has_grown:
                data.trim(self.index.all(), still_needed(harness))
            return created

    def unsaved(self, *, routine: bool = False) -> Mapping[str, Sequence[str]]:
        if not self._harness.in_repository:
            return {}
        if self._harness.in_worktree:  # that is a copy, but its programs can reach the project
            return CheckpointService(self._harness.derive(root=self._harness.project)).unsaved(routine=routine)
        with shared_listings():
            found = self._list()
            omitted = self._omitted(found) if routine else ()
            return unsaved(self._harness, found, self._choose(found, routine=routine), omitted)

    def _omitted(self, found: Listing) -> Collection[str]:
        root, limit = self._harness.root, large_data.limit(self._harness)
        return shared((_OMITTED, root), lambda: large_data.excess(files_among(root, found.untracked), limit).keys())

    def _list(self) -> Listing:
        return shared((Listing, self._harness.root), lambda: list_files(self._harness))

    def _choose(self, found: Listing, *, routine: bool) -> Choice:
        harness = self._harness
        return shared((Choice, harness.root, routine), lambda: choose(harness, found, for_script=not routine))

    def _with_data(self, tree: SavedTree, manifest: str) -> SavedTree:
        coverage = replace(self.store.read_coverage(tree.coverage), ignored=manifest)
        return SavedTree(tree.snapshot, self.store.save_coverage(coverage))

    def create_and_report(self, label: str, note: str = "") -> Outcome:
        point = self.index.find(self.create(label, note=note))
        text = f"created the checkpoint '{point.label}' ({point.id})"
        return Outcome(text, data=point.facts, next=f"to come back: dwch checkpoint restore {point.id}")

    def prepare(self) -> None:
        if self._harness.setting(AUTO_CHECKPOINT) and not self._harness.in_worktree:
            with self._harness.lock():
                self.save_tree()

    def before_program(self, label: str) -> None:
        if self._harness.setting(AUTO_CHECKPOINT):
            self._create(label, automatic=True)

    def before(self, change: Change, *, whole: bool = True) -> str:
        harness = self._harness
        paths = [file.path for file in change.files]
        replaced = {file.path: file.before for file in change.files if file.before}
        label = "-".join(["before", *(change.label or change.origin).split()[:1]])
        whole = whole and not harness.in_worktree and harness.setting(AUTO_CHECKPOINT)

        def attempt() -> str:
            tree = self.save_tree() if whole else SavedTree()
            return self.take(label, tree, paths, note=name_some(paths), in_reply=bool(change.reply), replaced=replaced)

        with harness.lock():
            return with_one_retry(attempt)

    def read(self, checkpoint: str, paths: Sequence[str]) -> Mapping[str, FileState]:
        point = self.index.find(checkpoint)
        key = (self._harness.store, point.id, tuple(paths))
        if (states := _recent_reads.get(key)) is None:
            with self._harness.lock():
                states = Comparison(self._harness, self.index.find(point.id)).read(paths)
            if len(_recent_reads) >= _REMEMBERED_READS:
                _recent_reads.clear()
            _recent_reads[key] = states
        return dict(states)

    def ignored_data(self, checkpoint: str) -> Sequence[str]:
        with self._harness.lock():
            points = (each for each in self.index.all() if each.id == checkpoint)  # it may have been pruned
            return [path for point in points for path in Comparison(self._harness, point).spares.manifest.copied]

    def since(self, checkpoint: str, *, only_ignored: bool = False, goes_on: bool = False) -> Change:
        with self._harness.lock():
            comparison = Comparison(self._harness, self.index.find(checkpoint))
            files = comparison.to_report(only_ignored=only_ignored, goes_on=goes_on)
            self._compared = {checkpoint: comparison.spares}
        return Change(tuple(files), Origin.REPLY)

    def destroyed(self, checkpoint: str) -> Sequence[str]:
        if spares := self._compared.get(checkpoint):  # it follows each `since`, and so must read nothing again
            return spares.destroyed()
        with self._harness.lock():
            points = (each for each in self.index.all() if each.id == checkpoint)  # it may have been pruned
            return [path for point in points for path in Comparison(self._harness, point).spares.destroyed()]

    def restore(self, checkpoint: str, paths: Sequence[str] | None = None, *, ask: bool = True) -> Change:
        with self._harness.lock():
            point = self.index.find(checkpoint)
            if paths is None:
                differences = self.differences(point)
            else:
                differences = Differences(Comparison(self._harness, point).of(paths), [])
        return put_back(self._harness, point, differences, ask=ask).change

    def restore_and_report(self, checkpoint: str, places: Sequence[str] = ()) -> Outcome:
        point = self.index.find(checkpoint)
        found, starts = self.differences(point), tuple(f"{place}/" if place else "" for place in places or [""])
        files = [file for file in found.files if f"{file.path}/".startswith(starts)]
        left_out = [refusal for refusal in found.out_of_reach if f"{refusal.path}/".startswith(starts)]
        differing = [*(file.path for file in files), *(refusal.path for refusal in left_out)]
        for place in (place for place in places if not (self._harness.root / place).exists()):
            if not any(f"{path}/".startswith(f"{place}/") for path in differing):
                raise DwchError(f"neither the project nor that checkpoint has {place}")
        return put_back(self._harness, point, Differences(files, left_out), ask=True).outcome()

    def differences(self, point: Checkpoint, *, position: bool = False) -> Differences:
        """What a restore would take back, with or without the task position."""
        with self._harness.lock():
            later = [each for each in self.index.all() if each.at > point.at and each.root == point.root]
            found = Comparison(self._harness, point).to_restore(later)
        files = found.files
        if any(file.path in _MADE_BY_INIT and not file.before for file in files):  # going back must not undo `init`
            return replace(found, files=[file for file in files if not file.path.startswith(f"{OWN_FOLDER}/")])
        lost = any(file.path == STATE_FILE and not file.after for file in files)  # as after `git clean`
        state = () if position or lost else state_files(self._harness)
        return replace(found, files=[file for file in files if file.path not in state])

    @shared_listings()
    def save_tree(self, found: Listing | None = None, *, unlimited: bool = False, asked_for: bool = False) -> SavedTree:
        """Call it, and `take`, with the lock held, so that no sweep can come between them."""
        backend, found = self._harness.setting(BACKEND), found or list_files(self._harness)
        snapshot, coverage = self.store.save_tree(backend, found, unlimited=unlimited, asked_for=asked_for)
        return SavedTree(snapshot, self.store.save_coverage(coverage))

    def take(
        self,
        label: str,
        tree: SavedTree,
        paths: Iterable[str] = (),
        *,
        note: str = "",
        automatic: bool = True,
        holds_sensitive: bool = False,
        in_reply: bool = False,
        replaced: Mapping[str, FileState] | None = None,
    ) -> str:
        """Store those paths on top of `tree`, record the checkpoint, and return its id.

        `in_reply` says that the chat's last reply has not been acted on yet, and so does not count.
        `replaced` is content that is about to go, and that the checkpoint must prove to hold.
        """
        harness = self._harness
        backend = harness.setting(BACKEND)
        held = sorted({*paths, *state_files(harness)})
        as_spelled = [path for path in held if spelling(harness.root, path) == path]
        overlay = self.store.save(backend, as_spelled) if held else ""
        if replaced:
            self.store.require(backend, overlay, replaced)
        elif holds_sensitive:
            self.store.read_back(backend, overlay, held)
        replies = harness.journal.read(ReplyReceived, chat=harness.chat)
        event = CheckpointTaken(
            id=f"cp-{os.urandom(4).hex()}",
            label=label,
            note=" ".join(note.split()),
            automatic=automatic,
            turn=max(len(replies) - in_reply, 0),
            head=harness.get(Git).head(),
            root=str(harness.root) if harness.in_worktree else "",
            backend=backend,
            workspace=tree.snapshot,
            outside=tree.coverage,
            paths=tuple(held),
            overlay=overlay,
            thorough=holds_sensitive,
        )
        self.index.record(event)
        return event.id


def _modified(harness: Harness) -> list[str] | None:
    """The tracked files whose present content git may not have, or None if git cannot tell."""
    try:
        return [path for path, status in harness.get(Git).dirty().items() if status[1] not in " ?"]
    except DwchError:  # as when a filter fails
        return None


def state_files(harness: Harness) -> tuple[str, ...]:
    workflow = harness.find(Workflow)
    return workflow.state_files if workflow else ()
