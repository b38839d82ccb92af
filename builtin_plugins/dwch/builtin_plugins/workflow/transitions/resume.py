"""Opening a paused phase again. Its saved work is deleted only once all of it is back in the files."""

from msgspec.structs import replace

from dwch._support.clock import timestamp
from dwch.builtin_plugins.workflow.commits.attempt import all_or_nothing
from dwch.builtin_plugins.workflow.commits.branch import require_branch
from dwch.builtin_plugins.workflow.commits.model_words import as_text
from dwch.builtin_plugins.workflow.conflicts.merging import Merged, merge
from dwch.builtin_plugins.workflow.events import Resumed
from dwch.builtin_plugins.workflow.state import paused, scaffold
from dwch.builtin_plugins.workflow.state.paused import PausedFile, PausedPhase
from dwch.builtin_plugins.workflow.state.tables import PhaseTable
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.transitions import phases
from dwch.builtin_plugins.workflow.transitions.set_aside import offer_to_pause
from dwch.hookspecs import (
    Change,
    Consent,
    DwchError,
    FileChange,
    FileState,
    Harness,
    Origin,
    Outcome,
    RefusedError,
    name_some,
)
from dwch.hookspecs.constants import RESUME_LABEL, SCRIPT_LABEL


def resume(harness: Harness, name: str, *, this_branch: bool, with_conflicts: bool) -> Outcome:
    workspace = Workspace(scaffold.ensure(harness))  # another branch, or `git clean`, may have taken it away
    harness = workspace.harness
    record = paused.named(harness, name, workspace.git.branch())
    if harness.ui.interactive and workspace.blocks_a_new_phase:
        workspace = offer_to_pause(workspace)
    workspace.require_none_open()
    phase = _phase(workspace, record, this_branch=this_branch)
    work = paused.work_of(harness, record)
    present = {file.path: harness.read(file.path) for file in work.files}
    merged = {file.path: merge(harness, file.before, file.after, present[file.path]) for file in work.files}
    if not with_conflicts:
        _require_no_conflict(merged)
    phase.conflicts = [*phase.conflicts, *(path for path, result in merged.items() if result.marked)]

    with all_or_nothing(workspace) as attempt:
        attempt.record.resumed = Resumed(record.id)
        attempt.save()
        with workspace.editing() as state:
            state.phase, phase.opened_at = phase, timestamp()  # what other phases did meanwhile is none of its history
            state.forget_verification()
            state.failures = {record.task: record.failure} if record.failure and phase.kind == record.phase.kind else {}
        task = workspace.current()
        phases.record_opening(workspace)
        in_task = harness.derive(task=task.id)
        if work.shown and (consent := in_task.find(Consent)):
            consent.give(work.shown)
        for label, by_script in ((RESUME_LABEL, False), (SCRIPT_LABEL, True)):
            files = _put_back([file for file in work.files if file.by_script == by_script], present, merged)
            # The doubt guards saw these files when the reply came. The path policies are asked again.
            attempt.land(Change(files, Origin.EXECUTOR, label=label, force=True), task=task.id)
        for kind, data in work.entries:
            in_task.journal.add(kind, **data)
        unmerged = [_put_beside(workspace, record, file) for file in work.files if merged[file.path].failed]
    paused.remove(harness, record)

    back = [path for path, result in merged.items() if not (result.marked or result.failed)]
    lines = [f"resumed {task.label}"]
    lines += [f"back in place: {name_some(back, 20)}"] if back else []
    lines += [f"in conflict, with both sides marked: {name_some(phase.conflicts, 20)}"] if phase.conflicts else []
    step = "dwch watch; or dwch next for the prompt" + (", or dwch verify" if back and not phase.conflicts else "")
    data = {"phase": phase.name, "task": task.id, "paths": list(merged), "conflicts": phase.conflicts}
    return Outcome("\n".join([*lines, *unmerged]), data=data, next=step)


def drop(harness: Harness, name: str) -> Outcome:
    workspace = Workspace(scaffold.ensure(harness))
    record = paused.named(harness, name, workspace.git.branch())
    files = f", with its changes to {name_some(record.paths, 10)}" if record.paths else ""
    phases.confirm(harness, "resume --drop", f"Delete the paused {record.label}{files}?")
    paused.remove(harness, record)
    return Outcome(f"deleted the paused {record.label}", data={"phase": record.phase.name}, next="dwch status")


def _phase(workspace: Workspace, record: PausedPhase, *, this_branch: bool) -> PhaseTable:
    """If the plan has moved on, the task goes on as a change of its own, and so its work is never stranded."""
    branch, home = require_branch(workspace), record.phase.branch
    if home and branch != home and not this_branch:
        hint = f"git switch {home}; or, to carry on here, dwch resume --this-branch"
        raise DwchError(f"{record.label} was paused on the branch '{home}', and you are on '{branch}'", hint=hint)
    phase = replace(record.phase, branch=branch)
    if phase.kind != "development" or _is_still_planned(workspace, record):
        return phase
    workspace.harness.ui.warn(f"the plan has moved on, so {record.label} goes on as a change with no plan")
    return replace(phase, kind="ask", goal=as_text(record.goal), paths=record.paths, reopened="")


def _is_still_planned(workspace: Workspace, record: PausedPhase) -> bool:
    state = workspace.state
    if not workspace.plan_is_frozen or state.plan.sha256 != record.plan or state.plan.revising:
        return False
    if record.phase.reopened:
        return record.task in state.outcomes
    return [task.id for task in workspace.pending(workspace.frozen_plan())[:1]] == [record.task]


def _require_no_conflict(merged: dict[str, Merged]) -> None:
    if paths := [path for path, result in merged.items() if result.marked or result.failed]:
        message = f"not resumed, as the paused work conflicts with later changes to: {name_some(paths, 20)}"
        raise RefusedError(message, hint="dwch resume --with-conflicts keeps both sides, for the model to resolve")


def _put_back(
    files: list[PausedFile], present: dict[str, FileState | None], merged: dict[str, Merged]
) -> tuple[FileChange, ...]:
    changes = (
        FileChange(
            file.path,
            present[file.path],
            merged[file.path].file,
            moved_from=file.moved_from,
            executable=file.executable,
        )
        for file in files
    )
    return tuple(each for each in changes if each.before != each.after or (each.after and each.executable is not None))


def _put_beside(workspace: Workspace, record: PausedPhase, file: PausedFile) -> str:
    """Keep the task's version of a file that cannot be merged, and say where."""
    harness = workspace.harness
    if not file.after:
        return f"{file.path} is kept, although the task deleted it, as it has changed since"
    copy = harness.store / "paused" / f"{record.id}-unmerged" / file.path
    harness.save(copy, file.after.content)
    return f"{file.path} cannot be merged, and stays as it is now; the task's version is {copy}"
