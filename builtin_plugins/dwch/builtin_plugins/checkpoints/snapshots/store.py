"""Where the content of checkpoints lies: the backends' folders, and the lists of what was passed over."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from dwch._support.holds import Holds
from dwch._support.paths import is_unreadable
from dwch._support.removal import delete_file
from dwch.builtin_plugins.checkpoints.index import Checkpoint
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.coverage import Coverage
from dwch.builtin_plugins.checkpoints.snapshots.listing import Listing, files_among
from dwch.hookspecs import (
    CheckpointBackend,
    DwchError,
    FileState,
    Harness,
    Snapshots,
    Vault,
    did_you_mean,
    digest,
    name_some,
)
from dwch.hookspecs.constants import MIRRORED_MARK

T = TypeVar("T")

_READ_BACK_BYTES = 16 * large_data.MIB


def with_one_retry(work: Callable[[], T]) -> T:
    """A backend that meets damage may clear it away, and then stores the files afresh."""
    try:
        return work()
    except DwchError:
        return work()


def backend_named(harness: Harness, name: str) -> CheckpointBackend:
    known = {record.name: record for record in harness.records(CheckpointBackend)}
    if name not in known:
        hint = f"enable its plugin, or set checkpoints.backend (installed: {', '.join(known) or 'none'})"
        raise DwchError(f"the checkpoint backend '{name}' is missing{did_you_mean(name, known)}", hint=hint)
    return known[name]


class SnapshotStore:
    """Use it with the lock held: backends are promised one call at a time."""

    def __init__(self, harness: Harness, part: str = "") -> None:
        self._harness = harness
        self._folder = harness.store / "checkpoints" / part
        self._lists = self._folder / "outside"

    def open(self, backend: str) -> Snapshots:
        record, folder = backend_named(self._harness, backend), self._folder / "backends" / backend
        self._harness.make_folder(folder)
        return record.open(folder)

    def save(self, backend: str, paths: Sequence[str]) -> str:
        snapshot = self.open(backend).save(self._harness.root, paths)
        with self._register(backend).open("ab") as register:
            register.write(f"\n{snapshot}".encode())
        return snapshot

    def save_tree(self, backend: str, found: Listing, *, unlimited: bool, asked_for: bool) -> tuple[str, Coverage]:
        harness = self._harness
        untracked = files_among(harness.root, found.untracked)
        large = {} if unlimited else large_data.excess(untracked, large_data.limit(harness))
        copied = {path: file for path, file in untracked.items() if path not in large}
        large_data.tell(harness, copied, large, again=asked_for)
        snapshot, unreadable = self.save_readable(backend, [*found.tracked, *copied])
        if unreadable:
            harness.ui.warn(f"checkpoints leave out what cannot be read: {name_some(sorted(unreadable))}")
        outside = frozenset({*found.ignored, *found.unlisted, *unreadable, *large})
        stamps = {path: large_data.stamp(file) for path, file in large.items()}
        return snapshot, Coverage(outside, frozenset(found.repositories), stamps, unlimited)

    def save_readable(self, backend: str, paths: Sequence[str]) -> tuple[str, set[str]]:
        """A snapshot, and the files that it lacks because they cannot be read."""
        try:
            return self.save(backend, paths), set()
        except (DwchError, PermissionError):  # looking for those beforehand would slow every checkpoint
            unreadable = {path for path in paths if is_unreadable(self._harness.root / path)}
            if not unreadable:
                raise
        return self.save(backend, [path for path in paths if path not in unreadable]), unreadable

    def read_back(self, backend: str, snapshot: str, paths: Sequence[str]) -> None:
        """Have the backend read those files, so that it meets any damage while the originals still exist."""
        files, limit = files_among(self._harness.root, paths), large_data.limit(self._harness)
        fitting = {path: file for path, file in files.items() if file.st_size <= limit}  # they pass through memory
        for batch in large_data.batches(fitting, _READ_BACK_BYTES):
            self.open(backend).restore(snapshot, batch)

    def require(self, backend: str, snapshot: str, files: Mapping[str, FileState]) -> None:
        held = self.open(backend).restore(snapshot, list(files))
        if lacking := [path for path in files if path not in held or held[path].content != files[path].content]:
            message = f"the checkpoint does not give back {name_some(lacking)}, so nothing was written"
            raise DwchError(message, hint="try again; `dwch probe` tests the checkpoint backend")

    def save_coverage(self, coverage: Coverage) -> str:
        content = coverage.encode()
        name = name_of(content)
        if not (self._lists / name).exists() or (self._lists / name).read_bytes() != content:
            self._harness.save(self._lists / name, content)
        return name

    def holds_coverage(self, point: Checkpoint, coverage: Coverage) -> bool:
        return point.coverage == name_of(coverage.encode())

    def read_coverage(self, name: str) -> Coverage:
        file = self._lists / name
        if not file.exists() or name_of(content := file.read_bytes()) != name:
            raise DwchError(f"{file} is missing or damaged, so dwch cannot tell which files that checkpoint holds")
        return Coverage.decode(content)

    def sweep(self, kept: Collection[Checkpoint]) -> None:
        """Free whatever those checkpoints do not use, such as snapshots that were taken only to compare."""
        if not self.may_free():
            return
        self.drop_all_but({(each.backend, name) for each in kept for name in (each.tree, each.overlay)})
        for file in set(self._lists.glob("*")) - {self._lists / each.coverage for each in kept}:
            delete_file(file)

    def may_free(self) -> bool:
        """Not while a check could delete the same files, as nobody could then tell its harm. A later sweep does it."""
        if not (folder := self._harness.get(Vault).folder):
            return True
        if not (is_held := Holds(folder).are_running):
            delete_file(folder / MIRRORED_MARK)  # a kill has left it
        return not is_held

    def drop_all_but(self, used: Collection[tuple[str, str]]) -> None:
        """Each pair names a backend and a snapshot."""
        for backend in (record.name for record in self._harness.records(CheckpointBackend)):
            register = self._register(backend)
            saved = set(register.read_bytes().decode(errors="replace").splitlines()) if register.exists() else set()
            if unused := {name for name in saved if name and (backend, name) not in used}:
                self.open(backend).drop(unused)
                self._harness.save(register, "\n".join(saved - unused).encode())

    def size(self) -> int:
        return sum(file.lstat().st_size for file in self._folder.rglob("*") if not file.is_dir())

    def _register(self, backend: str) -> Path:
        """Lists the snapshots in a backend, which cannot be asked."""
        return self._folder / "backends" / f"{backend}.saved"


def name_of(content: bytes) -> str:
    return digest(content)[:32]
