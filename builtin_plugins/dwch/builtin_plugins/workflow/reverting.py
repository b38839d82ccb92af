"""Taking back a task's commit with a new one. History is never rewritten."""

from __future__ import annotations

import re
import stat
from dataclasses import dataclass

from dwch.builtin_plugins.workflow import commits, consent, work
from dwch.builtin_plugins.workflow import state as state_file
from dwch.builtin_plugins.workflow.settings import STATE
from dwch.builtin_plugins.workflow.state import State
from dwch.builtin_plugins.workflow.workspace import Workspace
from dwch.hookspecs import Change, DwchError, FileChange, FileState, Origin, Outcome

# dwch 0.4.0 wrote no trailer: its commits are known by their subjects, and by touching the state.
_OLD_TASK = re.compile(r"task ([a-z0-9-]+): applied and verified")
_OLD_LIFECYCLE = re.compile(r"chore: (start \w+ phase|close phase|abandon phase|rollback task) \S+")
_TASK_MARKS = ("task", "planning", "ask")
_LOOK_BACK = 1000


@dataclass(frozen=True)
class _TaskCommit:
    hash: str
    kind: str
    task: str


def roll_back(workspace: Workspace, task_id: str) -> Outcome:
    harness = workspace.harness
    commits.require_branch(workspace)
    target = _find(workspace, task_id)
    earlier, change = _state_before(workspace, target), _inverse(workspace, target)
    phase = workspace.state.phase
    if workspace.open and phase.name != earlier.phase.name and work.Work(workspace, workspace.current()).paths:
        raise DwchError(f"the phase {phase.name} has unfinished work", hint="finish it, or dwch abandon --yes")
    consent.require(harness, "rollback", f"Revert task {target.task} ({target.hash[:7]})?")
    harness.land(change)
    workspace = Workspace(harness)  # the plan file may just have been reverted
    try:
        with commits.all_or_nothing(workspace):
            _restore_state(workspace, earlier, target)
            subject, paths = f"chore: rollback task {target.task}", [file.path for file in change.files]
            made = commits.commit_lifecycle(workspace, subject, paths, f"rollback {target.hash}")
    except BaseException:
        back = tuple(FileChange(file.path, harness.read(file.path), file.before) for file in change.files)
        harness.land(Change(back, Origin.HARNESS, label="rollback"))
        raise
    harness.journal.add("rollback", reverts=target.hash, hash=made, task_id=target.task)
    work.begin(workspace)
    text = "\n".join([*commits.announce(made), f"rolled back task {target.task}"])
    data = {"task": target.task, "reverted": target.hash, "commit": made}
    return Outcome(text, data=data, next="dwch next" if workspace.open else 'dwch ask "GOAL"')


def _find(workspace: Workspace, task_id: str) -> _TaskCommit:
    """The newest task commit that has not been reverted."""
    git, reverted = workspace.git, set()
    layout = "--format=%H%n%s%n%(trailers:key=Dwch,valueonly,unfold)"
    log = git.run("log", "-z", "--first-parent", "--no-show-signature", f"-{_LOOK_BACK}", layout) if git.head() else b""
    for record in log.decode(errors="replace").split("\0")[:-1]:
        commit, subject, trailer = record.split("\n", 2)
        mark = trailer.split()
        if not mark and (old := _OLD_TASK.fullmatch(subject)) and STATE in _entries(workspace, commit):
            mark = ["task", old[1]]
        if mark[:1] == ["rollback"]:
            reverted.update(mark[1:])
        elif mark and mark[0] in _TASK_MARKS and commit not in reverted and _entries(workspace, commit):
            if task_id not in ("", mark[-1]):
                raise DwchError(f"the last committed task is '{mark[-1]}'", hint="roll tasks back newest first")
            return _TaskCommit(commit, mark[0], mark[-1])
        elif not mark and not task_id and not _OLD_LIFECYCLE.fullmatch(subject):
            hint = "git revert is for your own commits; dwch rollback TASK reaches past them"
            raise DwchError(f"the commit {commit[:7]} ({subject}) is not one of dwch's", hint=hint)
    raise DwchError("there is no task commit to roll back", hint="dwch undo takes back an uncommitted apply")


def _entries(workspace: Workspace, commit: str) -> dict[str, int]:
    """The paths of this project that a commit changed, each with its mode in the parent (0 if it was new)."""
    options = ("-z", "-r", "--root", "--no-renames", "--no-commit-id", "--relative")
    items = workspace.git.listing("diff-tree", *options, commit)
    return {path: int(details[1:7], 8) for details, path in zip(items[::2], items[1::2], strict=True)}


def _inverse(workspace: Workspace, target: _TaskCommit) -> Change:
    harness, git, files = workspace.harness, workspace.git, []
    # The person's settings and notes ride along in task commits, and are not the task's to take back.
    tasks_own = (workspace.plan_path, workspace.deviation_path(target.task))
    modes = {
        path: mode
        for path, mode in _entries(workspace, target.hash).items()
        if not commits.is_own(workspace, path) or path in tasks_own
    }
    dirty = git.dirty()
    later = git.listing("diff", "-z", "--name-only", "--no-renames", "--relative", target.hash, "HEAD")
    if edited := [path for path in modes if path in dirty or path in later]:
        hint = f"stash or revert those edits, or merge by hand: git revert {target.hash[:7]}"
        raise DwchError(f"changed since the task was committed: {', '.join(edited)}", hint=hint)
    for path, mode in modes.items():
        now, content = harness.read(path), git.content(path, f"{target.hash}^") if mode else None
        same_kind = now and (now.executable, now.symlink) == (mode == 0o100755, stat.S_ISLNK(mode))
        after = None if content is None else FileState(content, now.mode if now and same_kind else mode)
        files.append(FileChange(path, now, after))
    return Change(tuple(file for file in files if file.before != file.after), Origin.RESTORE, label="rollback")


def _state_before(workspace: Workspace, target: _TaskCommit) -> State:
    """From the journal, or else (in a clone, or after dwch 0.4.0) from the parent commit."""
    if target.kind == "ask":
        return workspace.state
    made = (entry for entry in workspace.harness.journal.entries("commit") if entry.data["hash"] == target.hash)
    content = next((entry.data["state"].encode() for entry in made), None)
    content = content or workspace.git.content(STATE, f"{target.hash}^")
    if not content:
        raise DwchError(f"the state before {target.hash[:7]} is not known", hint=f"git revert {target.hash[:7]}")
    return state_file.load(content)


def _restore_state(workspace: Workspace, earlier: State, target: _TaskCommit) -> None:
    branch, plan = workspace.git.branch(), workspace.state.plan
    if target.kind == "task" and earlier.plan.frozen and workspace.plan_is_frozen:  # a plan adopted since stays
        earlier.plan.version, earlier.plan.sha256 = plan.version, plan.sha256
    with workspace.editing() as state:
        count = state.rollback.count + 1
        for table in State.__struct_fields__:
            setattr(state, table, getattr(earlier, table))
        state.phase.reopened, state.phase.branch = "", branch
        state.rollback.count, state.session.last_commit_date = count, state_file.now()
        state.forget_verification()
