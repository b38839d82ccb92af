"""The `Checkpoints` service: taking checkpoints, and comparing the files with them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from dwch.builtin_plugins.checkpoints.ledger import Checkpoint, Ledger
from dwch.builtin_plugins.checkpoints.restoring import Restored, put_back
from dwch.builtin_plugins.checkpoints.settings import AUTO_CHECKPOINT, BACKEND
from dwch.builtin_plugins.checkpoints.survey import Survey, hidden_by_new_rules, sensitive, survey, within
from dwch.builtin_plugins.checkpoints.vault import Vault
from dwch.hookspecs import (
    Change,
    Checkpoints,
    DwchError,
    FileChange,
    FileState,
    Git,
    Harness,
    Origin,
    Workflow,
    printable,
)


@dataclass(frozen=True)
class Base:
    """A snapshot of the workspace, and the name of the list of what it passed over."""

    workspace: str = ""
    outside: str = ""


class Keeper(Checkpoints):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self.ledger = Ledger(harness)
        self.vault = Vault(harness)

    def create(self, label: str, *, note: str = "", automatic: bool = False) -> str:
        label = label.strip()
        if not label or "\n" in label or printable(label) != label:
            raise DwchError("a checkpoint's label must be one line of plain text, and not empty")
        with self._harness.lock():
            found = survey(self._harness)
            paths = sensitive(self._harness.root, found.ignored)
            return self.take(label, self.base(found), paths, note=note, automatic=automatic, thorough=True).id

    def before(self, change: Change) -> str:
        harness = self._harness
        paths = [file.path for file in change.files]
        label = "-".join(["before", *(change.label or change.origin).split()[:1]])
        with harness.lock():
            whole = harness.root == harness.project and harness.setting(AUTO_CHECKPOINT)
            base = self.base() if whole else Base()
            return self.take(label, base, paths, note=name_some(paths), in_reply=bool(change.reply)).id

    def read(self, checkpoint: str, paths: Sequence[str]) -> Mapping[str, FileState]:
        with self._harness.lock():
            return self._read(self.ledger.find(checkpoint), paths)

    def since(self, checkpoint: str) -> Change:
        with self._harness.lock():
            files = self.compare(self.ledger.find(checkpoint), newly_ignored=True)
        return Change(files, Origin.REPLY)

    def restore(self, checkpoint: str, paths: Sequence[str] | None = None, *, ask: bool = True) -> Change:
        point = self.ledger.find(checkpoint)
        files = self.changed_files(point) if paths is None else self.compare(point, paths)
        return put_back(self._harness, point, files, ask=ask).change

    def go_back(self, point: Checkpoint, *, position: bool = False) -> Restored:
        if not position:
            return put_back(self._harness, point, self.changed_files(point), ask=True)
        return put_back(self._harness, point, self.compare(point), ask=True, state=state_files(self._harness))

    def changed_files(self, point: Checkpoint) -> tuple[FileChange, ...]:
        """What differs, apart from the task position."""
        state = state_files(self._harness)
        return tuple(file for file in self.compare(point) if file.path not in state)

    def base(self, found: Survey | None = None) -> Base:
        """Call it, and `take`, with the lock held, so that no sweep can come between them."""
        found = found or survey(self._harness)
        snapshot, unreadable = self._save_workspace(self._harness.setting(BACKEND), found)
        return Base(snapshot, self.vault.save_list(found.ignored | found.nested | unreadable))

    def take(
        self,
        label: str,
        base: Base,
        paths: Iterable[str] = (),
        *,
        note: str = "",
        automatic: bool = True,
        thorough: bool = False,
        in_reply: bool = False,
    ) -> Checkpoint:
        """`in_reply` says that the chat's last reply has not been acted on yet, and so does not count."""
        harness = self._harness
        backend = harness.setting(BACKEND)
        held = sorted({*paths, *state_files(harness)})
        return self.ledger.add(
            id=f"cp-{os.urandom(4).hex()}",
            label=label,
            note=" ".join(note.split()),
            automatic=automatic,
            turn=max(len(harness.journal.entries("reply", chat=harness.chat)) - in_reply, 0),
            head=harness.get(Git).head(),
            root="" if harness.root == harness.project else str(harness.root),
            backend=backend,
            workspace=base.workspace,
            outside=base.outside,
            paths=held,
            overlay=self.vault.save(backend, held) if held else "",
            thorough=thorough,
        )

    def compare(
        self, point: Checkpoint, paths: Sequence[str] | None = None, *, newly_ignored: bool = False
    ) -> tuple[FileChange, ...]:
        """Each file that differs, then and now. A path that the checkpoint knows nothing of is left out."""
        with self._harness.lock():
            suspects = self._suspects(point, newly_ignored) if paths is None else self._known(point, paths)
            then = self._read(point, suspects)
            files = (FileChange(path, then.get(path), self._harness.read(path)) for path in sorted(suspects))
            return tuple(file for file in files if not _same(file.before, file.after))

    def _suspects(self, point: Checkpoint, newly_ignored: bool) -> set[str]:
        if not point.workspace:
            return set(point.paths)
        harness, outside = self._harness, self.vault.read_list(point.outside)
        now = survey(harness)
        snapshot, unreadable = self._save_workspace(point.backend, now)
        differing = self.vault.open(point.backend).diff(point.workspace, snapshot)
        passed_over = outside | now.nested | unreadable
        suspects = {*point.paths, *(path for path in differing if not within(path, passed_over))}
        if point.thorough:
            suspects.update(sensitive(harness.root, now.ignored | {*differing} & outside))
        if newly_ignored:

            @cache
            def earlier(rules: str) -> bytes | None:
                state = self._read(point, [rules]).get(rules, FileState(b""))
                return None if within(rules, outside) else state.content

            fresh = [place for place in now.ignored if not within(place, outside)]
            suspects.update(path for path in hidden_by_new_rules(harness, fresh, earlier) if not within(path, outside))
        return suspects

    def _known(self, point: Checkpoint, paths: Sequence[str]) -> set[str]:
        known = set(point.paths).intersection(paths)
        if point.workspace:
            outside = self.vault.read_list(point.outside)
            known.update(path for path in paths if not within(path, outside))
        return known

    def _read(self, point: Checkpoint, paths: Collection[str]) -> dict[str, FileState]:
        overlaid = set(point.paths).intersection(paths)
        states: dict[str, FileState] = {}
        for snapshot, wanted in ((point.overlay, overlaid), (point.workspace, set(paths) - overlaid)):
            if snapshot and wanted:
                states.update(self.vault.open(point.backend).restore(snapshot, sorted(wanted)))
        return states

    def _save_workspace(self, backend: str, found: Survey) -> tuple[str, frozenset[str]]:
        """A snapshot, and the files that could not be read. Those are looked for only after a failure."""
        try:
            return self.vault.save(backend, found.files), frozenset()
        except (DwchError, PermissionError):
            unreadable = frozenset(path for path in found.files if _unreadable(f"{self._harness.root}/{path}"))
            if not unreadable:
                raise
        self._harness.ui.warn(f"checkpoints leave out what cannot be read: {name_some(sorted(unreadable))}")
        return self.vault.save(backend, [path for path in found.files if path not in unreadable]), unreadable


def state_files(harness: Harness) -> tuple[str, ...]:
    workflow = harness.find(Workflow)
    return workflow.state_files if workflow else ()


def name_some(names: Sequence[str], limit: int = 3) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")


def _same(one: FileState | None, other: FileState | None) -> bool:
    if one and other and one.symlink and other.symlink:  # a symlink's permissions mean nothing
        return one.content == other.content
    return one == other


def _unreadable(place: str) -> bool:
    try:
        if os.path.isfile(place) and not os.path.islink(place):
            open(place, "rb").close()
        os.lstat(place)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
