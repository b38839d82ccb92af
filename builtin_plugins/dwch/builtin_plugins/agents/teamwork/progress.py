"""A run from wherever it stands to its end. Each step is read off the workflow's state, so a kill loses no place."""

from __future__ import annotations

from dwch.builtin_plugins.agents.settings import MAX_ATTEMPTS, MAX_PLANS
from dwch.builtin_plugins.agents.teamwork import cycle, evidence, planning, reviewing
from dwch.builtin_plugins.agents.teamwork.supervising import supervise
from dwch.builtin_plugins.agents.teamwork.team import RESUME, Team
from dwch.hookspecs import DwchError, Phase, PhaseKind, RefusedError


def carry_out(team: Team, *, said: str, overrule: bool) -> None:
    """Return once the reviewer has accepted the milestone."""
    phase = team.workflow().phase()
    if not phase or phase.opened_at < team.ledger.opened_at:
        team.invoke("start", "--kind", "planning", "--", team.ledger.goal)
    phase = _phase(team)
    if phase.kind is PhaseKind.DEVELOPMENT:
        cycle.recover(team, phase)
        supervise(team, _phase(team), overrule=overrule or bool(said))
    for _ in range(team.harness.setting(MAX_PLANS)):
        _plan(team, said)
        if not (said := _build(team)):
            reviewing.accept_milestone(team)
            return
    raise RefusedError(f"stopped at the cap on plans. {said}", hint=f'{RESUME} --say "TEXT" has the planner try again')


def _plan(team: Team, said: str) -> None:
    """Go to the planner if there is no plan yet or something to say, and start on whatever work is left."""
    phase = _phase(team)
    if said and not (phase.open and phase.kind is PhaseKind.PLANNING):
        team.invoke("replan", "--", said)
        said = ""  # it is the goal of the new phase
    phase = _phase(team)
    if phase.kind is PhaseKind.PLANNING and phase.open:
        planning.plan(team, phase, said)
    if phase.kind is not PhaseKind.DEVELOPMENT and team.invoke("status").data["pending"]:
        team.invoke("start", "--kind", "development", "--", team.ledger.goal)


def _build(team: Team) -> str:
    """Run cycles until the plan is done, or give the reason why it has to go back to the planner."""
    if (phase := _phase(team)).kind is PhaseKind.DEVELOPMENT:
        team.harness.journal.add("team.planned", tasks={task.id: evidence.describe(task) for task in phase.tasks})
    while not (obstacle := _obstacle(team, phase := _phase(team))) and phase.open:
        if not (tasks := cycle.choose(phase, team.jobs)):
            team.invoke("done")  # a kill came between the last task's commit and the phase's
            continue
        team.harness.admit(team.models[cycle.ROLE])  # a revoked model is no fault of a task
        cycle.run(team, phase, tasks)
        supervise(team, _phase(team))
        for task in tasks:
            team.board.drop(f"{cycle.ROLE} {task.id}")
    return obstacle


def _obstacle(team: Team, phase: Phase) -> str:
    for task in phase.tasks:
        if phase.outcomes.get(task.id) == "deviated":
            return f"The task {task.id} could not be done as planned; its deviation says why."
        failures = [] if task.id in phase.outcomes else team.ledger.failures(task.id, phase.opened_at)
        if len(failures) >= team.harness.setting(MAX_ATTEMPTS):
            return f"The task {task.id} failed in every attempt. The last time: {failures[-1].data['gap']}"
    return ""


def _phase(team: Team) -> Phase:
    phase = team.workflow().phase()
    if not phase or (phase.open and phase.kind is PhaseKind.ASK):
        raise DwchError("other work has taken the place of the team's phase", hint=f"finish it, then run {RESUME}")
    return phase
