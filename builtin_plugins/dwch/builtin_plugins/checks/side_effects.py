"""What checks do to the working tree, and what could mislead them there."""

import glob
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from dwch._support.clock import timestamp
from dwch._support.digests import digest_of
from dwch._support.listings import Listings, shared_listings
from dwch.builtin_plugins.checks.damage import note_created, without_products
from dwch.hookspecs import (
    OWN_FOLDER,
    Checkpoints,
    Contracts,
    FileChange,
    Git,
    Harness,
    Masks,
    Processes,
    name_some,
    one_line,
)
from dwch.hookspecs.events import Changed, ChangedByChecks, ChangedFile

_MOST_NAMED = 50
_BREACH = "The checks changed files that the contract protects, so no pass counts. Make them write elsewhere."


class FileMonitor:
    """Remembers the files as they are now, to name those that change."""

    def __init__(self, harness: Harness) -> None:
        self._root = harness.root
        self._git = harness.get(Git)
        self._status: dict[str, str] = {}
        self._head, self._before = self._git.head(), self._look()
        self.fingerprint = self._git.fingerprint(self._status)
        self.touched: tuple[str, ...] = ()
        self.listings: Listings | None = None
        """Those of the second look."""
        self.breach: list[str] = []
        """The lines that name the protected files which have been changed."""

    def look_again(self) -> None:
        self.touched = tuple(sorted({path for path, _ in self._before ^ self._look()}))

    def saw_no_change(self) -> bool:
        """A check that runs git can change a file and leave it clean."""
        return not self.touched and self._git.head() == self._head

    def untracked(self, path: str) -> bool:
        return self._status.get(path) == "??"

    def _look(self) -> set[tuple[str, str]]:
        """Git vouches for the files that match HEAD, so only the others are read."""
        dirty = self._git.dirty()
        self._status |= dirty
        return {(path, _content(self._root / path)) for path in dirty}


@contextmanager
def monitored(harness: Harness, *, may_write: bool, earlier: Listings | None = None) -> Iterator[FileMonitor]:
    """An `undoable` block, after which the monitor knows what was touched.

    The monitor and the checkpoints share one scan before it, and one after it. The first may be an `earlier` one,
    unless there was a long wait for the lock.
    """
    vouched, breach = False, list[str]()
    with ExitStack() as undoing:
        with harness.lock() if earlier and harness.in_repository else nullcontext(), shared_listings(earlier):
            sparing = undoing.enter_context(
                _recorded(harness, breach, may_write=may_write, only_ignored=lambda: vouched)
            )
            monitor = FileMonitor(harness)
            sees_all = may_write and harness.in_repository and _git_sees_all(harness.get(Git))
        with sparing:  # it may ask the person, and so must not have the lock
            yield monitor
        with shared_listings() as monitor.listings:
            monitor.look_again()
            vouched = sees_all and monitor.saw_no_change()
            undoing.close()
        monitor.breach = breach


@contextmanager
def undoable(harness: Harness) -> Iterator[Sequence[str]]:
    """Checks in this block can destroy only what `undo` puts back, unless the person has allowed more."""
    breach: list[str] = []
    with _recorded(harness, breach) as sparing, sparing:
        yield breach


@contextmanager
def _recorded(
    harness: Harness, breach: list[str], *, may_write: bool = True, only_ignored: Callable[[], bool] = lambda: False
) -> Iterator[AbstractContextManager[object]]:
    """Take a checkpoint, and afterwards record which files have been deleted or overwritten.

    It gives the block that guards what the checkpoint lacks. What a contract protects goes back, as `breach` then says.
    """
    if not may_write or not harness.in_repository or not (checkpoints := harness.find(Checkpoints)):
        yield nullcontext()
        return
    if harness.in_worktree:  # an executor's worktree is a copy
        yield _sparing(harness, checkpoints)
        return
    started = timestamp()
    with shared_listings():
        checkpoint = checkpoints.create("before-checks", automatic=True, routine=True)
        sparing, ignored = _sparing(harness, checkpoints), harness.get(Git).inventory().ignored
    try:
        yield sparing
    finally:
        landed = harness.journal.read(Changed, since=started)
        accounted_for = {file.path for change in landed for file in change.files}
        changed = checkpoints.since(checkpoint, only_ignored=only_ignored())
        files = [file for file in changed.files if file.path not in accounted_for]
        contracts, reasons, back = harness.find(Contracts) if files else None, dict[str, str](), set[str]()
        try:
            reasons |= contracts.after_checks(checkpoint, files, since=started) if contracts else {}
            back = {file.path for file in files if file.path in reasons and harness.read(file.path) == file.before}
        finally:  # the checks may have damaged the contract itself
            if lost := [file for file in files if _is_loss(file) and file.path not in back]:
                _record(harness, checkpoint, lost)
            note_created(harness, [file.path for file in files if not file.before], ignored)
            if masks := harness.find(Masks):
                kept = tuple(file for file in changed.files if file.path not in back)
                masks.remember(replace(changed, files=kept), checkpoint=checkpoint)
        if reasons:
            breach += [_BREACH, *(one_line(f"{path}: {reason}") for path, reason in reasons.items())][: _MOST_NAMED + 1]


def _sparing(harness: Harness, checkpoints: Checkpoints) -> AbstractContextManager[object]:
    processes = harness.find(Processes)
    return processes.sparing(checkpoints.unsaved(routine=True)) if processes else nullcontext()


def _git_sees_all(git: Git) -> bool:
    """A filter, such as nbstripout, can hide a part of a file. That of LFS hides nothing."""
    found = git.inventory()
    if found.overlooked or found.submodules or any(path.endswith("/") for path in found.untracked):
        return False
    filters = git.run("config", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1)).splitlines()
    return all(name.startswith(b"filter.lfs.") for name in filters)


def _is_loss(file: FileChange) -> bool:
    """Another dwch command may rewrite dwch's own files while the checks run."""
    return file.before is not None and not (file.after and file.path.startswith(f"{OWN_FOLDER}/"))


def _record(harness: Harness, checkpoint: str, lost: list[FileChange]) -> None:
    files = tuple(ChangedFile(file.path, digest_of(file.before), digest_of(file.after)) for file in lost)
    dirty = harness.get(Git).dirty() if any(file.after for file in files) else {}
    # The verifier names the overwritten files that git shows.
    news = without_products(harness, (file for file in files if not file.after or file.path not in dirty))
    harness.journal.record(ChangedByChecks(id=os.urandom(6).hex(), checkpoint=checkpoint, files=files))
    way_back = f"`dwch checkpoint restore {checkpoint} PATH` puts that back, as does `dwch undo` before the commit"
    for deed, is_left in (("deleted", False), ("overwrote", True)):
        if paths := [file.path for file in news if bool(file.after) == is_left]:
            harness.ui.warn(f"the checks {deed} {name_some(paths)}; {way_back}")


def drop_bytecode(root: Path, paths: Iterable[str]) -> None:
    """Python trusts bytecode whose source has the same size and the same second, as a quick fix may have."""
    for source in (root / path for path in paths if path.endswith(".py")):
        for stale in source.parent.glob(f"__pycache__/{glob.escape(source.stem)}.*.pyc"):
            with suppress(OSError):
                stale.unlink()


def _content(path: Path) -> str:
    try:
        if path.is_symlink():
            return str(path.readlink())
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # deleted, unreadable, or a nested repository
        return ""
