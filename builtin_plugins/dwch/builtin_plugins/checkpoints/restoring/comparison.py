"""Reading a checkpoint, and finding what has changed since. All of it needs the lock."""

import stat
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property

from msgspec import Struct

from dwch._support.ignored_files import files_under
from dwch.builtin_plugins.checkpoints.ignored.choice import is_often_rewritten
from dwch.builtin_plugins.checkpoints.ignored.spares import Spares
from dwch.builtin_plugins.checkpoints.ignored.store import IgnoredData
from dwch.builtin_plugins.checkpoints.index import Checkpoint
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.coverage import Coverage
from dwch.builtin_plugins.checkpoints.snapshots.listing import (
    Listing,
    files_among,
    hidden_by_new_rules,
    list_files,
    within,
)
from dwch.builtin_plugins.checkpoints.snapshots.sensitive import is_sensitive, sensitive
from dwch.builtin_plugins.checkpoints.snapshots.store import SnapshotStore, with_one_retry
from dwch.hookspecs import FileChange, FileState, Harness, Refusal, name_some

_WINDOWS_MODE = stat.S_IFLNK | stat.S_IWRITE
_TOO_LARGE = "is too large for checkpoints"


class Differences(Struct, frozen=True):
    files: list[FileChange]
    out_of_reach: list[Refusal]
    """Files that differ, or may, and that a restore must leave as they are."""


