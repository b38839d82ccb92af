"""Taking back a task's commit with a new one. History is never rewritten."""

import stat
from contextlib import suppress

from dwch._support.clock import timestamp
from dwch.builtin_plugins.workflow.commits import history, modes, owned
from dwch.builtin_plugins.workflow.commits.attempt import all_or_nothing
from dwch.builtin_plugins.workflow.commits.branch import require_branch
from dwch.builtin_plugins.workflow.commits.commit import commit_lifecycle, commit_lines
from dwch.builtin_plugins.workflow.commits.history import TaskCommit
from dwch.builtin_plugins.workflow.commits.index import hidden_from_status
from dwch.builtin_plugins.workflow.state import migration, tables
from dwch.builtin_plugins.workflow.state.tables import State
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges, from_checkpoints, note_beginning
from dwch.builtin_plugins.workflow.transitions import phases
from dwch.hookspecs import (
    STATE_FILE,
    Access,
    Change,
    DwchError,
    FileChange,
    FileState,
    Origin,
    Outcome,
    digest,
    name_some,
)
from dwch.hookspecs.events import RolledBack


def roll_back(workspace: Workspace, task_id: str) -> Outcome:
    harness = workspace.harness
    require_branch(workspace)
    target = history.latest(workspace, task_id)
    head = workspace.git.head()
    earlier, inverse = _state_before(workspace, target), _Inverse(workspace, target)
    tracked, (ignored, left) = inverse.committed(), inverse.uncommitted()
    phase = workspace.state.phase
    if workspace.open and phase.name != earlier.phase.name and TaskChanges(workspace, workspace.current()).paths:
        raise DwchError(f"the phase {phase.name} has unfinished work", hint="finish it, or dwch abandon --yes")
    if amended := inverse.amended():
        harness.ui.warn(f"that commit was amended, so this also reverts the changes to {name_some(amended, 10)}")
    phases.confirm(harness, "rollback", f"Revert {target.label} ({target.hash[:7] or 'no commit'})?")
    with all_or_nothing(workspace) as attempt:
        if attempt.record.head != head:
            raise DwchError("another commit was made meanwhile", hint="run the command again")
        entry = history.key(target.event) if target.event else ""
        attempt.record.rolled_back = RolledBack("", target.hash, target.task, entry, task=harness.task)
        attempt.land(Change((*tracked, *ignored), Origin.RESTORE, label="rollback"))
        workspace = Workspace(harness)  # the plan file may just have been reverted
        _restore_state(workspace, earlier, target)
        name = target.label if target.kind == "ask" else f"task {target.task}"
        subject, paths = f"chore: rollback {name}", [file.path for file in tracked]
        mark = f"rollback {target.hash}".strip()
        made = commit_lifecycle(workspace, attempt, subject, paths, mark, inverse.executable())
    theirs = inverse.earlier_edits(tracked)
    harness.land(Change(tuple(theirs), Origin.RESTORE, label="rollback"))
    note_beginning(workspace)
    lines = [*commit_lines(made), f"rolled back {target.label}"]
    lines += [f"put back with no commit: {', '.join(file.path for file in ignored)}"] if ignored else []
    lines += [f"your earlier edits are back, uncommitted: {', '.join(file.path for file in theirs)}"] if theirs else []
    lines += [f"not put back, as it was edited since or has no checkpoint: {', '.join(left)}"] if left else []
    data = {"task": target.task, "subject": target.subject, "reverted": target.hash, "commit": made}
    return Outcome("\n".join(lines), data=data, next="dwch next" if workspace.open else 'dwch ask "GOAL"')


