"""An attempt to commit is all or nothing: the state, the files, git's index and the journal follow the commit.

Each step is saved in a record before it is taken. Whether the attempt fails or its process is killed, the same code
then asks git whether the commit exists, and either completes the rest or takes it back.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct, field, to_builtins
from msgspec.structs import replace

from dwch.builtin_plugins.workflow.commits import history, index_lock
from dwch.builtin_plugins.workflow.commits.history import LoggedCommit
from dwch.builtin_plugins.workflow.commits.index import Entries, Index
from dwch.builtin_plugins.workflow.events import Paused, Resumed
from dwch.builtin_plugins.workflow.state import tables
from dwch.builtin_plugins.workflow.state.workspace import PENDING_COMMIT, Workspace, write
from dwch.hookspecs import (
    STATE_FILE,
    Change,
    Checkpoints,
    DwchError,
    FileChange,
    FileState,
    Git,
    Harness,
    Origin,
    Vault,
    convert,
    digest,
    dump_stored,
    name_some,
    parse_stored,
)
from dwch.hookspecs.events import Committed, RolledBack

_LARGEST_RECORD = 2**28
_STOP_SECONDS = 2


class _BusyError(DwchError):
    def __init__(self) -> None:
        super().__init__("another dwch is making a commit", hint="wait for it, then try again")


class _File(Struct):
    path: str
    before: FileState | None
    after: str | None
    """The digest of the new content."""


class AttemptRecord(Struct):
    head: str
    state: str
    """The old `state.toml`, in hex."""
    branch: str = ""
    pid: int = 0
    folder: str = ""
    """The name, in the store, of the folder for the message and the private index."""
    files: list[_File] = field(default_factory=list)
    committed: Committed | None = None
    rolled_back: RolledBack | None = None
    paused: Paused | None = None
    resumed: Resumed | None = None
    """If the attempt succeeds, its event goes into the journal. The first two kinds get the commit's hash."""
    mark: str = ""
    tree: str = ""
    """What was staged, before any hook ran."""
    verified: list[str] = field(default_factory=list)
    """The paths that a hook must not change. Like those below, they are paths of the index."""
    theirs: list[str] | None = None
    """The person's uncommitted paths, which a hook must not add. With None, it may add no path at all."""
    unstaged: dict[str, str] = field(default_factory=dict)
    staged: dict[str, str] = field(default_factory=dict)

    @property
    def event(self) -> Committed | RolledBack | Paused | Resumed | None:
        return self.committed or self.rolled_back or self.paused or self.resumed


