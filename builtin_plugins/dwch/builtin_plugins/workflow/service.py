"""The `Workflow` service.

Most commands only read the phase, so each method imports what it needs.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dwch.builtin_plugins.workflow.commits.branch import move_to_this_branch, offer_this_branch, require_place
from dwch.builtin_plugins.workflow.settings import DEVIATIONS, MODE, PLAN
from dwch.builtin_plugins.workflow.state.steps import IDLE, next_step
from dwch.builtin_plugins.workflow.state.workspace import Workspace, exists
from dwch.hookspecs import (
    STATE_FILE,
    Change,
    CommitMode,
    Harness,
    Outcome,
    Phase,
    PhaseKind,
    Prompt,
    Step,
    Task,
    Workflow,
)

if TYPE_CHECKING:
    from dwch.hookspecs import AskRequest, Attachment, CommitResult, Reply, Verification


class FileWorkflow(Workflow):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @property
    def state_files(self) -> tuple[str, ...]:
        return STATE_FILE, self._harness.setting(PLAN)

    @property
    def deviations_folder(self) -> str:
        return self._harness.setting(DEVIATIONS)

    @property
    def commit_mode(self) -> CommitMode:
        return self._harness.setting(MODE)

    def phase(self) -> Phase | None:
        workspace = Workspace(self._harness) if exists(self._harness.project) else None
        if not workspace or workspace.state.phase.kind == "unset":
            return None
        phase = workspace.state.phase
        if phase.kind == "development":
            readable = workspace.open or workspace.plan_is_frozen
            tasks = workspace.tasks() if readable else []
            outcomes = {name: outcome for name, outcome in workspace.state.outcomes.items() if name != phase.reopened}
        else:
            tasks = workspace.tasks()
            outcomes = {phase.kind: phase.outcome or "closed"} if phase.status == "closed" else {}
        return Phase(
            name=phase.name,
            kind=PhaseKind(phase.kind),
            goal=phase.goal,
            open=workspace.open,
            opened_at=phase.opened_at,
            tasks=tuple(tasks),
            outcomes=outcomes,
        )

    def next_step(self) -> Step:
        return next_step(Workspace(self._harness)) if exists(self._harness.project) else IDLE

    def current(self) -> Task:
        workspace = Workspace(self._harness)
        task = workspace.current()
        require_place(workspace)
        return task

    def outcomes(self) -> Mapping[str, str]:
        return Workspace(self._harness).state.outcomes

    def folder(self, task: Task | None = None) -> Path:
        return Workspace(self._harness).folder(task)

    def deviation_path(self, task: Task) -> str:
        return Workspace(self._harness).deviation_path(task.id)

    def prompt(self, task: Task, *, new_chat: bool = True, until: str = "") -> Prompt:
        from dwch.builtin_plugins.workflow.prompts.bootstrap import bootstrap

        return bootstrap(Workspace(self._harness), task, new_chat=new_chat, until=until)

    def route(self, reply: Reply) -> Harness:
        from dwch.builtin_plugins.workflow.tasks.routing import route

        return route(self._harness, reply)

    def changes(self, task: Task) -> Change:
        from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges

        return TaskChanges(Workspace(self._harness), task).change

    def commit_message(self, task: Task) -> str:
        from dwch.builtin_plugins.workflow.commits import messages
        from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges

        return messages.of_task(TaskChanges(Workspace(self._harness), task))

    def plan(self) -> tuple[Task, ...]:
        plan = Workspace(self._harness).plan
        return plan.tasks if plan else ()

    def approve_plan(self, task: Task) -> bool:
        from dwch.builtin_plugins.workflow.tasks.plan_table import approve

        return approve(Workspace(self._harness), task)

    def move_to_branch(self) -> None:
        move_to_this_branch(Workspace(self._harness))

    def offer_this_branch(self) -> None:
        if exists(self._harness.project):
            offer_this_branch(Workspace(self._harness))

    def ensure_workspace(self) -> Harness:
        from dwch.builtin_plugins.workflow.state.scaffold import ensure

        return ensure(self._harness)

    def ask(self, goal: str | AskRequest, paths: Sequence[str] = ()) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.ask import ask

        return ask(self._harness, _request(goal, paths))

    def question(self, text: str | AskRequest, paths: Sequence[str] = ()) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.ask import question

        return question(self._harness, _request(text, paths))

    def open_for(self, reply: Reply) -> bool:
        from dwch.builtin_plugins.workflow.transitions.follow_up import open_for

        return open_for(self._harness, reply)

    def start(self, goal: str = "", kind: PhaseKind | None = None) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.start import start

        return start(Workspace(self._harness), goal, kind)

    def replan(self, text: str = "") -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.replan import replan

        return replan(Workspace(self._harness), text)

    def say(
        self, text: str, task_id: str = "", *, paths: Sequence[str] = (), attachments: Sequence[Attachment] = ()
    ) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.say import say

        return say(Workspace(self._harness), text, task_id, paths, attachments)

    def verify(self, task: Task) -> Verification:
        from dwch.builtin_plugins.workflow.transitions.verify import verify

        return verify(Workspace(self._harness), task)

    def commit(
        self, task: Task, *, subject: str = "", accept: Collection[str] = (), after: Verification | None = None
    ) -> CommitResult | Verification:
        from dwch.builtin_plugins.workflow.transitions.commit import TaskCommitter

        return TaskCommitter(Workspace(self._harness), task, subject, accept, after).run()

    def finish(self) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.finish import finish

        return finish(Workspace(self._harness))

    def abandon(self) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.abandon import abandon

        return abandon(Workspace(self._harness))

    def pause(self) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.pause import pause

        return pause(Workspace(self._harness))

    def resume(self, name: str = "", *, this_branch: bool = False, with_conflicts: bool = False) -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.resume import resume

        return resume(self._harness, name, this_branch=this_branch, with_conflicts=with_conflicts)

    def roll_back(self, task_id: str = "") -> Outcome:
        from dwch.builtin_plugins.workflow.transitions.rollback import roll_back

        return roll_back(Workspace(self._harness), task_id)


def _request(goal: str | AskRequest, paths: Sequence[str]) -> AskRequest:
    from dwch.hookspecs import AskRequest

    request = AskRequest(goal) if isinstance(goal, str) else goal
    return replace(request, paths=(*request.paths, *paths))
