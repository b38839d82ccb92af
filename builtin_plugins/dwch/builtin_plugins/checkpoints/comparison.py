"""Reading a checkpoint, and finding what has changed since. All of it needs the lock."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property

from dwch.builtin_plugins.checkpoints.ledger import Checkpoint
from dwch.builtin_plugins.checkpoints.survey import Survey, hidden_by_new_rules, sensitive, survey, within
from dwch.builtin_plugins.checkpoints.vault import Vault
from dwch.hookspecs import FileChange, FileState, Harness


class Comparison:
    """Each `FileChange` has the file then, and now. A path that the checkpoint knows nothing of is in none."""

    def __init__(self, harness: Harness, point: Checkpoint) -> None:
        self._harness = harness
        self._point = point
        self._vault = Vault(harness)

    def read(self, paths: Collection[str]) -> dict[str, FileState]:
        point = self._point
        overlaid = set(point.paths).intersection(paths)
        states: dict[str, FileState] = {}
        for snapshot, wanted in ((point.overlay, overlaid), (point.workspace, set(paths) - overlaid)):
            if snapshot and wanted:
                states.update(self._vault.open(point.backend).restore(snapshot, sorted(wanted)))
        return states

    def of(self, paths: Iterable[str]) -> list[FileChange]:
        held = set(self._point.paths)
        return self._differing({path for path in paths if path in held or self._surveyed(path)})

    def to_report(self) -> list[FileChange]:
        """With the files that new ignore rules hide, which a restore never removes."""
        return self._differing(self._suspects | set(self._hidden()))

    def to_restore(self, later: Iterable[Checkpoint]) -> list[FileChange]:
        """With the ignored files that dwch has written since: later checkpoints hold what it replaced."""
        files, settled = self._differing(self._suspects), set(self._suspects)
        for point in (each for each in later if self._point.workspace and not each.thorough):
            paths = {path for path in point.paths if within(path, self._outside) or within(path, self._now.ignored)}
            files += Comparison(self._harness, point).of(paths - settled)
            settled |= paths
        return sorted(files, key=lambda file: file.path)

    def _differing(self, paths: Collection[str]) -> list[FileChange]:
        then = self.read(paths)
        files = (FileChange(path, then.get(path), self._harness.read(path)) for path in sorted(paths))
        return [file for file in files if not _same(file.before, file.after)]

    @cached_property
    def _suspects(self) -> set[str]:
        point = self._point
        if not point.workspace:
            return set(point.paths)
        snapshot, passed_over = self._vault.save_workspace(point.backend, self._now)
        differing = self._vault.open(point.backend).diff(point.workspace, snapshot)
        suspects = {*point.paths, *(path for path in differing if self._surveyed(path))}
        suspects -= {path for path in differing if within(path, passed_over)}
        if point.thorough:
            uncovered = (path for path in differing if within(path, self._outside))
            suspects.update(sensitive(self._harness.root, [*self._now.ignored, *uncovered], env_files=point.automatic))
        return suspects

    def _hidden(self) -> Iterator[str]:
        @cache
        def earlier(rules: str) -> bytes | None:
            return self.read([rules]).get(rules, FileState(b"")).content if self._surveyed(rules) else None

        fresh = [place for place in self._now.ignored if self._surveyed(place)]
        return filter(self._surveyed, hidden_by_new_rules(self._harness, fresh, earlier))

    def _surveyed(self, path: str) -> bool:
        """Whether the workspace snapshot would hold a file at that path, had there been one."""
        return bool(self._point.workspace) and not within(path, self._outside)

    @cached_property
    def _outside(self) -> frozenset[str]:
        return self._vault.read_list(self._point.outside)

    @cached_property
    def _now(self) -> Survey:
        return survey(self._harness)


def _same(one: FileState | None, other: FileState | None) -> bool:
    if one and other and one.symlink and other.symlink:  # a symlink's permissions mean nothing
        return one.content == other.content
    return one == other
