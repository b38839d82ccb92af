"""What the transitions share: opening and closing a phase, freezing a plan, and asking the person."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from dwch._support.clock import timestamp
from dwch._support.listings import Listings, shared_listings
from dwch.builtin_plugins.workflow.commits.branch import require_branch
from dwch.builtin_plugins.workflow.conflicts.files import for_a_model
from dwch.builtin_plugins.workflow.state import paused
from dwch.builtin_plugins.workflow.state.operations import under_way
from dwch.builtin_plugins.workflow.state.plan import Plan
from dwch.builtin_plugins.workflow.state.tables import (
    FOLLOW_UP,
    UNMERGED,
    PhaseTable,
    PlanTable,
    SessionTable,
    State,
)
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks.changes import note_beginning
from dwch.hookspecs import Actor, DwchError, Harness, RefusedError, digest
from dwch.hookspecs.events import PhaseClosed, PhaseOpened

Kind = Literal["planning", "development", "ask"]


def require_goal(goal: str) -> None:
    if not goal.strip():
        raise DwchError("the goal is empty", hint="say what you want, in any language")


def open_phase(workspace: Workspace, kind: Kind, goal: str, paths: Sequence[str] = ()) -> None:
    """Only the state changes; the caller commits it, and then calls `record_opening`.

    It fails if another command has changed the state since the caller looked, so two cannot open a phase each.
    """
    require_goal(goal)
    operation, conflicts = (under_way(workspace.harness), workspace.git.unmerged()) if kind == "ask" else (None, {})
    resolving = operation.name if operation else UNMERGED if conflicts else ""
    branch = workspace.git.branch() if resolving else require_branch(workspace, remembered=False)
    head, name = workspace.git.head()[:7], _next_name(workspace, goal)
    phase = PhaseTable(name, kind, "open", goal=goal, branch=branch, paths=list(paths), resolving=resolving)
    phase.conflicts = for_a_model(workspace, conflicts)
    with workspace.harness.lock():
        workspace.unchanged_state()
        if operation:
            phase.stop = operation.stop
            workspace.keep_state_during(operation)
        with workspace.editing() as state:
            state.phase, phase.opened_at = phase, timestamp()
            state.session = SessionTable(head, timestamp())
            state.forget_verification()


def record_opening(workspace: Workspace) -> Listings:
    """It returns its scan of the tree, for the phase's first prompt."""
    phase = workspace.state.phase
    workspace.harness.journal.record(PhaseOpened(phase.name, phase.kind, phase.goal, phase.branch))
    with shared_listings() as listings:
        note_beginning(workspace)
    return listings


def opening_line(workspace: Workspace) -> str:
    return f"new phase: {workspace.state.phase.name} ({workspace.state.phase.kind})"


def close_phase(workspace: Workspace, status: Literal["closed", "abandoned", "paused"]) -> None:
    """Only the state changes; the caller commits it, and then calls `record_closing`."""
    with workspace.editing() as state:
        mark_closed(workspace, state, status)


def mark_closed(workspace: Workspace, state: State, status: Literal["closed", "abandoned", "paused"]) -> None:
    """The same, in a state that is being edited."""
    state.phase.status, state.phase.closed_at, state.phase.reopened = status, timestamp(), ""
    if state.phase.resolving == UNMERGED:  # what `say` adds later is ordinary work
        state.phase.resolving, state.phase.conflicts = "", []
    state.session = SessionTable(workspace.git.head()[:7], timestamp())


def record_closing(workspace: Workspace) -> None:
    phase = workspace.state.phase
    workspace.harness.journal.record(PhaseClosed(phase.name, phase.status))


def sound_plan(workspace: Workspace) -> Plan:
    if not workspace.plan:
        raise DwchError(f"there is no plan at {workspace.plan_path}", hint='dwch start "GOAL" --kind planning')
    if faults := workspace.plan.faults(workspace.harness):
        raise DwchError("\n".join([f"{workspace.plan_path} cannot be frozen:", *faults]), hint="correct the plan")
    return workspace.plan


def freeze(workspace: Workspace, *, amends: bool, goal: str) -> str:
    """Make the plan file the frozen plan. One that amends the last keeps its finished tasks finished."""
    plan = sound_plan(workspace)
    with workspace.editing() as state:
        state.outcomes, state.follow_ups = _progress(state) if amends else ({}, {})
        position = next((n for n, task in enumerate(plan.tasks) if task.id not in state.outcomes), len(plan.tasks))
        goal = (state.plan.goal if amends else "") or goal
        sha256 = digest(workspace.plan_content or b"")
        state.plan = PlanTable(plan.version, sha256, position, True, goal, carried=state.plan.carried)
    return f"frozen plan v{plan.version} sha {state.plan.sha256[:12]}"


def _progress(state: State) -> tuple[dict[str, str], dict[str, str]]:
    """The outcomes and follow-ups that outlast a plan. A deviated task runs again, unless its follow-up stands in."""
    queued, outcomes = {}, {}
    if not state.plan.revising:
        queued = {name: why for name, why in state.follow_ups.items() if name + FOLLOW_UP not in state.outcomes}
    for name, outcome in state.outcomes.items():
        if name in state.follow_ups:
            outcome = state.outcomes.get(name + FOLLOW_UP, outcome)
        if not state.is_follow_up(name) and (outcome != "deviated" or name in queued):
            outcomes[name] = outcome
    return outcomes, queued


def _next_name(workspace: Workspace, goal: str) -> str:
    """The state carries the number on in a clone, which has no steps folder."""
    names = [workspace.state.phase.name, *(path.name for path in workspace.folder().iterdir() if path.is_dir())]
    names += [each.phase.name for each in paused.waiting(workspace.harness)]
    numbers = [int(match[0]) for name in names if (match := re.match(r"[0-9]{1,9}(?=-)", name))]
    return f"{max(numbers, default=0) + 1:02}-{_slug(goal) or 'phase'}"


def _slug(goal: str) -> str:
    """The first words, in any script. Marks stay, as many scripts write their vowels with them."""
    start = unicodedata.normalize("NFC", goal.strip()[:1000].lower())
    words = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in start).split()
    return "-".join(words)[:30].rstrip("-")


def confirm(harness: Harness, command: str, question: str) -> None:
    if harness.actor is Actor.MODEL:  # the person has just approved the call
        return
    if not harness.yes and not harness.ui.interactive:  # a usage error, as it was in dwch 0.4.0
        raise DwchError(f"{command} needs --yes", hint=f"dwch {command} --yes")
    if not harness.approve(question):
        raise RefusedError("nothing was changed")
