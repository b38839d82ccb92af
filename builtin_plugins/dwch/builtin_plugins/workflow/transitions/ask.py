"""A small change with no plan, or a question."""

from dataclasses import replace

from dwch.builtin_plugins.workflow.prompts.bootstrap import IN_THEIR_LANGUAGE, bootstrap, paste_step
from dwch.builtin_plugins.workflow.state import scaffold
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.steering import choices, next_goal
from dwch.builtin_plugins.workflow.steering.chat_state import ChatState
from dwch.builtin_plugins.workflow.steering.events import ContextChosen
from dwch.builtin_plugins.workflow.transitions import phases
from dwch.builtin_plugins.workflow.transitions.set_aside import set_aside
from dwch.hookspecs import (
    WEB,
    Access,
    AskRequest,
    Brief,
    Harness,
    Outcome,
    Position,
    Prompt,
    Section,
    SectionKind,
)
from dwch.hookspecs.constants import QUESTION_KEY, QUESTION_ROLE
from dwch.hookspecs.events import QuestionAsked, ReviewWanted, Sent

_NEXT_TASK = Section("next-task", "The earlier tasks of this chat are closed. A new one stands at the end.")
_ONLY_A_QUESTION = "This is only a question: answer in prose. Use no block but CALL, to read what you need first."


def ask(harness: Harness, request: AskRequest) -> Outcome:
    phases.require_goal(request.goal)
    places, folder = next_goal.along_with(harness, request.paths), harness.relative(".")
    harness = scaffold.ensure(harness)
    choices.require_room(harness, request.goal)
    if harness.ui.interactive:
        set_aside(harness)
    workspace = Workspace(harness)
    workspace.require_none_open()
    chat = ChatState(harness) if request.same_chat else None
    stays = bool(chat and chat.takes_another_goal(request.budget))
    whole = list(dict.fromkeys(place.path for place in places if place.whole))
    phases.open_phase(workspace, "ask", request.goal, whole)
    listings = phases.record_opening(workspace)

    task, phase = workspace.current(), workspace.state.phase.name
    choices.give_consent(harness, places)  # it lasts until the next phase opens
    choices.name_withheld(harness, request.goal)
    chosen = choices.Choices(workspace, task)
    pieces = tuple(place for place in places if not place.whole)
    chosen.record(ContextChosen(phase, pieces, (), request.only, request.budget, folder))
    chosen.attach(request.attachments)
    next_goal.forget(harness)
    if request.review:
        harness.derive(task=task.id).journal.record(ReviewWanted())
    prompt = replace(bootstrap(workspace, task, new_chat=not stays), listings=listings)
    if chat and stays:  # a prompt that has no answer may never have been pasted
        unanswered = tuple(message.ticket for message in chat.unanswered)
        prompt = replace(prompt, sections=(_NEXT_TASK, *prompt.sections), replaces=unanswered)
    data = {"phase": phase, "paths": list(dict.fromkeys(place.path for place in places)), "new_chat": not stays}
    return Outcome(paste=prompt, data=data, next=paste_step(prompt))


def question(harness: Harness, request: AskRequest) -> Outcome:
    """It goes to the project's chat, where a change can follow it, unless it needs a chat of its own.

    It does if a task is open, and if it names a withheld file, since the consent to that must end with the question.
    """
    text = request.goal
    phases.require_goal(text)
    places, folder = next_goal.along_with(harness, request.paths), harness.relative(".")
    harness = scaffold.ensure(harness)
    choices.require_room(harness, text)
    aside = Workspace(harness).open or any(each.named and harness.judge(each.path, Access.READ) for each in places)
    chat = _last_side_chat(harness, request.budget, aside=aside) if request.same_chat else ""
    stays = bool(chat)
    if aside:
        chat = chat or harness.journal.open(QUESTION_ROLE, WEB)
        choices.give_consent(harness.derive(chat=chat), places)
    elif request.same_chat and not stays:
        stays = ChatState(harness).takes_another_goal(request.budget)
    harness.journal.record(QuestionAsked(chat, text))
    words = f"## Question\n\n{text}\n\n{_ONLY_A_QUESTION} {IN_THEIR_LANGUAGE}"
    brief = Brief(
        goal=text,
        said=text,
        paths=tuple(dict.fromkeys(place.path for place in places if place.whole)),
        parts=choices.parts(harness, places),
        only=request.only,
        folder=folder,
        attachments=request.attachments,
        budget=request.budget,
    )
    section = Section(QUESTION_KEY, words, layer=Position.GOAL, kind=SectionKind.WORDS)
    prompt = Prompt((section,), brief=brief, chat=chat, new_chat=not (chat or stays))
    where = ("the last question's chat" if chat else "the same chat") if stays else "a new chat"
    step = f"paste it into {where}; if the model asks for more, copy its reply, then: dwch apply"
    data = {"chat": chat, "paths": list(dict.fromkeys(place.path for place in places)), "new_chat": not stays}
    return Outcome(paste=prompt, data=data, next=step)


def _last_side_chat(harness: Harness, budget: int, *, aside: bool) -> str:
    """The one to continue, if any. A question that could go to the project's chat takes whichever was used last."""
    journal = harness.journal
    last = next(reversed(journal.read(QuestionAsked, chat=harness.chat)), None)
    if not (last and last.side_chat):
        if aside and not harness.looping:
            harness.ui.note("there is no earlier question to continue, so this prompt is for a new chat")
        return ""
    if not aside and journal.read(Sent, chat=harness.chat, since=last.at):
        return ""
    return last.side_chat if ChatState(harness.derive(chat=last.side_chat)).has_room(budget) else ""
