"""`dwch team`: its arguments, and whether to begin a run or resume one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from dwch.builtin_plugins.agents import roles, worktree
from dwch.builtin_plugins.agents.board import Board
from dwch.builtin_plugins.agents.settings import JOBS, PRESET
from dwch.builtin_plugins.agents.teamwork.ledger import Ledger
from dwch.builtin_plugins.agents.teamwork.progress import carry_out
from dwch.builtin_plugins.agents.teamwork.team import Team
from dwch.hookspecs import WEB, Checkpoints, DwchError, Harness, Outcome, Workflow


def team(
    harness: Harness,
    goal: Annotated[str, typer.Argument(metavar="GOAL", help="What to build. Leave it out to resume.")] = "",
    planner: Annotated[str, typer.Option(metavar="P/M", help="Writes the plan.")] = "",
    executor: Annotated[str, typer.Option(metavar="P/M", help="Does each task.")] = "",
    supervisor: Annotated[str, typer.Option(metavar="P/M", help="Judges each cycle.")] = "",
    reviewer: Annotated[str, typer.Option(metavar="P/M", help="Accepts plan and result in your place.")] = "",
    jobs: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many executors work at once.")] = None,
    say: Annotated[str, typer.Option(metavar="TEXT", help="Send the work back to the planner with this.")] = "",
    overrule: Annotated[bool, typer.Option("--overrule", help="Go on past the cycle that paused the run.")] = False,
    export_preset: Annotated[bool, typer.Option("--export-preset", help="Copy the role prompts here.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Let --export-preset overwrite them.")] = False,
) -> Outcome:
    if export_preset:
        return roles.export(harness, force=force)
    named = {"planner": planner, "executor": executor, "supervisor": supervisor, "reviewer": reviewer}
    with _only_team(harness):
        worktree.sweep(harness)
        ledger = Ledger.unfinished(harness)
        if ledger and goal.strip() not in ("", ledger.goal):
            ledger = None
        if not ledger and not goal.strip():
            raise DwchError("there is no run to resume, and no goal for a new one", hint='dwch team "GOAL"')
        models = _cast(harness, named, ledger.models() if ledger else {})
        harness.get(Checkpoints)  # without them a failed merge could not be taken back
        ledger = ledger or _begin(harness, goal.strip())
        with Board(harness.ui) as board:
            crew = Team(
                harness=harness.derive(chat=ledger.chat, looping=True, ui=board),
                ledger=ledger,
                board=board,
                models=models,
                jobs=1 if models["executor"] == WEB else jobs or harness.setting(JOBS),
            )
            crew.harness.journal.add("team.started", models=models)
            for role in ("reviewer", "planner", "supervisor"):
                crew.show(role, "waiting")
            carry_out(crew, said=say.strip(), overrule=overrule)
        commits = [dict(entry.data) for entry in ledger.entries("commit") if entry.data["hash"]]
        crew.harness.journal.add("team.closed")
        harness.journal.close(ledger.chat)
    lines = [*(f"{commit['hash'][:7]} {commit['subject']}" for commit in commits), "the milestone is accepted"]
    data = {"goal": ledger.goal, "tasks": crew.outcomes(), "commits": commits}
    return Outcome("\n".join(lines), data=data, next="dwch log")


@contextmanager
def _only_team(harness: Harness) -> Iterator[None]:
    try:
        held = FileLock(harness.store / "team.lock").acquire(blocking=False)
    except Timeout:
        raise DwchError("a team is already at work in this project", hint="wait for it, or stop it") from None
    with held:
        yield


def _cast(harness: Harness, named: Mapping[str, str], earlier: Mapping[str, str]) -> dict[str, str]:
    """Each role's model: from the command line, else the run that is being resumed, else the preset."""
    models = {role: named[role] or earlier.get(role) or harness.setting(preset) for role, preset in PRESET.items()}
    if missing := [f"--{role}" for role, model in models.items() if not model and role != "reviewer"]:
        hint = "give each as PROVIDER/MODEL or web, here or under [team] in your settings"
        raise DwchError(f"the team needs {', '.join(missing)}", hint=hint)
    return {role: roles.reachable(harness, model) for role, model in models.items() if model}


def _begin(harness: Harness, goal: str) -> Ledger:
    phase = harness.get(Workflow).phase()
    uninitialised = not phase and harness.invoke("status").code
    if uninitialised and (outcome := harness.invoke("init", "--local")).code:
        raise DwchError(outcome.error, hint=outcome.next)
    if phase and phase.open:
        hint = "finish it (`dwch team` resumes a team's), or: dwch abandon"
        raise DwchError(f"the phase {phase.name} is still open", hint=hint)
    return Ledger.open(harness, goal)
