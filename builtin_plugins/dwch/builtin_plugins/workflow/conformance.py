"""Is the plan sound, and did a task change what the plan says?"""

from __future__ import annotations

from collections.abc import Iterator

from dwch.builtin_plugins.workflow import deviations
from dwch.builtin_plugins.workflow.work import Work
from dwch.builtin_plugins.workflow.workspace import FOLLOW_UP, Workspace
from dwch.hookspecs import CheckContext, CheckResult, DwchError, Task, normalise


def plan_structure(ctx: CheckContext) -> CheckResult:
    workspace = Workspace(ctx.harness)
    try:
        if not workspace.plan or workspace.plan.has_hash(workspace.state.plan.sha256):
            deleted = not workspace.plan and any(file.path == workspace.plan_path for file in ctx.change.files)
            return CheckResult(not deleted, "the plan was deleted" if deleted else "there is no new plan")
        faults = list(workspace.plan.faults(ctx.harness))
    except DwchError as error:
        faults = [str(error)]
    return CheckResult(not faults, "\n".join(faults))


def task_changes(ctx: CheckContext) -> CheckResult:
    assert ctx.task
    workspace, task = Workspace(ctx.harness), ctx.task
    work, deviation_file = Work(workspace, task), workspace.deviation_path(task.id)
    try:
        declared = deviations.declared(ctx.change, deviation_file)
    except DwchError as error:
        return CheckResult(False, str(error))
    excused = {normalise(path) for deviation in declared for path in deviation.affected}
    allowed = {*task.paths, *excused, *work.by_scripts(), deviation_file}
    faults = [
        f"extra {'written' if file.after else 'deleted'}: {file.path}"
        for file in ctx.change.files
        if file.path not in allowed
    ]
    second_visit = workspace.state.phase.reopened == task.id or task.id.endswith(FOLLOW_UP)
    if not second_visit and not deviations.decisive(declared):
        faults += [f"missing {what}: {path}" for what, path in _missing(ctx, task) if path not in excused]
    if faults:
        faults.append(
            f"Put that right or, if it is meant, send a FILE block for {deviation_file} with a [[deviation]] of "
            'type = "assumption" that lists these paths in `affected` and gives a `reason`.'
        )
    return CheckResult(not faults, "\n".join(faults))


def _missing(ctx: CheckContext, task: Task) -> Iterator[tuple[str, str]]:
    written = {file.path for file in ctx.change.files if file.after}
    yield from (("written", path) for path in task.files if path not in written)
    yield from (("deleted", path) for path in task.removes if (ctx.root / path).exists())
    for source, target in task.moves:
        if (ctx.root / source).exists() or not (ctx.root / target).exists():
            yield f"move to {target}", source
