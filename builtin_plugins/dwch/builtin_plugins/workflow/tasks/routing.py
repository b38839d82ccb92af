"""Which task, or which question, a reply belongs to."""

from dwch.builtin_plugins.workflow.commits.branch import offer_this_branch, require_place
from dwch.builtin_plugins.workflow.state.workspace import Workspace, exists
from dwch.hookspecs import BlockKind, Category, Command, Harness, Record, Reply
from dwch.hookspecs.events import QuestionAsked, Sent


def route(harness: Harness, reply: Reply) -> Harness:
    harmless = {kind.name for kind in harness.records(BlockKind) if not kind.writes}
    only_calls = bool(reply.blocks) and all(block.keyword in harmless for block in reply.blocks)
    if chat := _question_answered(harness, reply.ticket, only_calls=only_calls):
        return harness.derive(chat=chat, hide=_changes_something)
    if only_calls and not (exists(harness.project) and Workspace(harness).open):
        return harness
    workspace = Workspace(harness)
    current = workspace.current()
    offer_this_branch(workspace)
    require_place(workspace)
    return harness.derive(task=_task_asked_about(workspace, reply.ticket) or current.id)


def _task_asked_about(workspace: Workspace, ticket: str) -> str:
    """The task that a ticket was sent for, if it is still open. Only development has more than one."""
    phase = workspace.state.phase
    if not ticket or phase.kind != "development":
        return ""
    pending = {task.id for task in workspace.pending(workspace.frozen_plan())}
    prompts = workspace.harness.journal.read(Sent, since=phase.opened_at)
    return next((sent.task for sent in prompts if sent.ticket == ticket and sent.task in pending), "")


def _question_answered(harness: Harness, ticket: str, *, only_calls: bool) -> str:
    """The side chat of the question that a reply belongs to: by its ticket, or else by being the last asked."""
    journal = harness.journal
    questions = journal.read(QuestionAsked, chat=harness.chat)
    if ticket:
        for question in questions:
            if question.side_chat and any(
                sent.ticket == ticket for sent in journal.read(Sent, chat=question.side_chat)
            ):
                return question.side_chat
    elif only_calls and questions and not journal.read(Sent, chat=harness.chat, since=questions[-1].at):
        return questions[-1].side_chat
    return ""


def _changes_something(record: Record) -> bool:
    if isinstance(record, Command):
        return record.target is not None and record.category is not Category.REQUEST
    return isinstance(record, BlockKind) and record.writes