class _Inverse:
    """What takes a task's files back. It deletes a committed file only if git says that the file was new."""

    def __init__(self, workspace: Workspace, target: TaskCommit) -> None:
        self._workspace = workspace
        self._harness = workspace.harness
        self._git = workspace.git
        self._target = target
        event = target.event
        self._written = event.files if event else {}
        self._uncommitted = event.uncommitted if event else ()
        self._predating = event.predating if event else ()
        self._found = from_checkpoints(self._harness, self._written)
        # The person's settings and notes join task commits, but a rollback leaves them alone.
        tasks_own = (workspace.plan_path, workspace.deviation_path(target.task))
        self._paths = [path for path in target.paths if not owned.is_own(workspace, path) or path in tasks_own]

    def committed(self) -> list[FileChange]:
        if self._paths:
            self._require_untouched(self._paths)
        return [file for file in map(self._reverted, self._paths) if file.before != file.after]

    def amended(self) -> list[str]:
        """The files that the commit has gained since dwch made it."""
        event = self._target.event
        is_remade = event and event.hash != self._target.hash
        return [path for path in self._paths if path not in self._written] if is_remade else []

    def executable(self) -> dict[str, bool]:
        """The earlier modes that git cannot see on the disk."""
        earlier = {path: self._target.paths[path].mode for path in self._paths}
        asked = {path: mode == 0o100755 for path, mode in earlier.items() if stat.S_ISREG(mode)}
        return modes.unseen(self._git, asked, {})

    def uncommitted(self) -> tuple[list[FileChange], list[str]]:
        """The changes to files that git did not take, and the paths of those that cannot go back."""
        files, left = [], []
        for path in self._uncommitted:
            now, written = self._harness.read(path), self._written[path]
            present = digest(now.content) if now else None
            if present == written.before:
                continue
            has_copy = path in self._found or not written.before
            if present == written.after and has_copy and not self._harness.judge(path, Access.WRITE, Origin.RESTORE):
                files.append(FileChange(path, now, self._found.get(path)))
            else:
                left.append(path)
        return files, left

    def earlier_edits(self, reverted: list[FileChange]) -> list[FileChange]:
        """Bring back what the person had not committed when the task began, and what went into its commit."""
        files = []
        for file in (file for file in reverted if file.path in self._predating and file.path in self._found):
            # If a rebase has brought other changes into the file, the checkpoint's copy would undo them.
            if self._written[file.path].after == (digest(file.before.content) if file.before else None):
                files.append(FileChange(file.path, self._harness.read(file.path), self._found[file.path]))
        return [file for file in files if file.before != file.after]

    def _require_untouched(self, paths: list[str]) -> None:
        harness, git, commit = self._harness, self._git, self._target.hash
        if moved := [path for path in paths if self._target.paths[path].submodule]:
            raise DwchError(f"the task's commit changed the submodule {moved[0]}", hint=f"git revert {commit[:7]}")
        later = git.listing("diff-tree", "-z", "-r", "--name-only", "--relative", commit, "HEAD")
        edited = {*git.dirty(*paths), *later}
        hidden = {path: harness.read(path) for path in hidden_from_status(git, harness.root, paths)}
        if absent := [path for path, file in hidden.items() if not file]:
            message = f"outside the sparse checkout, or deleted by hand: {name_some(absent, 10)}"
            raise DwchError(message, hint="check those files out (git sparse-checkout add FOLDER), then try again")
        edited.update(path for path, file in hidden.items() if file and not git.holds(path, file.content))
        # Git does not list an ignored file that has taken the place of one that the task deleted.
        deleted = (path for path in paths if self._target.paths[path].deleted)
        edited.update(path for path in deleted if harness.read(path))
        if changed := [path for path in paths if path in edited]:
            hint = f"stash or revert those edits, or merge by hand: git revert {commit[:7]}"
            raise DwchError(f"changed since the task was committed: {', '.join(changed)}", hint=hint)

    def _reverted(self, path: str) -> FileChange:
        now, mode = self._harness.read(path), self._target.paths[path].mode
        if not mode:
            return FileChange(path, now, None)
        same_kind = now and (now.executable, now.symlink) == (mode == 0o100755, stat.S_ISLNK(mode))
        return FileChange(path, now, FileState(self._old_content(path, now), now.mode if now and same_kind else mode))

    def _old_content(self, path: str, now: FileState | None) -> bytes:
        """The very bytes that were on disk, if a checkpoint has them: filters and line endings lose some in git."""
        git, parent = self._git, f"{self._target.hash}^"
        if (found := self._found.get(path)) and git.holds(path, found.content, parent):
            return found.content
        try:
            old = git.content(path, parent)
        except DwchError as error:
            message = f"nothing was changed, as git cannot give the earlier {path}:\n{error}"
            raise DwchError(message, hint="fix that (for Git LFS: git lfs fetch --all), then try again") from None
        assert old is not None
        with suppress(DwchError):
            return _with_endings_of(now.content, git.content(path) or b"", old) if now else old
        return old


def _with_endings_of(on_disk: bytes, checked_out: bytes, old: bytes) -> bytes:
    """If the file on disk has other line endings than a checkout would give it, its old content gets them too."""

    def plain(content: bytes) -> bytes:
        return content.replace(b"\r\n", b"\n")

    if on_disk == checked_out or plain(on_disk) != plain(checked_out) or b"\0" in old:
        return old
    return plain(old).replace(b"\n", b"\r\n") if b"\r\n" in on_disk else plain(old)


def _state_before(workspace: Workspace, target: TaskCommit) -> State:
    """From the journal, or else (in a clone, or after dwch 0.4.0) from the parent commit."""
    if target.kind == "ask":
        return workspace.state
    content = target.event.state.encode() if target.event else workspace.git.content(STATE_FILE, f"{target.hash}^")
    if not content:
        raise DwchError(f"the state before {target.hash[:7]} is not known", hint=f"git revert {target.hash[:7]}")
    return tables.load(content)


def _restore_state(workspace: Workspace, earlier: State, target: TaskCommit) -> None:
    branch, plan = workspace.git.branch(), workspace.state.plan
    if target.kind == "task" and earlier.plan.frozen and workspace.plan_is_frozen:  # a plan adopted since stays
        earlier.plan.version, earlier.plan.sha256 = plan.version, plan.sha256
    migration.upgrade(earlier, workspace)
    with workspace.editing() as state:
        count = state.rollback.count + 1
        for table in State.__struct_fields__:
            setattr(state, table, getattr(earlier, table))
        state.phase.reopened, state.phase.branch = "", branch
        state.rollback.count, state.session.last_commit_date = count, timestamp()
        state.forget_verification()
