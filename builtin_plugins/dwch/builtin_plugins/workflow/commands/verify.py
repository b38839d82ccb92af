"""`dwch verify`."""

from dataclasses import replace
from typing import Annotated

import typer

from dwch.builtin_plugins.workflow.prompts.bootstrap import PASTE_HINT
from dwch.builtin_plugins.workflow.state.steps import NEW_GOAL
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks import reports
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges
from dwch.builtin_plugins.workflow.transitions.verify import judge
from dwch.hookspecs import DwchError, Harness, Outcome, Prompt, Section, Verifier, Workflow


def verify(
    harness: Harness,
    clipboard: Annotated[bool, typer.Option("--clipboard", help="Copy the report of a pass, too.")] = False,
    baseline: Annotated[bool, typer.Option("--baseline", help="Record what fails already, before a task.")] = False,
    only: Annotated[str, typer.Option(metavar="NAME", help="Run one check. This does not authorise done.")] = "",
) -> Outcome:
    if baseline:
        return _record_baseline(harness.get(Workflow).ensure_workspace())
    workspace = Workspace(harness)
    workspace.require_open('dwch test runs the tests with no task; or dwch ask "GOAL"')
    task = workspace.current()
    if only:
        return _run_one(TaskChanges(workspace, task), only)
    verification = harness.get(Workflow).verify(task)
    if verification.code or not clipboard:
        return verification
    report = Section("report", reports.latest(workspace, task, 1))
    return replace(verification, paste=Prompt((report,), task=task.id))


def _record_baseline(harness: Harness) -> Outcome:
    workspace = Workspace(harness)
    if workspace.open and TaskChanges(workspace, workspace.current()).paths:
        message = "the task has already changed files, so a baseline would excuse its own failures"
        raise DwchError(message, hint="dwch undo first; or later, dwch done --accept-failing CHECK")
    verdict = harness.get(Verifier).baseline()
    text = f"{reports.describe(verdict)}\nbaseline recorded: what fails now will not count against a task"
    step = "dwch apply, once you have a reply" if workspace.open else NEW_GOAL
    return Outcome(text.strip(), data=verdict.data(), next=step)


def _run_one(work: TaskChanges, check: str) -> Outcome:
    verdict = judge(work, only=check)
    outcome = Outcome(reports.describe(verdict), data=verdict.data(), next="dwch verify")
    if faults := reports.explain(verdict):
        hint = Prompt((Section("failure", faults),), task=work.task.id)
        return replace(outcome, code=1, error=faults, paste=hint, next=PASTE_HINT)
    return outcome
