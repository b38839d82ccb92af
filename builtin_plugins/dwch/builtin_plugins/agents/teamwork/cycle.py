"""One cycle: executors work side by side, then their tasks are merged, verified and committed one at a time."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

from dwch.builtin_plugins.agents.confinement import writing_paths
from dwch.builtin_plugins.agents.executor import Assignment, Executor, Report, Status
from dwch.builtin_plugins.agents.settings import VERIFY_WORKTREES
from dwch.builtin_plugins.agents.teamwork import evidence
from dwch.builtin_plugins.agents.teamwork.team import RESUME, Team
from dwch.hookspecs import Checkpoints, DwchError, Harness, Origin, Phase, RefusedError, Section, Task, Verifier

ROLE = "executor"


def choose(phase: Phase, jobs: int) -> list[Task]:
    """The next tasks whose dependencies are done and whose files are disjoint."""
    chosen: list[Task] = []
    claimed: set[str] = set()
    for task in phase.tasks:
        if task.id not in phase.outcomes and all(name in phase.outcomes for name in task.depends_on):
            paths = {path.casefold() for path in task.paths}
            if claimed.isdisjoint(paths):
                chosen.append(task)
            claimed |= paths  # also by one that must wait, so that a file's tasks keep their order
    return chosen[:jobs]


def run(team: Team, phase: Phase, tasks: Sequence[Task]) -> None:
    attempts = [_Attempt(team, task, phase) for task in tasks]
    with ThreadPoolExecutor(len(attempts)) as pool:
        jobs = []
        try:
            jobs += (pool.submit(attempt.work) for attempt in attempts)
            team.board.attend(jobs)
        finally:
            for attempt in attempts:
                attempt.executor.cancel()
            team.board.attend(jobs, refuse=True)
    for attempt, job in zip(attempts, jobs, strict=True):
        attempt.deliver(job.result())


def recover(team: Team, phase: Phase) -> None:
    """Settle a task that an interrupted run had merged, but neither committed nor taken back."""
    for task in phase.tasks:
        if task.id not in phase.outcomes and _unsettled(team, task, phase):
            _settle(team, task, phase)


class _Attempt:
    def __init__(self, team: Team, task: Task, phase: Phase) -> None:
        self._team, self._task, self._phase = team, task, phase
        self._gap = ""
        prompt = team.workflow(task.id).prompt(task, new_chat=False)
        gaps = [
            Section("gap", f"# An earlier attempt failed\n\nNone of its work was kept.\n\n{failure.data['gap']}")
            for failure in team.ledger.failures(task.id, phase.opened_at)[-1:]
        ]
        brief = prompt.brief and replace(prompt.brief, failure="")
        prompt = replace(prompt, sections=(*team.aims(), *prompt.sections, *gaps), brief=brief)
        policies = (writing_paths(task.paths),)
        assignment = Assignment(model=team.models[ROLE], prompt=prompt, task=task.id, policies=policies)
        self.executor = Executor(team.harness, assignment, team.board)

    def work(self) -> Report:
        return self.executor.run(self._verify)

    def deliver(self, report: Report) -> None:
        team, task = self._team, self._task
        team.harness.derive(task=task.id).journal.add("team.report", text=report.render())
        if report.status is not Status.COMPLETED:
            self._gap = f"The executor ended with: {report.text}"
        elif not report.change.files:
            self._gap = "\n".join([f"The executor changed nothing, and reported: {report.text}", *report.refused])
        if not self._gap:
            try:
                self.executor.merge(report)
            except RefusedError as error:
                if not all(refusal.mendable for refusal in error.refusals):
                    raise
                self._gap = f"Its changes were refused:\n{error}"
        if self._gap:
            _fail(team, task, self._gap)
        else:
            _settle(team, task, self._phase)

    def _verify(self, worktree: Harness, report: Report) -> None:
        if report.change.files and worktree.setting(VERIFY_WORKTREES):
            failures = worktree.get(Verifier).run(self._task, report.change).failures
            self._gap = evidence.checks(map(asdict, failures))


def _settle(team: Team, task: Task, phase: Phase) -> None:
    """Commit merged work if it passes, and otherwise take it back out."""
    workflow = team.workflow(task.id)
    _show(team, task, "verifying the merged tree")
    outcome = workflow.verify(task)
    if not outcome.code:
        outcome = workflow.commit(task)
    if not outcome.code:
        _show(team, task, "committed")
        return
    told = "\n".join(section.text for section in outcome.paste.sections) if outcome.paste else outcome.error
    checkpoint, paths = _unsettled(team, task, phase) or ("", [])
    if not checkpoint:
        raise DwchError(f"{task.id} failed, and there is no checkpoint to go back to:\n{told}", hint=RESUME)
    team.harness.derive(task=task.id).get(Checkpoints).restore(checkpoint, paths, ask=False)
    _fail(team, task, f"It failed once merged with the other tasks' work:\n{told}")


def _unsettled(team: Team, task: Task, phase: Phase) -> tuple[str, list[str]] | None:
    """The checkpoint and paths of a task's merge, if that is the last thing to have happened to the task."""
    entries = [
        entry for entry in team.ledger.entries("change", "commit", since=phase.opened_at) if entry.task == task.id
    ]
    last = [entry for entry in entries if entry.data.get("origin") != Origin.HARNESS][-1:]
    if last and last[0].data.get("origin") == Origin.EXECUTOR:
        return last[0].data["checkpoint"], [file["path"] for file in last[0].data["files"]]
    return None


def _fail(team: Team, task: Task, gap: str) -> None:
    team.harness.derive(task=task.id).journal.add("team.failed", gap=gap)
    team.board.note(f"{task.id} failed. {gap}")
    _show(team, task, "failed")


def _show(team: Team, task: Task, status: str) -> None:
    team.board.show(f"{ROLE} {task.id}", team.models[ROLE], status)
