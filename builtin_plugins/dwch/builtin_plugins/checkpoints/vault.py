"""Where the content of checkpoints lies: the backends' folders, and the lists of what was passed over."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Sequence
from pathlib import Path

from dwch.builtin_plugins.checkpoints.ledger import Checkpoint
from dwch.builtin_plugins.checkpoints.survey import Survey
from dwch.hookspecs import CheckpointBackend, DwchError, Harness, Snapshots, did_you_mean, digest, name_some


def backend_named(harness: Harness, name: str) -> CheckpointBackend:
    known = {record.name: record for record in harness.records(CheckpointBackend)}
    if name not in known:
        hint = f"enable its plugin, or set checkpoints.backend (installed: {', '.join(known) or 'none'})"
        raise DwchError(f"the checkpoint backend '{name}' is missing{did_you_mean(name, known)}", hint=hint)
    return known[name]


class Vault:
    """Use it with the lock held: backends are promised one call at a time."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self.folder = harness.store / "checkpoints"
        self._lists = self.folder / "outside"

    def open(self, backend: str) -> Snapshots:
        record, folder = backend_named(self._harness, backend), self.folder / "backends" / backend
        if not folder.is_dir():
            folder.mkdir(mode=0o700, parents=True)  # it will hold copies of private files
        return record.open(folder)

    def save(self, backend: str, paths: Sequence[str]) -> str:
        snapshot = self.open(backend).save(self._harness.root, paths)
        with self._register(backend).open("ab") as register:
            register.write(f"\n{snapshot}".encode())
        return snapshot

    def save_workspace(self, backend: str, found: Survey) -> tuple[str, frozenset[str]]:
        """A snapshot, and what it lacks though git does not ignore it: other repositories and unreadable files."""
        try:
            return self.save(backend, found.files), found.nested
        except (DwchError, PermissionError):  # looking for those beforehand would slow every checkpoint
            unreadable = {path for path in found.files if _unreadable(self._harness.root / path)}
            if not unreadable:
                raise
        self._harness.ui.warn(f"checkpoints leave out what cannot be read: {name_some(sorted(unreadable))}")
        return self.save(backend, [path for path in found.files if path not in unreadable]), found.nested | unreadable

    def save_list(self, places: Collection[str]) -> str:
        content = os.fsencode("\0".join(sorted(places)))
        name = digest(content)[:32]
        if not (self._lists / name).exists():
            self._harness.save(self._lists / name, content)
        return name

    def read_list(self, name: str) -> frozenset[str]:
        return frozenset(os.fsdecode((self._lists / name).read_bytes()).split("\0"))

    def sweep(self, kept: Collection[Checkpoint]) -> None:
        """Free whatever those checkpoints do not use, such as snapshots that were taken only to compare."""
        for backend in (record.name for record in self._harness.records(CheckpointBackend)):
            register = self._register(backend)
            saved = set(register.read_bytes().decode(errors="replace").splitlines()) if register.exists() else set()
            used = {name for each in kept if each.backend == backend for name in (each.workspace, each.overlay)}
            if unused := saved - used - {""}:
                self.open(backend).drop(unused)
                self._harness.save(register, "\n".join(saved - unused).encode())
        for file in set(self._lists.glob("*")) - {self._lists / each.outside for each in kept}:
            file.unlink()

    def size(self) -> int:
        return sum(file.lstat().st_size for file in self.folder.rglob("*") if not file.is_dir())

    def _register(self, backend: str) -> Path:
        """Lists the snapshots in a backend, which cannot be asked."""
        return self.folder / "backends" / f"{backend}.saved"


def _unreadable(place: Path) -> bool:
    try:
        if stat.S_ISREG(place.lstat().st_mode):
            place.open("rb").close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