class Attempt:
    def __init__(self, harness: Harness, record: AttemptRecord) -> None:
        self.record = record
        self.made: LoggedCommit | None = None
        self._harness = harness
        self._git = harness.get(Git)

    @cached_property
    def index(self) -> Index:
        return Index(self._git, self._harness.root)

    @property
    def folder(self) -> Path:
        return self._harness.store / self.record.folder

    @property
    def message_option(self) -> str:
        """It also tells this attempt's `git commit` from any other."""
        return f"--file={self.folder / 'message'}"

    def save(self) -> None:
        self._harness.get(Vault).save(self._harness.store / PENDING_COMMIT, dump_stored(to_builtins(self.record)))

    def land(self, change: Change, *, task: str = "") -> None:
        """Change files for the sake of the commit."""
        for file in change.files:
            self.record.files.append(_File(file.path, file.before, digest(file.after.content) if file.after else None))
        self.save()
        (self._harness.derive(task=task) if task else self._harness).land(change)

    def find_commit(self, *, certain: bool = False) -> LoggedCommit | None:
        """The commit of this attempt. If it is `certain` that git made one, no hook can disguise it."""
        record, git = self.record, self._git
        if not record.tree:
            return None
        commits = [f"refs/heads/{record.branch}", *([f"^{record.head}"] if record.head else [])]
        newest = None
        for newest in history.log(git, "--reverse", "--ignore-missing", *commits):
            if newest.tree == record.tree or newest.mark == record.mark:
                return newest
        return newest if certain else None

    def is_sound(self, made: LoggedCommit) -> bool:
        """It is not if a hook staged unchecked content or the person's work, or if another commit slipped in."""
        is_as_verified = self.restaged(made.tree).keys().isdisjoint(self.record.verified)
        return made.parent == self.record.head and is_as_verified and not self.swept_in(made.tree)

    def restaged(self, tree: str) -> Entries:
        """The entries that a hook has changed in that tree, as they were before."""
        return self.index.between(self.record.tree, tree)[0] if tree != self.record.tree else {}

    def swept_in(self, tree: str) -> Entries:
        """Those of them that are the person's."""
        record, entries = self.record, self.restaged(tree)
        theirs = entries.keys() - record.staged.keys() if record.theirs is None else entries.keys() & record.theirs
        return {path: entries[path] for path in theirs}

    def withdraw(self, made: LoggedCommit) -> bool:
        """Take a commit off its branch, unless another has come after it."""
        branch = f"refs/heads/{self.record.branch}"
        if self._git.run("rev-parse", branch).decode().strip() != made.hash:
            return False
        update = (branch, made.parent, made.hash) if made.parent else ("-d", branch, made.hash)
        self._git.run("update-ref", "-m", "dwch: withdraw a commit", *update)
        return True

    def conclude(self, *, killed: bool) -> None:
        """After a failure or a kill."""
        if killed:
            self._stop_git()
            index_lock.release(self.index.file, self.folder)
        made = self.find_commit()
        if made and (self.is_sound(made) or not self.withdraw(made)):
            self.made = made
            self.complete()
        elif self._is_in_journal():  # it needed no commit, and only its record is left
            self._forget()
        elif self.record.branch or self._git.head() == self.record.head:
            self._take_back(killed=killed)
        else:  # an earlier dwch recorded only the head, and that has moved
            self._forget()

    def complete(self) -> None:
        record, made = self.record, self.made
        if made and self._git.branch() == record.branch:
            head = self._git.head()
            if made.tree != record.tree or head != made.hash:  # a hook has staged more, or has made a commit too
                self.index.replace(*self.index.between(record.tree, head))
        if event := record.event:
            if made and isinstance(event, Committed | RolledBack):
                event = replace(event, hash=made.hash, authored=made.authored)
            if not self._is_in_journal():
                self._harness.derive(task=event.task).journal.record(replace(event, attempt=record.folder))
        self._forget()

    def _is_in_journal(self) -> bool:
        event = self.record.event
        events = self._harness.journal.read(type(event), chat=self._harness.chat) if event else []
        return any(each.attempt == self.record.folder for each in events)

    def _take_back(self, *, killed: bool) -> None:
        """What the person has committed since then is theirs, and stays."""
        record, harness, head = self.record, self._harness, self._git.head()
        theirs: set[str] = set()
        if head and head != record.head:
            theirs.update(self.index.between(record.head or self._git.run("mktree").decode().strip(), head)[1])
        ours = {path: entry for path, entry in record.staged.items() if path not in theirs}
        if ours:
            self.index.replace(ours, record.unstaged)
        theirs = {path.removeprefix(self.index.prefix) for path in theirs if path.startswith(self.index.prefix)}
        self._put_files_back([file for file in record.files if file.path not in theirs], killed=killed)
        if STATE_FILE not in theirs:
            write(harness, {STATE_FILE: bytes.fromhex(record.state) or tables.dump(tables.State())}, "state")
        self._forget()
        if killed:
            what = "pause" if record.paused else "resume" if record.resumed else ""
            cause = f"a {what} was interrupted" if what else "a commit was interrupted before git made it"
            harness.ui.warn(f"{cause}, and all that led to it was undone")

    def _put_files_back(self, files: list[_File], *, killed: bool) -> None:
        """After a kill, an edit is the person's. Otherwise it is likely a hook's, and a checkpoint keeps it."""
        harness, changes, edited = self._harness, {}, []
        for file in files:
            now = harness.read(file.path)
            if now != file.before:
                changes[file.path] = FileChange(file.path, now, file.before)
                edited += [file.path] if (digest(now.content) if now else None) != file.after else []
        if edited and not killed and (checkpoints := harness.find(Checkpoints)):
            checkpoints.before(Change(tuple(changes.values()), Origin.RESTORE, label="rollback"))
        elif edited:
            harness.ui.warn(f"edited after an interrupted command, and left as it is: {name_some(edited, 10)}")
            changes = {path: change for path, change in changes.items() if path not in edited}
        harness.land(Change(tuple(changes.values()), Origin.HARNESS, label="rollback"))

    def _stop_git(self) -> None:
        """A `git commit` that outlived its dwch must not commit after the rest was taken back."""
        if not self.record.tree:
            return
        import psutil

        from dwch._support.process_search import processes_where

        orphans = processes_where(lambda each: self.message_option in each.cmdline())
        for process in orphans:
            with suppress(psutil.NoSuchProcess):
                process.terminate()  # on this signal git removes its lock files
        psutil.wait_procs(orphans, timeout=_STOP_SECONDS)

    def _forget(self) -> None:
        if self.record.folder:
            shutil.rmtree(self.folder, ignore_errors=True)
        self._harness.get(Vault).save(self._harness.store / PENDING_COMMIT, None)


@contextmanager
def all_or_nothing(workspace: Workspace) -> Iterator[Attempt]:
    """Take back what the body did, unless it ends or makes a commit."""
    harness, git = workspace.harness, workspace.git
    with _commit_lock(harness):
        _conclude_killed(harness)
        record = AttemptRecord(git.head(), "", git.branch(), os.getpid(), f"commit-{os.urandom(6).hex()}")
        attempt = Attempt(harness, record)
        with harness.lock():
            record.state = workspace.unchanged_state().hex()
            attempt.save()
        try:
            yield attempt
        except BaseException:
            attempt.conclude(killed=False)
            raise
        attempt.complete()


def recover(harness: Harness) -> None:
    with suppress(_BusyError), _commit_lock(harness):
        _conclude_killed(harness)


def refuse_if_another_commits(harness: Harness) -> None:
    """If that attempt failed, it would put its old state over ours."""
    if (record := _load(harness)) and record.pid != os.getpid():
        raise _BusyError


def _conclude_killed(harness: Harness) -> None:
    if record := _load(harness):
        Attempt(harness, record).conclude(killed=True)


def _load(harness: Harness) -> AttemptRecord | None:
    path = harness.store / PENDING_COMMIT
    if (content := harness.get(Vault).load(path, limit=_LARGEST_RECORD)) is None:
        return None
    if not (fields := parse_stored(content, str(path))):
        raise DwchError(f"{path} is damaged", hint=f"see that {STATE_FILE} agrees with the last commit, then delete it")
    return convert(fields, AttemptRecord, str(path))


def _commit_lock(harness: Harness) -> AbstractContextManager[object]:
    """Tells a live commit from a dead one. It is not the project's lock, which git hooks must not hold up."""
    harness.make_folder(harness.store)
    try:
        return FileLock(harness.store / "commit.lock").acquire(blocking=False)
    except Timeout:
        raise _BusyError from None
