"""The `Vault` service."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from dwch._support.durable_files import restrict
from dwch._support.holds import Holds
from dwch.builtin_plugins.hosts.vault import journal_copy
from dwch.builtin_plugins.hosts.vault.restoring import put, report
from dwch.builtin_plugins.hosts.vault.shelf import LATE_WATCH, WATCH, Shelf, projects_folder
from dwch.hookspecs import (
    MAX_FILE_BYTES,
    Actor,
    DwchError,
    FileChange,
    GuardFile,
    Harness,
    RefusedError,
    UnfinishedShell,
    Vault,
    digest,
)
from dwch.hookspecs.constants import JOURNAL_FOLDER

_PRESENT, _ABSENT = b"1+", b"1-"  # the version of the format, and whether there is a file
_MARK = "guarded"  # in the store; it names the copies that have had each of its changes
_LARGEST = 2**28
_NO_LINK, _OWNER_ALONE = getattr(os, "O_NOFOLLOW", 0), 0o600


class HomeVault(Vault):
    """A file has a copy from the first time that it is read or written after `activate`."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._shelf = Shelf(harness)
        self._copies = self._shelf.folder / "vault"
        self._journal = self._copies / "journal"
        self._mark = os.fsencode(self._copies)
        self._holds = Holds(self._copies)

    @property
    def active(self) -> bool:
        if self._are_unused():
            self._drop_mark()
            return False
        if self._is_outdated():
            project = self._harness.project
            self._harness.ui.warn(
                f"{project} has a new git directory or was used elsewhere, so dwch starts afresh in it"
            )
            self._shelf.clear()
        return self._copies.is_dir()

    @property
    def folder(self) -> Path | None:
        return self._copies if self.active else None

    @property
    def journal(self) -> Path | None:
        return self._journal if self.active and self._journal.is_dir() else None

    def activate(self) -> None:
        with self._harness.lock():
            if not self.active:
                self._catch_up()
            self._holds.make_lasting()
            self.repair()

    def hold(self) -> Callable[[], bool]:
        return self._holds.take(self._harness.project, self._catch_up, is_active=self.active)

    def load(self, path: Path, *, limit: int = MAX_FILE_BYTES) -> bytes | None:
        if not self._covers(path):
            return self._harness.load(path, limit=limit)
        copy = self._read_copy(path, limit)
        if copy is None or copy != self._present(path, limit):
            copy = self._reconcile(path, limit)
        return _content(copy)

    def save(self, path: Path, content: bytes | None) -> None:
        covered = self._covers(path)
        if covered and any(file.path == path and file.only_person for file in self._harness.records(GuardFile)):
            self.require_person()
        with self._harness.lock() if self._harness.in_repository else nullcontext():
            if self._covers(path):  # first, so that a program that cannot write here changes nothing
                self._harness.save(self._copy_of(path), _as_copy(content))
            put(self._harness, path, content)

    def append(self, path: Path, content: bytes) -> None:
        with self._harness.lock():
            if self._covers(path):
                if not self._copy_of(path).exists() or not path.is_file():
                    self.save(path, self.load(path, limit=_LARGEST) or b"")
                _append(self._copy_of(path), content)
            _append(path, content)

    def inspect(self) -> None:
        if self._harness.in_repository and self.active:
            with self._harness.lock():
                self.repair()

    def unfinished_shell(self) -> UnfinishedShell | None:
        if not (self._shelf.has(LATE_WATCH) or (self._harness.ui.interactive and self._shelf.has(WATCH))):
            return None
        from dwch.builtin_plugins.hosts.gates.unfinished import find

        return find(self._harness) if self.active else None

    def connecting_text(self) -> str:
        from dwch.builtin_plugins.hosts.setup.launching import host_files

        files = host_files(self._harness) if self._copies.is_dir() else []
        return "\n".join(file.add("") for file in files if file.path.is_relative_to(self._harness.project))

    def account_for(self, files: Sequence[FileChange]) -> None:
        from dwch.builtin_plugins.hosts.vault.accounted import account_for

        account_for(self._harness, ((file.path, digest(file.after.content) if file.after else None) for file in files))

    def require_person(self) -> None:
        harness = self._harness
        if harness.actor is Actor.PERSON and not harness.ui.interactive and self._shelf.has(WATCH):
            reason = "an agent's shell is running in this project, and only the person can change a guard"
            raise RefusedError(reason, hint="the person can run this command at a terminal")

    def repair(self) -> None:
        """Put back each file that was altered. Call it with the lock held."""
        if not self.active:
            return
        if not self._is_marked():
            put(self._harness, self._harness.store / _MARK, self._mark)
        journal_copy.reconcile(self._harness, self._journal)  # first, as the reports go into the journal
        guarded = [file.path for file in self._harness.records(GuardFile)]
        for path in dict.fromkeys([*guarded, *self._copied()]):  # a plugin that lists a folder misses a deleted file
            if self._covers(path):
                self._reconcile(path, _LARGEST)

    def _catch_up(self) -> None:
        self._harness.save((folder := projects_folder(self._harness)) / ".gitignore", b"*\n")
        restrict(folder)
        self._harness.save(self._harness.store / _MARK, self._mark)
        self._harness.make_folder(self._copies)
        stale = (one for one in self._copied() if self._read_copy(one, _LARGEST) != self._present(one, _LARGEST))
        self._holds.catch_up(self._harness.store / JOURNAL_FOLDER, self._journal, map(self._copy_of, stale))

    def _are_unused(self) -> bool:
        return not self._copies.is_dir() or self._holds.are_over

    def _is_marked(self) -> bool:
        return self._present(self._harness.store / _MARK, MAX_FILE_BYTES) == _as_copy(self._mark)

    def _drop_mark(self) -> None:
        """The project may have copies under an earlier path, or in another dwch folder. They fall behind from now."""
        if self._harness.in_repository and (mark := self._harness.store / _MARK).exists():
            with suppress(OSError), self._harness.lock():  # another process may be about to make the copies
                if self._are_unused():
                    mark.unlink()

    def _is_outdated(self) -> bool:
        """As after a new clone or a move. A model can bring that look about, so only the person finds it."""
        harness = self._harness
        if harness.actor is not Actor.PERSON or not harness.in_repository or self._is_marked():
            return False
        if self._shelf.has(LATE_WATCH) and any(file.path.exists() for file in harness.records(GuardFile)):
            return False
        return not (self._shelf.has(WATCH) or self._holds.are_running)

    def _reconcile(self, path: Path, limit: int) -> bytes:
        """Make the file match its copy, and return that."""
        harness = self._harness
        with harness.lock():  # another process may be between its two writes
            copy = None if self._holds.are_over else self._read_copy(path, limit)
            if copy is None:
                copy = _as_copy(harness.load(path, limit=limit))
                harness.save(self._copy_of(path), copy)
            if copy != (present := self._present(path, limit)):
                put(harness, path, _content(copy))
                report(harness, path, _content(present))
        return copy

    def _covers(self, path: Path) -> bool:
        """Other places are out of a sandboxed shell's reach, and other projects may share them."""
        harness = self._harness
        in_reach = harness.in_repository and any(map(path.is_relative_to, (harness.store, harness.project)))
        return in_reach and self.active

    def _copy_of(self, path: Path) -> Path:
        top, copies = next(pair for pair in self._tops() if path.is_relative_to(pair[0]))
        return copies / path.relative_to(top)

    def _copied(self) -> list[Path]:
        pairs = ((top, copies, copy) for top, copies in self._tops() for copy in sorted(copies.rglob("*")))
        return [top / copy.relative_to(copies) for top, copies, copy in pairs if _is_finished_file(copy)]

    def _tops(self) -> list[tuple[Path, Path]]:
        """Each folder whose files can have copies, and the folder of those."""
        return [(self._harness.store, self._copies / "store"), (self._harness.project, self._copies / "project")]

    def _read_copy(self, path: Path, limit: int) -> bytes | None:
        copy = self._harness.load(self._copy_of(path), limit=limit + len(_PRESENT))
        if copy is not None and not copy.startswith((_PRESENT, _ABSENT)):
            raise DwchError(f"{self._copy_of(path)} is damaged, or from a newer dwch", hint="upgrade, or delete it")
        return copy

    def _present(self, path: Path, limit: int) -> bytes:
        try:
            return _as_copy(self._harness.load(path, limit=limit))
        except (DwchError, OSError):
            return b""


def _is_finished_file(path: Path) -> bool:
    """A kill can leave a temporary file behind."""
    return path.is_file() and not path.match(".dwch-*.tmp")


def _append(path: Path, content: bytes) -> None:
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags | _NO_LINK, _OWNER_ALONE)) as file:
        file.write(content)


def _content(copy: bytes) -> bytes | None:
    return copy.removeprefix(_PRESENT) if copy.startswith(_PRESENT) else None


def _as_copy(content: bytes | None) -> bytes:
    return _ABSENT if content is None else _PRESENT + content