class Comparison:
    """Each `FileChange` has the file then, and now. A path that the checkpoint knows nothing of is in none."""

    def __init__(self, harness: Harness, point: Checkpoint) -> None:
        self._harness = harness
        self._point = point
        self._store = SnapshotStore(harness)

    def read(self, paths: Collection[str]) -> dict[str, FileState]:
        point = self._point
        overlaid = set(point.paths).intersection(paths)
        rest = set(paths) - overlaid
        states = self.spares.read(rest) if rest else {}
        for snapshot, wanted in ((point.overlay, overlaid), (point.tree, rest - states.keys())):
            if snapshot and wanted:
                states.update(self._store.open(point.backend).restore(snapshot, sorted(wanted)))
        return states

    def of(self, paths: Iterable[str]) -> list[FileChange]:
        held = {*self._point.paths, *self.spares.manifest.copied}
        return self._differing({path for path in paths if path in held or self._covers(path)})

    def to_report(self, *, only_ignored: bool, goes_on: bool) -> list[FileChange]:
        """With the files that new ignore rules hide, which a restore never removes."""
        spared = self.spares.after_program(self._point.id, goes_on=goes_on)
        if lost := [path for path in self._large_and_changed() if path not in self.spares.manifest.linked]:
            self._harness.ui.warn(f"no checkpoint holds these large files, which have changed: {name_some(lost)}")
        paths = set(self._point.paths) if only_ignored else self._candidates[0].union(self._newly_ignored())
        return [file for file in self._differing(paths.union(spared)) if not self._is_routine_rewrite(file)]

    def to_restore(self, later: Iterable[Checkpoint]) -> Differences:
        """With the ignored or large files that dwch has written since: later checkpoints hold what it replaced."""
        (candidates, reasons), data = self._candidates, self.spares.changes()
        candidates = candidates.union(data.restorable)
        reasons = reasons | dict.fromkeys([*data.too_large, *data.grown, *data.lost], _TOO_LARGE)
        files, settled = self._differing(candidates), set(candidates)
        before_changes = [each for each in later if not each.holds_sensitive] if self._point.tree else []
        uncompared = self._now.ignored.union(reasons) if before_changes else set()
        for point in before_changes:
            paths = {path for path in point.paths if not self._covers(path) or within(path, uncompared)}
            files += Comparison(self._harness, point).of(paths - settled)
            settled |= paths
        reasons = reasons | dict.fromkeys(self._large_and_changed(), _TOO_LARGE)
        left = [Refusal(reason, path=path) for path, reason in sorted(reasons.items()) if path not in settled]
        return Differences(sorted(files, key=lambda file: file.path), left)

    def _differing(self, paths: Collection[str]) -> list[FileChange]:
        then = self.read(paths)
        files = (FileChange(path, then.get(path), self._harness.read(path)) for path in sorted(paths))
        return [file for file in files if not _same(file.before, file.after)]

    @cached_property
    def _candidates(self) -> tuple[set[str], dict[str, str]]:
        """The paths to compare, and the reason for each place that cannot be compared."""
        point = self._point
        if not point.tree:
            return set(point.paths), {}
        differing, now = with_one_retry(self._compare_snapshots)
        candidates = {path for path in differing if self._covers(path)}
        reasons = self._out_of_reach(candidates, now)
        candidates = {path for path in candidates if not within(path, reasons)}.union(point.paths)
        if point.holds_sensitive:
            places = [*self._now.ignored, *(path for path in differing if within(path, self._then.outside))]
            files = files_under(self._harness.root, places, self._now.repositories)
            candidates.update(sensitive(files, env_files=point.automatic))
        return candidates, reasons

    def _compare_snapshots(self) -> tuple[Sequence[str], Coverage]:
        backend, unlimited = self._point.backend, self._then.unlimited
        snapshot, now = self._store.save_tree(backend, self._now, unlimited=unlimited, asked_for=False)
        return self._store.open(backend).diff(self._point.tree, snapshot), now

    def _out_of_reach(self, differing: set[str], now: Coverage) -> dict[str, str]:
        """A restore removes or replaces only what the checkpoint that it takes first can hold."""
        unreadable = now.outside.difference(now.large, self._now.ignored)
        reasons = {place: "cannot be read" for place in unreadable if self._covers(place)}
        arrived = (place for place in now.repositories - self._then.repositories if self._covers(place))
        reasons |= dict.fromkeys(arrived, "has become a repository since then")
        limit = large_data.limit(self._harness)
        for path, file in files_among(self._harness.root, now.large).items():
            was_held = path in differing  # as the present snapshot lacks it
            if self._covers(path) and not (was_held and file.st_size <= limit):
                reasons[path] = _TOO_LARGE
        return reasons

    def _large_and_changed(self) -> list[str]:
        return large_data.changed(self._harness.root, self._then.large) if self._point.tree else []

    def _is_routine_rewrite(self, file: FileChange) -> bool:
        if not (file.after and self._point.tree and self._point.holds_sensitive) or is_sensitive(file.path):
            return False
        return within(file.path, self._then.outside) and is_often_rewritten(file.path)

    def _newly_ignored(self) -> Iterator[str]:
        @cache
        def earlier(rules: str) -> bytes | None:
            return self.read([rules]).get(rules, FileState(b"")).content if self._covers(rules) else None

        nested = self._now.repositories  # git refuses to explain a path in one
        fresh = [place for place in self._now.ignored if self._covers(place) and not within(place, nested)]
        return filter(self._covers, hidden_by_new_rules(self._harness, fresh, earlier))

    def _covers(self, path: str) -> bool:
        """Whether the snapshot of the working tree would hold a file at that path, had there been one."""
        return bool(self._point.tree) and not within(path, self._then.outside)

    @cached_property
    def _then(self) -> Coverage:
        return self._store.read_coverage(self._point.coverage)

    @cached_property
    def spares(self) -> Spares:
        """An `auto-turn` checkpoint can share the coverage of the one before a script."""
        name = self._then.ignored if self._point.tree and self._point.holds_sensitive else ""
        return Spares(self._harness, IgnoredData(self._harness).manifest(name))

    @cached_property
    def _now(self) -> Listing:
        return list_files(self._harness)


def _same(one: FileState | None, other: FileState | None) -> bool:
    if one and other and one.symlink and other.symlink:  # a symlink's permissions mean nothing
        return one.content == other.content
    if one and other and sys.platform == "win32":  # it has one permission, and WSL may have stored more
        return (one.content, one.mode & _WINDOWS_MODE) == (other.content, other.mode & _WINDOWS_MODE)
    return one == other
