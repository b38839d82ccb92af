"""The `Workflow` service."""

from __future__ import annotations

from pathlib import Path

from dwch.builtin_plugins.workflow import commits, prompts, verification
from dwch.builtin_plugins.workflow.closing import Closing
from dwch.builtin_plugins.workflow.settings import PLAN, STATE
from dwch.builtin_plugins.workflow.work import Work
from dwch.builtin_plugins.workflow.workspace import Workspace, exists
from dwch.hookspecs import (
    BlockKind,
    Category,
    Change,
    Command,
    Harness,
    Outcome,
    Phase,
    PhaseKind,
    Prompt,
    Record,
    Reply,
    Task,
    Workflow,
)


class FileWorkflow(Workflow):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @property
    def state_files(self) -> tuple[str, ...]:
        return STATE, self._harness.setting(PLAN)

    def phase(self) -> Phase | None:
        workspace = Workspace(self._harness) if exists(self._harness.project) else None
        if not workspace or workspace.state.phase.kind == "unset":
            return None
        phase = workspace.state.phase
        if phase.kind == "development":
            readable = workspace.open or workspace.plan_is_frozen
            tasks = workspace.tasks() if readable else []
            outcomes = {name: outcome for name, outcome in workspace.outcomes().items() if name != phase.reopened}
        else:
            tasks = workspace.tasks()
            outcomes = {phase.kind: "verified"} if phase.status == "closed" else {}
        return Phase(
            name=phase.name,
            kind=PhaseKind(phase.kind),
            goal=phase.goal,
            open=workspace.open,
            opened_at=phase.opened_at,
            tasks=tuple(tasks),
            outcomes=outcomes,
            failures=workspace.state.failure.count,
            revising=workspace.state.plan.revising,
        )

    def current(self) -> Task:
        workspace = Workspace(self._harness)
        task = workspace.current()
        commits.require_branch(workspace)
        return task

    def folder(self, task: Task | None = None) -> Path:
        return Workspace(self._harness).folder(task)

    def deviation_path(self, task: Task) -> str:
        return Workspace(self._harness).deviation_path(task.id)

    def prompt(self, task: Task, *, new_chat: bool = True, until: str = "") -> Prompt:
        return prompts.bootstrap(Workspace(self._harness), task, new_chat=new_chat, until=until)

    def route(self, reply: Reply) -> Harness:
        harness = self._harness
        harmless = {kind.name for kind in harness.records(BlockKind) if not kind.writes}
        only_calls = bool(reply.blocks) and all(block.keyword in harmless for block in reply.blocks)
        if chat := self._question_answered(reply, only_calls=only_calls):
            return harness.derive(chat=chat, hide=_changes_something)
        if only_calls and not (exists(harness.project) and Workspace(harness).open):
            return harness
        return harness.derive(task=self.current().id)

    def changes(self, task: Task) -> Change:
        return Work(Workspace(self._harness), task).change

    def verify(self, task: Task) -> Outcome:
        workspace = Workspace(self._harness)
        workspace.require_open()
        return verification.verify(workspace, task)

    def commit(self, task: Task) -> Outcome:
        return Closing(Workspace(self._harness), task).run()

    def _question_answered(self, reply: Reply, *, only_calls: bool) -> str:
        """The side chat of the question that a reply belongs to: by its ticket, or else by being the last asked."""
        journal = self._harness.journal
        entries = journal.entries("question", "sent", chat=self._harness.chat)
        if not reply.ticket:
            return entries[-1].data["chat"] if only_calls and entries and entries[-1].kind == "question" else ""
        for chat in (entry.data["chat"] for entry in entries if entry.kind == "question"):
            if any(sent.data["ticket"] == reply.ticket for sent in journal.entries("sent", chat=chat)):
                return str(chat)
        return ""


def _changes_something(record: Record) -> bool:
    if isinstance(record, Command):
        return record.target is not None and record.category is not Category.REQUEST
    return isinstance(record, BlockKind) and record.writes
