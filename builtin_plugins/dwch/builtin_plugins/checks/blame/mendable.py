"""Which of the files that a task has broken the model can mend in that task."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from dwch.hookspecs import CheckContext, Checkpoints, DwchError, FileChange, PhaseKind, Workflow, name_some, one_line
from dwch.hookspecs.events import Committed, Verified

_LEFT_TO_LATER = "a later task must mend"


def mendable(ctx: CheckContext, paths: Iterable[str], what: str) -> tuple[set[str], tuple[str, ...]]:
    """Those files, and a caveat for the others. `what` is broken in them, such as "imports"."""
    broken = list(dict.fromkeys(paths))
    later = _left_to_later_tasks(ctx) if broken else set()
    due = [path for path in broken if path not in later]
    readable = set(ctx.harness.readable(due))
    caveats = [] if readable.issuperset(due) else [f"a file that the model may not read has broken {what}"]
    if waiting := [path for path in broken if path in later]:
        caveats.append(one_line(f"{_LEFT_TO_LATER} the {what} of {name_some(waiting)}"))
    return readable, tuple(caveats)


def with_earlier_tasks(ctx: CheckContext) -> CheckContext:
    """If an earlier task of the phase has left a file broken, the change reaches back to before that task."""
    if not (workflow := _planned(ctx)) or not (phase := workflow.phase()):
        return ctx
    leaving = {
        each.task: any(_LEFT_TO_LATER in caveat for caveat in each.caveats)
        for each in ctx.harness.journal.read(Verified, since=phase.opened_at)
    }
    made = reversed(ctx.harness.journal.read(Committed, since=phase.opened_at))
    # Each task passes the debt on, until one mends the file or the person accepts its failure.
    if not (commits := list(takewhile(lambda each: leaving.get(each.task), made))):
        return ctx
    files, checkpoints = {file.path: file for file in ctx.change.files}, ctx.harness.find(Checkpoints)
    for path, file in (item for commit in commits for item in commit.files.items()):
        with suppress(DwchError, KeyError):  # its checkpoint is gone
            old = checkpoints.read(file.checkpoint, [path])[path] if file.before and checkpoints else None
            files[path] = FileChange(path, old, ctx.harness.read(path))
    return replace(ctx, change=replace(ctx.change, files=tuple(files.values())))


def _planned(ctx: CheckContext) -> Workflow | None:
    return ctx.harness.find(Workflow) if ctx.task and ctx.task.kind is PhaseKind.DEVELOPMENT else None


def _left_to_later_tasks(ctx: CheckContext) -> set[str]:
    """The plan gives these files to another open task, so this one may not write them."""
    if ctx.task and (workflow := _planned(ctx)):
        with suppress(DwchError):
            closed = workflow.outcomes()
            planned = {path for task in workflow.plan() if task.id not in closed for path in task.paths}
            return planned.difference(ctx.task.paths)
    return set()
