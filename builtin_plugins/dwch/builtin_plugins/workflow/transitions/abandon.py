"""Giving up a phase. Nothing that refuses a commit can keep it open."""

from contextlib import suppress

from dwch.builtin_plugins.workflow.commits import owned
from dwch.builtin_plugins.workflow.commits.attempt import all_or_nothing
from dwch.builtin_plugins.workflow.commits.branch import require_branch
from dwch.builtin_plugins.workflow.commits.commit import HookError, commit_lifecycle, commit_lines
from dwch.builtin_plugins.workflow.conflicts.files import suspects
from dwch.builtin_plugins.workflow.state.steps import NEW_GOAL
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges
from dwch.builtin_plugins.workflow.tasks.unticked import unticked_files
from dwch.builtin_plugins.workflow.transitions import phases
from dwch.hookspecs import DwchError, Harness, Masks, Outcome


def abandon(workspace: Workspace) -> Outcome:
    workspace.require_open()
    harness, phase = workspace.harness, workspace.state.phase
    phases.confirm(harness, "abandon", f"Abandon the phase {phase.name}?")
    paths = _unfinished(workspace)
    if phase.resolving:  # its state is not in the file that an attempt would put back
        phases.close_phase(workspace, "abandoned")
        made, place = "", "left unstaged"
    elif phase.kind == "ask" or _has_unticked(workspace):
        made, place = _close(harness, None), "left uncommitted"
    else:
        require_branch(workspace, remembered=False)
        made, place = _close_with_commit(harness, paths)
    phases.record_closing(Workspace(harness))
    lines = [*commit_lines(made), f"abandoned: phase {phase.name}"]
    lines += [f"unverified work, {place}: {', '.join(paths)}"] if paths else []
    data = {"phase": phase.name, "commit": made, "paths": paths}
    return Outcome("\n".join(lines), data=data, next=NEW_GOAL)


def _unfinished(workspace: Workspace) -> list[str]:
    """The task's files, less those that a commit could take only with the person's approval."""
    with suppress(DwchError):  # a broken plan must not prevent this
        work = TaskChanges(workspace, workspace.current())
        if workspace.state.phase.kind == "ask":
            return sorted(work.paths)
        theirs = {*work.predating(), *work.uncommitted, *work.rewritten(), *suspects(workspace, work.change)}
        if masks := workspace.harness.find(Masks):  # a commit would make a copy of a withheld file public
            shown = masks.change(work.change).files
            theirs |= {file.path for file in shown if file.after and b":withheld-line]" in file.after.content}
        return sorted(path for path in work.paths if path not in theirs and not owned.is_foreign(workspace, path))
    return []


def _has_unticked(workspace: Workspace) -> bool:
    with suppress(DwchError):
        return bool(unticked_files(TaskChanges(workspace, workspace.current())))
    return False


def _close_with_commit(harness: Harness, paths: list[str]) -> tuple[str, str]:
    """The hash, and where the paths are. Each try commits less than the one before."""
    try:
        made = _close(harness, paths)
    except DwchError as error:
        refusal = error
    else:
        return made, "in that commit" if made else "left uncommitted"
    place = f"left uncommitted, as {'a git hook' if isinstance(refusal, HookError) else 'git'} refused it"
    if paths:
        with suppress(DwchError):
            return _close(harness, []), place
    _close(harness, None)
    harness.ui.warn(f"the phase is closed with no commit: {refusal}")
    return "", place


def _close(harness: Harness, paths: list[str] | None) -> str:
    """With None for the paths, there is no commit."""
    workspace = Workspace(harness)
    workspace.require_open()
    phase = workspace.state.phase
    with all_or_nothing(workspace) as attempt:
        with workspace.editing() as state:
            state.forget_verification()
            if phase.kind != "ask":
                state.plan.frozen, state.plan.revising, state.plan.carried = False, False, []
        phases.close_phase(workspace, "abandoned")
        if paths is None:
            return ""
        return commit_lifecycle(workspace, attempt, f"chore: abandon phase {phase.name}", paths)
