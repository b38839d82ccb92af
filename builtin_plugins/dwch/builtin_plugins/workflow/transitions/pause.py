"""Setting a phase aside. Its work is saved before it leaves the files, and a kill undoes the whole step."""

import os
from contextlib import suppress

from msgspec.structs import replace

from dwch._support.clock import timestamp
from dwch.builtin_plugins.workflow.commits import staged
from dwch.builtin_plugins.workflow.commits.attempt import Attempt, all_or_nothing
from dwch.builtin_plugins.workflow.commits.branch import require_branch
from dwch.builtin_plugins.workflow.commits.commit import commit_lifecycle, commit_lines
from dwch.builtin_plugins.workflow.events import MessageProposed, Paused, WorkRewritten
from dwch.builtin_plugins.workflow.state import paused, tables
from dwch.builtin_plugins.workflow.state.paused import PausedFile, PausedPhase, PausedWork
from dwch.builtin_plugins.workflow.state.workspace import Workspace, write
from dwch.builtin_plugins.workflow.steering.choices import Choices
from dwch.builtin_plugins.workflow.steering.events import ContextChosen
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges
from dwch.builtin_plugins.workflow.tasks.unticked import require_all_kept
from dwch.builtin_plugins.workflow.transitions import phases
from dwch.hookspecs import STATE_FILE, Change, DwchError, FileChange, FileState, Origin, Outcome, name_some
from dwch.hookspecs.events import Attached, Event, PhaseClosed, ReviewWanted, Said

_CARRIED = (Said, ReviewWanted, MessageProposed, WorkRewritten)


def pause(workspace: Workspace) -> Outcome:
    harness, task, state = workspace.harness, workspace.current(), workspace.state
    work = TaskChanges(workspace, task)
    _require_separable(work)
    require_all_kept(work)  # after a merge, its lines would be elsewhere
    record = PausedPhase(
        id=os.urandom(6).hex(),
        at=timestamp(),
        phase=replace(state.phase),
        task=task.id,
        label=task.label,
        goal="\n\n".join(filter(None, [task.title, task.goal])),
        plan=state.plan.sha256,
        paths=work.paths,
        failure=state.failures.get(task.id),
    )
    kept, name = _kept(work), state.phase.name
    taken_out = tuple(FileChange(file.path, file.after, file.before) for file in kept.files)
    try:
        with all_or_nothing(workspace) as attempt:
            attempt.record.paused = Paused(record.id, task=task.id)
            paused.save(harness, record, kept)
            attempt.land(Change(taken_out, Origin.RESTORE, label=f"pause {name}"))
            made = _close(Workspace(harness), attempt)
    except DwchError:
        if all(harness.read(file.path) == file.after for file in kept.files):
            paused.remove(harness, record)
        raise
    harness.journal.record(PhaseClosed(name, "paused"))
    lines = [*commit_lines(made), f"paused {task.label}, as {name}"]
    lines += [f"set aside until you resume: {name_some(work.paths, 20)}"] if work.paths else []
    data = {"phase": name, "task": task.id, "paths": work.paths, "commit": made}
    return Outcome("\n".join(lines), data=data, next='dwch ask "GOAL" for other work; later, dwch resume')


def _require_separable(work: TaskChanges) -> None:
    if work.workspace.state.phase.resolving:
        hint = "finish it, or: dwch abandon --yes"
        raise DwchError("this task resolves git's conflicts, which cannot be set aside", hint=hint)
    if conflicts := sorted(set(work.paths).intersection(work.workspace.git.unmerged())):
        message = f"git has conflicts in the task's files: {name_some(conflicts, 10)}"
        raise DwchError(message, hint="resolve them first, and mark them with git add")
    if moved := work.submodules():
        message = f"the task has moved the submodule {moved[0]}, which cannot be set aside"
        raise DwchError(message, hint="finish the task first")
    statuses = {path: work.dirty[path] for path in work.paths if path in work.dirty}
    staged.require_copies(work.workspace, statuses, "not paused: it cannot set aside")


def _kept(work: TaskChanges) -> PausedWork:
    by_scripts, undone = work.by_scripts(), work.undone()
    files = [
        PausedFile(
            file.path,
            _as_found(file),
            file.after,
            file.moved_from,
            by_script=file.path in by_scripts,
            executable=work.executable.get(file.path),
        )
        for file in work.change.files
    ]
    events = (each for each in work.events(Event) if isinstance(each, _CARRIED))
    standing = (each for each in events if not (isinstance(each, MessageProposed) and each.change in undone))
    harness, opened_at = work.workspace.harness, work.workspace.state.phase.opened_at
    chosen = (
        each for each in harness.journal.read(ContextChosen, Attached, since=opened_at) if each.task == work.task.id
    )
    places = Choices(work.workspace, work.task).latest.places
    shown = harness.readable(dict.fromkeys([*work.task.files, *work.paths, *(place.path for place in places)]))
    return PausedWork(files, [(each.kind, each.data()) for each in (*standing, *chosen)], shown)


def _as_found(file: FileChange) -> FileState | None:
    """A version that comes from git has no mode."""
    if file.before and not file.before.mode and file.after:
        return FileState(file.before.content, file.after.mode)
    return file.before


def _close(workspace: Workspace, attempt: Attempt) -> str:
    """A tracked `state.toml` is left clean where possible, so that git lets the person change branches."""
    phase = workspace.state.phase
    with workspace.editing() as state:
        state.forget_verification()
    phases.close_phase(workspace, "paused")
    if phase.kind == "ask":
        _put_committed_state_back(workspace)
        return ""
    try:
        require_branch(workspace)
    except DwchError:  # a merge may be the very reason for the pause
        return ""
    if phase.branch not in ("", workspace.git.branch()):
        return ""
    return commit_lifecycle(workspace, attempt, f"chore: pause phase {phase.name}")


def _put_committed_state_back(workspace: Workspace) -> None:
    """Unless that would lose progress, which it does not if the `ask` is all that has changed."""
    content, state = workspace.git.content(STATE_FILE), workspace.state
    committed = None
    with suppress(DwchError):
        committed = tables.load(content) if content else None
    lasting = ("plan", "outcomes", "follow_ups", "rollback")
    same = committed and all(getattr(committed, name) == getattr(state, name) for name in lasting)
    if content and committed and same and committed.phase.status != "open":
        write(workspace.harness, {STATE_FILE: content}, "state")
