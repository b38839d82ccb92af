"""What `dwch status` shows. It starts no program, not even git."""

from __future__ import annotations

from msgspec import to_builtins

from dwch.builtin_plugins.workflow.workspace import Workspace
from dwch.hookspecs import DwchError, Outcome, Task


def overview(workspace: Workspace) -> Outcome:
    state, harness = workspace.state, workspace.harness
    phase, plan, verify, failure = state.phase, state.plan, state.verify, state.failure
    task, total, pending = None, 0, False
    try:
        if plan.frozen and workspace.plan:
            total, pending = len(workspace.planned_tasks(workspace.plan)), bool(workspace.pending(workspace.plan))
        task = workspace.current() if workspace.open else None
        step = _next_step(workspace, task, pending=pending)
    except DwchError as error:
        harness.ui.warn(str(error))
        step = error.hint
    rows = [
        f"phase: {phase.name}",
        f"kind: {phase.kind}",
        f"status: {phase.status}",
        phase.goal and f"goal: {phase.goal}",
        f"opened: {phase.opened_at}",
        phase.closed_at and f"closed: {phase.closed_at}",
        f"plan: v{plan.version} position={plan.position}/{total} frozen={plan.frozen}",
        plan.sha256 and f"sha256: {plan.sha256[:16]}",
        *(f"follow-up queued for {name}: {reason}" for name, reason in state.follow_ups.items()),
        *([f"task: {task.id} — {task.title}", *_deviations(workspace, task)] if task else []),
        f"verify: ok={verify.ok} task={verify.task_id or '-'}" + (f" at={verify.at}" if verify.at else ""),
        failure.task_id and f"failure: task={failure.task_id} check={failure.check_name} count={failure.count}",
        f"rollbacks: {state.rollback.count}",
    ]
    return Outcome(
        "\n".join(filter(None, rows)),
        data=to_builtins(state) | {"task": task and task.id, "pending": pending},
        next=step,
    )


def _deviations(workspace: Workspace, task: Task) -> list[str]:
    path = workspace.deviation_path(task.id)
    if not (file := workspace.harness.read(path)):
        return []
    from dwch.builtin_plugins.workflow import deviations

    return [f"deviations for {task.id}:", *(f"  {each}" for each in deviations.load(file.content, path))]


def _next_step(workspace: Workspace, task: Task | None, *, pending: bool) -> str:
    state = workspace.state
    if not task:
        if state.plan.revising:
            return "dwch replan"
        return "dwch start" if pending else 'dwch ask "GOAL", or dwch start "GOAL"'
    if state.verify.task_id == task.id and state.verify.fingerprint:
        return "dwch done" if state.verify.ok else "dwch apply with the mended reply, or dwch fix"
    return "dwch watch; or step by step: dwch next, apply, verify, done"
