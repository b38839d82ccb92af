"""The person's words about a task, which open it again if it was committed."""

from collections.abc import Sequence
from dataclasses import replace

from dwch.builtin_plugins.workflow.commits.branch import offer_this_branch, require_place
from dwch.builtin_plugins.workflow.prompts.bootstrap import PASTE_IN_SAME_CHAT, bootstrap, failure_text
from dwch.builtin_plugins.workflow.state import paused
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.steering import choices
from dwch.builtin_plugins.workflow.steering.chat_state import ChatState
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges, note_beginning
from dwch.hookspecs import Attachment, DwchError, Outcome, PhaseKind, Section, SectionKind, Task, did_you_mean
from dwch.hookspecs.constants import ROOT_ROLE
from dwch.hookspecs.events import ChatOpened, Committed, ReplyReceived, RolledBack, Said


def say(
    workspace: Workspace, text: str, task_id: str, paths: Sequence[str], attachments: Sequence[Attachment]
) -> Outcome:
    if not text.strip():
        raise DwchError("there is nothing to say", hint='dwch say "TEXT"')
    phase = workspace.state.phase
    just_paused = not workspace.open and any(each.at > phase.opened_at for each in paused.waiting(workspace.harness))
    if phase.status in ("abandoned", "paused") or phase.kind == "unset" or just_paused:
        workspace.require_open()
    offer_this_branch(workspace)
    branch, places = require_place(workspace), choices.find(workspace.harness, paths)
    choices.require_room(workspace.harness, text)
    task = _named(workspace, task_id) if task_id else _meant(workspace)
    reopening = not workspace.open or task != workspace.current()
    if reopening and workspace.open and TaskChanges(workspace, workspace.current()).paths:
        raise DwchError(f"{workspace.current().label} is under way", hint="finish it, or dwch undo")
    with workspace.editing() as state:
        state.verifications.pop(task.id, None)
        if reopening:
            state.phase.status, state.phase.closed_at, state.phase.branch = "open", "", branch
            state.phase.reopened = task.id if task.kind is PhaseKind.DEVELOPMENT and task.id in state.outcomes else ""
            state.plan.revising |= task.kind is PhaseKind.PLANNING and state.plan.frozen
    if reopening:
        note_beginning(workspace)
        workspace.harness.ui.note(f"the next reply counts for {task.label}")
    workspace.harness.derive(task=task.id).journal.record(Said(text))
    chosen = choices.Choices(workspace, task)
    chosen.add(places)
    chosen.attach(attachments)
    prompt = bootstrap(workspace, task, new_chat=False, said=text)
    # These words take the place, on the clipboard, of messages that may never have been pasted.
    unanswered = ChatState(workspace.harness).unanswered
    sections = [section for message in unanswered if message.task == task.id for section in message.sections]
    if any(section.kind is SectionKind.TASK for section in sections):
        workspace.harness.ui.note("if you have not pasted the task's prompt, `dwch next` copies it with your words")
    elif (failure := workspace.state.failures.get(task.id)) and any(each.key == "failure" for each in sections):
        prompt = replace(prompt, sections=(Section("failure", failure_text(task, failure)), *prompt.sections))
    return Outcome(paste=prompt, data={"task": task.id, "reopened": reopening}, next=PASTE_IN_SAME_CHAT)


def _named(workspace: Workspace, task_id: str) -> Task:
    current = [workspace.current()] if workspace.open else []
    closed = [task for task in workspace.tasks() if task.id in workspace.state.outcomes or not workspace.open]
    known = {task.id: task for task in (*closed, *current)}
    if task_id not in known:
        raise DwchError(f"'{task_id}' is neither the current task nor a committed one{did_you_mean(task_id, known)}")
    return known[task_id]


def _meant(workspace: Workspace) -> Task:
    """The task just committed, until the next one has had a reply or a chat of its own."""
    tasks = workspace.tasks()
    current = workspace.current() if workspace.open else tasks[-1]
    kinds = (Committed, ReplyReceived, Said, RolledBack, ChatOpened)
    for event in reversed(workspace.harness.journal.read(*kinds, since=workspace.state.phase.opened_at)):
        if isinstance(event, Committed):
            return next((task for task in tasks if task.id == event.task), current)
        side_chat = isinstance(event, ChatOpened) and event.role != ROOT_ROLE
        if workspace.open and not side_chat:
            break
    return current
