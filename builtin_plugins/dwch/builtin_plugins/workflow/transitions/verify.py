"""Verifying a task: the state, the report, and the hint that goes back to the model."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from dwch._support.clock import timestamp
from dwch.builtin_plugins.workflow.conflicts import files as conflicts
from dwch.builtin_plugins.workflow.prompts.bootstrap import PASTE_HINT, failure_text, file_sections, repeat_warning
from dwch.builtin_plugins.workflow.state.tables import FailureTable, VerifyTable
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks import deviations, reports, rewrites
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges
from dwch.hookspecs import (
    DwchError,
    Formatting,
    NothingApplied,
    PhaseKind,
    Prompt,
    Section,
    Task,
    Verdict,
    Verification,
    Verifier,
)
from dwch.hookspecs.events import Verified

_EXCERPT_CHARACTERS = 8000
_JOURNAL_CHARACTERS = 4000


def verify(workspace: Workspace, task: Task) -> Verification:
    workspace.require_open()
    work = _formatted(TaskChanges(workspace, task))
    return record_verdict(work, run_checks(work))


def _formatted(work: TaskChanges) -> TaskChanges:
    """Only what the replies wrote: not the person's own files, nor a script's lock file."""
    harness = work.workspace.harness.derive(task=work.task.id)
    if not (formatting := harness.find(Formatting)) or _has_markers(work):
        return work
    paths = work.written().keys() - work.by_scripts()
    done = formatting.apply(replace(work.change, files=tuple(file for file in work.change.files if file.path in paths)))
    return TaskChanges(work.workspace, work.task) if done.files else work


def _has_markers(work: TaskChanges) -> bool:
    """Other tools would only stumble over them, even in their own settings."""
    return bool(conflicts.leftovers(work.workspace, conflicts.suspects(work.workspace, work.change)))


def run_checks(work: TaskChanges, accept: Collection[str] = ()) -> Verdict:
    workspace, task = work.workspace, work.task
    if not work.paths and not work.submodules():
        hint = "copy the reply, then: dwch apply"
        if task.kind is PhaseKind.DEVELOPMENT:
            hint += f"; a task that needs no change takes an assumption in {workspace.deviation_path(task.id)}"
        raise NothingApplied(f"nothing has been applied for {task.label}", hint=hint)
    workspace.folder(task)
    only = conflicts.CHECK if _has_markers(work) else ""
    with suppress(DwchError):  # `task-changes` reports a malformed file
        if work.paths == [workspace.deviation_path(task.id)] and deviations.decisive(work.deviations()):
            only = "task-changes"  # the task was given up untouched, so there is no code to judge
    return judge(work, only=only, accept=accept)


def judge(work: TaskChanges, *, only: str = "", accept: Collection[str] = ()) -> Verdict:
    """Run checks, and note which of the task's files changed meanwhile, even if the run is interrupted."""
    harness, task, change = work.workspace.harness, work.task, work.change
    try:
        return harness.derive(task=task.id).get(Verifier).run(task, change, only=only, accept=accept)
    finally:
        rewrites.record(harness, task.id, work.files)


def record_verdict(work: TaskChanges, verdict: Verdict, *, accept: Collection[str] = ()) -> Verification:
    workspace, task, harness = work.workspace, work.task, work.workspace.harness
    work = TaskChanges(workspace, task) if verdict.touched else work
    checks = tuple(replace(each, output=each.output[-_JOURNAL_CHARACTERS:]) for each in verdict.reports)
    event = Verified(not verdict.failures, verdict.fingerprint, checks, verdict.touched, verdict.ran_code)
    accepted = all(each.name in accept for each in verdict.failures)
    failure = _store(work, verdict, event.caveats, accepted=accepted)
    report = reports.write(work, verdict).relative_to(harness.project).as_posix()
    harness.derive(task=task.id).journal.record(event)

    text, data = f"{reports.describe(verdict)}\nreport: {report}", event.data() | {"task": task.id, "report": report}
    passed = Verification(text, data=data, next="dwch done", checks=checks, failures=0, listings=verdict.listings)
    if not failure:
        return passed
    if not accepted and (warning := repeat_warning(failure.count)):
        harness.ui.warn(warning)
    rewritten = file_sections(harness, [path for path in verdict.touched if path in work.paths])
    return replace(
        passed,
        code=1,
        failures=failure.count,
        error=f"verify FAILED: {task.label} (attempt {failure.count})\n{failure.excerpt}",
        paste=Prompt((Section("failure", failure_text(task, failure)), *rewritten), task=task.id),
        next=f"{PASTE_HINT} (or dwch fix, for a fresh chat)",
    )


def _store(work: TaskChanges, verdict: Verdict, caveats: list[str], *, accepted: bool) -> FailureTable | None:
    """Make the verdict the task's latest. A failure that the person has `accepted` is no new attempt."""
    name, failures = work.task.id, verdict.failures
    with work.workspace.editing() as state:
        state.verifications.pop(name, None)
        fingerprint = work.fingerprint(verdict.fingerprint)
        state.verifications[name] = VerifyTable(not failures, name, timestamp(), fingerprint, caveats)
        earlier = state.failures.pop(name, FailureTable()).count
        if failures:
            count = max(earlier, 1) if accepted else earlier + 1
            excerpt = reports.explain(verdict)[:_EXCERPT_CHARACTERS]
            state.failures[name] = FailureTable(name, failures[0].name, excerpt, count)
    return state.failures.get(name)
