"""The `[EXEC]` report. No cycle follows one that has not been cleared, also across runs."""

from __future__ import annotations

from collections.abc import Sequence

from dwch.builtin_plugins.agents.teamwork import evidence, reviewing
from dwch.builtin_plugins.agents.teamwork.team import Team
from dwch.builtin_plugins.agents.teamwork.verdicts import Level
from dwch.hookspecs import Entry, Git, Phase, Section

ROLE = "supervisor"
_REQUEST = (
    "Start your answer with a line that is `[PASS]`, or else `[CONCERN] info`, `[CONCERN] warn` or `[CONCERN] block` "
    "followed by the concern. A block pauses the work."
)


def supervise(team: Team, phase: Phase, *, overrule: bool = False) -> None:
    cycles, since, base = team.ledger.cleared()
    entries = team.ledger.entries("team.report", "team.failed", "verify", "commit", since=since)
    if not any(entry.kind == "team.report" for entry in entries):
        return
    harness, number = team.harness, cycles + 1
    if not overrule:
        team.show(ROLE, f"judging cycle {number}")
        facts = [_report(number, phase, entries), *evidence.diffs(harness, evidence.committed(harness, base))]
        ruling = team.ruling(ROLE, facts, _REQUEST)
        team.show(ROLE, f"cycle {number}: {ruling.level.name.lower()}")
        if ruling.level is not Level.PASS:
            team.board.note(ruling.text)
            reviewing.hear(team, ruling, facts)
    harness.journal.add("team.cleared", head=harness.get(Git).head(), overruled=overrule)


def _report(number: int, phase: Phase, entries: Sequence[Entry]) -> Section:
    parts = [f"[EXEC] cycle {number}: {len(phase.outcomes)} of {len(phase.tasks)} tasks are done"]
    for task in phase.tasks:
        if events := [_event(entry) for entry in entries if entry.task == task.id]:
            parts += [f"## {evidence.describe(task)}", *events]
    waiting = [task.id for task in phase.tasks if task.id not in phase.outcomes]
    return Section("exec-report", "\n\n".join([*parts, f"Still to do: {', '.join(waiting) or 'nothing'}"]))


def _event(entry: Entry) -> str:
    match entry.kind:
        case "team.report":
            return f"The executor's report:\n{entry.data['text']}"
        case "verify":
            return f"On the merged tree:\n{evidence.checks(entry.data['checks'])}"
        case "commit":
            return f"Committed as {entry.data['hash'][:12]}."
        case _:
            return f"This attempt failed, and was not kept. {entry.data['gap']}"
