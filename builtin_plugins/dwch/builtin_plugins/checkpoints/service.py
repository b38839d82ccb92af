"""The `Checkpoints` service: taking checkpoints, and going back to them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from dwch.builtin_plugins.checkpoints.comparison import Comparison
from dwch.builtin_plugins.checkpoints.ledger import Checkpoint, Ledger
from dwch.builtin_plugins.checkpoints.restoring import put_back
from dwch.builtin_plugins.checkpoints.settings import AUTO_CHECKPOINT, BACKEND
from dwch.builtin_plugins.checkpoints.survey import Survey, sensitive, survey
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
    name_some,
    printable,
)

_REMEMBERED_READS = 8
_STATE = ".harness/state.toml"
_MADE_BY_INIT = (".harness/config.toml", _STATE)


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
        self._read = lru_cache(_REMEMBERED_READS)(self._read_afresh)  # one turn asks for the same files many times

    def create(self, label: str, *, note: str = "", automatic: bool = False) -> str:
        label = label.strip()
        if not label or "\n" in label or printable(label) != label:
            raise DwchError("a checkpoint's label must be one line of plain text, and not empty")
        with self._harness.lock():
            found = survey(self._harness)
            paths = sensitive(self._harness.root, found.ignored, env_files=automatic)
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
        return dict(self._read(self.ledger.find(checkpoint).id, tuple(paths)))

    def since(self, checkpoint: str) -> Change:
        with self._harness.lock():
            return Change(tuple(Comparison(self._harness, self.ledger.find(checkpoint)).to_report()), Origin.REPLY)

    def restore(self, checkpoint: str, paths: Sequence[str] | None = None, *, ask: bool = True) -> Change:
        with self._harness.lock():
            point = self.ledger.find(checkpoint)
            files = self.changed_files(point) if paths is None else Comparison(self._harness, point).of(paths)
        return put_back(self._harness, point, files, ask=ask).change

    def changed_files(self, point: Checkpoint, *, position: bool = False) -> list[FileChange]:
        """What a restore would take back, with or without the task position."""
        with self._harness.lock():
            later = [each for each in self.ledger.all() if each.at > point.at and each.root == point.root]
            files = Comparison(self._harness, point).to_restore(later)
        if any(file.path in _MADE_BY_INIT and not file.before for file in files):  # going back must not undo `init`
            return [file for file in files if not file.path.startswith(".harness/")]
        lost = any(file.path == _STATE and not file.after for file in files)  # as after `git clean`
        state = () if position or lost else state_files(self._harness)
        return [file for file in files if file.path not in state]

    def base(self, found: Survey | None = None) -> Base:
        """Call it, and `take`, with the lock held, so that no sweep can come between them."""
        found = found or survey(self._harness)
        snapshot, passed_over = self.vault.save_workspace(self._harness.setting(BACKEND), found)
        return Base(snapshot, self.vault.save_list(found.ignored | passed_over))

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

    def _read_afresh(self, checkpoint: str, paths: tuple[str, ...]) -> Mapping[str, FileState]:
        with self._harness.lock():
            return Comparison(self._harness, self.ledger.find(checkpoint)).read(paths)


def state_files(harness: Harness) -> tuple[str, ...]:
    workflow = harness.find(Workflow)
    return workflow.state_files if workflow else ()
