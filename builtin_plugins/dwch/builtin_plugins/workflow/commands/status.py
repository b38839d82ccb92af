"""`dwch status`. It starts no program, not even git."""

from collections.abc import Iterator
from datetime import datetime

from dwch.builtin_plugins.workflow.state import paused, tables
from dwch.builtin_plugins.workflow.state.operations import visible_operation
from dwch.builtin_plugins.workflow.state.paused import PausedPhase
from dwch.builtin_plugins.workflow.state.workspace import Workspace, exists
from dwch.builtin_plugins.workflow.tasks import deviations
from dwch.hookspecs import DwchError, Harness, Outcome, PhaseKind, StepKind, Task, Workflow, name_some, one_line

_ACTIVITIES = {"ask": "Working on", "planning": "Planning", "development": "Carrying out the plan for"}
_ENDINGS = {"closed": "is finished", "abandoned": "was abandoned"}
_LONGEST_GOAL = 200


def status(harness: Harness) -> Outcome:
    if harness.in_repository and not exists(harness.project) and not _has_work_elsewhere(harness):
        text = "No task is open. dwch has done no work in this project yet."
        return Outcome(text, data={"task": None, "pending": False, "paused": []}, next='dwch ask "GOAL"')
    workspace = Workspace(harness)
    state, waiting = workspace.state, paused.waiting(harness)
    task, planned = None, []
    try:
        if state.plan.frozen and workspace.plan:
            planned = workspace.planned_tasks(workspace.plan)
        step = harness.get(Workflow).next_step()
        task, advice = step.task, step.advice
        if waiting and not workspace.open:
            advice = "dwch resume" + (f"; or {advice}" if step.kind is StepKind.IDLE else "")
    except DwchError as error:
        harness.ui.warn(str(error))
        advice = error.hint
    lines = [*_phase(workspace), *_plan(workspace, planned), *(_task(workspace, task) if task else ())]
    if not workspace.open and (operation := visible_operation(harness)):
        lines.append(f"A `git {operation.name}` has stopped, and waits for you.")
        advice = f'dwch ask "Resolve the conflicts"; or, if none is left, git {operation.name} --continue'
    data = tables.as_dict(state) | {
        "task": task and task.id,
        "pending": any(each.id not in state.outcomes for each in planned),
        "paused": [{"phase": each.phase.name, "goal": each.phase.goal, "paths": each.paths} for each in waiting],
    }
    return Outcome("\n".join([*lines, *map(_paused, waiting)]), data=data, next=advice)


def _has_work_elsewhere(harness: Harness) -> bool:
    """A committed workspace belongs to its branch. The error for a missing one then names the way to that work."""
    from dwch.hookspecs.events import PhaseOpened

    return bool(harness.journal.read(PhaseOpened) or visible_operation(harness))


def _phase(workspace: Workspace) -> Iterator[str]:
    phase = workspace.state.phase
    goal = _quoted(phase.goal) if phase.goal else phase.name
    if not workspace.open:
        known = phase.kind != "unset" and phase.status in _ENDINGS
        yield "No task is open." + (f" The last work, {goal}, {_ending(workspace)}." if known else "")
        return
    yield f"{_ACTIVITIES.get(phase.kind, 'Working on')} {goal}."
    branch = f", on the branch {one_line(phase.branch)}" if phase.branch else ""
    yield f"This is the phase {phase.name}{branch}" + (
        f", open since {_time(phase.opened_at)}." if phase.opened_at else "."
    )
    if phase.conflicts:
        yield f"It resolves the conflicts in {name_some(phase.conflicts, 10)}."


def _ending(workspace: Workspace) -> str:
    from dwch.hookspecs.events import Committed, RolledBack

    phase = workspace.state.phase
    is_one_task = phase.kind == "ask" and phase.status == "closed"
    events = workspace.harness.journal.read(Committed, RolledBack, since=phase.opened_at) if is_one_task else []
    commits = sum(isinstance(event, Committed) for event in events)
    return "was rolled back" if events and 2 * commits <= len(events) else _ENDINGS[phase.status]


def _plan(workspace: Workspace, planned: list[Task]) -> Iterator[str]:
    state = workspace.state
    closed = sum(task.id in state.outcomes for task in planned)
    if planned and (closed < len(planned) or state.phase.kind != "ask"):
        yield f"Plan v{state.plan.version} is frozen, with {closed} of {len(planned)} tasks closed."
    if state.plan.revising:
        yield "The plan is being revised." if workspace.open else "The plan needs revising."
    for name, reason in state.follow_ups.items():
        yield f"The task {name} was blocked, and has a follow-up: {one_line(reason)}"


def _task(workspace: Workspace, task: Task) -> Iterator[str]:
    verification, failure = workspace.state.verifications.get(task.id), workspace.state.failures.get(task.id)
    if task.kind is PhaseKind.DEVELOPMENT:
        yield f"The current task is {task.id}: {one_line(task.title)}"
    if verification and verification.ok and verification.fingerprint:
        yield f"The checks passed at {_time(verification.at)}" + (
            ", but only in part:" if verification.caveats else "."
        )
        yield from (f"  {one_line(caveat)}" for caveat in verification.caveats)
    elif failure:
        times = "once" if failure.count == 1 else f"{failure.count} times in a row"
        later = "" if verification else " The files have changed since."
        yield f"The checks have failed {times}, last in '{failure.check_name}'.{later}"
    else:
        yield "The checks have not run on the present files."
    path = workspace.deviation_path(task.id)
    if file := workspace.harness.read(path):
        yield "The model has departed from the plan:"
        yield from (f"  {one_line(each)}" for each in deviations.load(file.content, path))


def _paused(record: PausedPhase) -> str:
    changes = f"changes to {name_some(record.paths)}" if record.paths else "no changes"
    return f"Paused since {_time(record.at)}: {record.phase.name}, {one_line(record.label)}, with {changes}."


def _quoted(goal: str) -> str:
    line = goal.strip().partition("\n")[0]
    return f'"{one_line(line[:_LONGEST_GOAL])}{"..." if len(line) > _LONGEST_GOAL else ""}"'


def _time(stored: str) -> str:
    """In the person's time zone, and with no date if it is today."""
    try:
        time = datetime.fromisoformat(stored).astimezone()
    except (ValueError, OverflowError, OSError):  # the state may have been edited by hand
        return one_line(stored)
    return f"{time:%H:%M}" if time.date() == datetime.now().astimezone().date() else f"{time:%Y-%m-%d %H:%M}"
