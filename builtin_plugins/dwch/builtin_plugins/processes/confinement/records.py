"""Keeping dwch's own records from a check, where the system cannot close the store to it.

Another dwch process may write them while the check runs. So the `Vault` holds them meanwhile: dwch writes to both
places, and obeys only the copy. The content of checkpoints never changes, so a plain mirror is enough for that.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dwch._support import mirrors
from dwch._support.clock import timestamp
from dwch._support.removal import delete_file
from dwch.builtin_plugins.processes.confinement.put_back import OTHERWISE, Watch
from dwch.hookspecs import DwchError, GuardFile, Harness, Vault, name_some, one_line
from dwch.hookspecs.constants import MIRRORED_MARK
from dwch.hookspecs.events import Refused

_STAGE = "checkpoints"
# Such a file is written once. Of the others, dwch may have made a newer version.
_CONSTANT = re.compile(r"[0-9a-f]{32}[^/]*$|/(?:HEAD|config)$")
_LINKS = "ignored/links"  # to the person's own files that are too large to copy
_kept: list[Path] = []


@contextmanager
def keeping_records(harness: Harness) -> Iterator[None]:
    """Only the outermost block for a root does the work, so that a run of many programs compares the copies once."""
    with ExitStack() as afterwards:
        if harness.in_repository and harness.root not in _kept:
            try:
                afterwards.callback(Records(harness).finish)
            except OSError as error:  # as inside another confinement
                harness.ui.warn(f"dwch cannot keep a copy of its records while a check runs: {error}")
                persons = [file.path for file in harness.records(GuardFile) if file.only_person]
                afterwards.callback(Watch.begin(harness, (), persons).finish)
            _kept.append(harness.root)
            afterwards.callback(_kept.remove, harness.root)
        yield


def are_mirrored(harness: Harness) -> bool:
    folder = harness.get(Vault).folder if harness.in_repository else None
    return bool(folder and (folder / MIRRORED_MARK).exists())


def mirror_new_checkpoints(harness: Harness) -> None:
    """For a checkpoint that is taken while a check runs. A copy that exists stays, as the check may have done harm."""
    with harness.lock():
        if are_mirrored(harness) and (folder := harness.get(Vault).folder):
            store, copy = harness.store / "checkpoints", folder / "checkpoints"
            for name in mirrors.files_in(store, _mirrored(harness)).keys() - mirrors.files_in(copy).keys():
                mirrors.copy_file(store, copy, name)


def _mirrored(harness: Harness) -> Callable[[str], bool]:
    store, guarded = harness.store / "checkpoints", {file.path for file in harness.records(GuardFile)}
    return lambda name: (
        not (name == _LINKS or name.endswith(".tmp") or (name.endswith(".json") and store / name in guarded))
    )


class Records:
    """Made before a program runs. It raises `OSError` if there is no place for the copies."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._vault = harness.get(Vault)
        self._checkpoints = harness.store / "checkpoints"
        self._is_mirrored = _mirrored(harness)
        with harness.lock():
            self._release = self._vault.hold()
            try:
                self._vault.repair()
                self._put_back_checkpoints()  # a check that is still running may have done harm already
                if folder := self._vault.folder:
                    mirrors.mirror(self._checkpoints, folder / "checkpoints", self._is_mirrored)
                    (folder / MIRRORED_MARK).touch()
            except BaseException:
                self._release()
                raise
            self._began = timestamp()

    def finish(self) -> None:
        """It raises if anything was put back, here or by another process."""
        harness = self._harness
        with harness.lock():
            try:
                self._vault.repair()
                self._put_back_checkpoints()
                refusals = harness.journal.read(Refused, since=self._began)
            finally:
                folder = self._vault.folder
                if self._release() and folder:
                    delete_file(folder / MIRRORED_MARK)
        if any(each.stage in (_STAGE, "vault") for each in refusals):
            raise DwchError(
                f"the records in {harness.store} changed while the model's code ran, and dwch has put that back",
                hint=OTHERWISE,
            )

    def _put_back_checkpoints(self) -> None:
        """No dwch frees checkpoints while a check runs, so a missing file is a loss."""
        if not (folder := self._vault.folder) or not (folder / MIRRORED_MARK).exists():
            return
        store, copy = self._checkpoints, folder / "checkpoints"
        present = mirrors.files_in(store, self._is_mirrored)
        harmed = sorted(
            name
            for name, _ in mirrors.files_in(copy).items() - present.items()
            if name not in present or (_CONSTANT.search(name) and not mirrors.are_equal(store / name, copy / name))
        )
        for name in harmed:
            mirrors.copy_file(copy, store, name)
        if harmed:
            note = f"{one_line(name_some(harmed))} in {store} changed while the model's code ran, and is put back"
            self._harness.ui.warn(note)
            self._harness.journal.record(Refused(_STAGE, (note,)))
