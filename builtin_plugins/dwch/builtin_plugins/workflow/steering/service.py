"""The `Steering` service: showing and changing what the open task's prompt holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dwch._support.contents import sort_out
from dwch.builtin_plugins.workflow.prompts.bootstrap import bootstrap, paste_step
from dwch.builtin_plugins.workflow.state.workspace import Workspace, exists
from dwch.builtin_plugins.workflow.steering import choices, next_goal
from dwch.builtin_plugins.workflow.steering.chat_state import ChatState, begins_a_chat
from dwch.builtin_plugins.workflow.steering.choices import Choices
from dwch.hookspecs import (
    DwchError,
    Excerpts,
    Harness,
    Outcome,
    Place,
    Prompt,
    PromptContents,
    Section,
    SectionKind,
    Steering,
    name_some,
)
from dwch.hookspecs.events import Sent, SentSection

_ADDED = Section("added", "The person adds what follows to the current task. Carry on with that task.")


class TaskSteering(Steering):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @property
    def _has_task(self) -> bool:
        return exists(self._harness.project) and Workspace(self._harness).open

    def contents(self) -> PromptContents:
        view = _View(self._harness) if self._has_task else None
        chat = view.chat if view else ChatState(self._harness)
        if view and not view.latest:
            raise DwchError(f"{view.task.label} has no prompt yet", hint="dwch next")
        if not chat.messages:
            raise DwchError("there is no prompt yet", hint='dwch ask "GOAL"')
        sections, latest = (section for message in chat.messages for section in message.sections), chat.messages[-1]
        files, other = sort_out(((_section(each), each.tokens) for each in sections), latest.omitted)
        return PromptContents(
            files=files,
            other=other,
            dropped=view.choices.dropped if view else (),
            answered=not chat.unanswered,
            text=latest.text,
            tokens=latest.tokens,
            budget=latest.budget,
        )

    def chosen(self) -> list[Place]:
        view = _View(self._harness)
        planned = (Place(path) for path in view.task.files if path not in view.choices.latest.removed)
        return list(dict.fromkeys([*planned, *(replace(each, named=False) for each in view.choices.latest.places)]))

    def add(self, paths: Sequence[str]) -> Outcome:
        if not self._has_task:
            return next_goal.add(self._harness, _find(self._harness, paths))
        view, places = _View(self._harness), _find(self._harness, paths)
        view.choices.add(places)
        if not view.latest or view.chat.unanswered:
            return view.rebuilt()
        wanted = [(place.path, None) for place in places if place.whole]
        sections = list(_excerpts(self._harness, [*wanted, *choices.parts(self._harness, places)]))
        held = {section.source for message in view.chat.messages for section in message.sections}
        whole = {(source.path, source.digest) for source in held if source and not source.lines}
        new = [
            each for each in sections if (it := each.source) and it not in held and (it.path, it.digest) not in whole
        ]
        if not new:
            return Outcome("there is nothing new for the chat", data={"rebuilt": False})
        prompt = Prompt((_ADDED, *new), task=view.task.id)
        return Outcome(paste=prompt, data={"rebuilt": False}, next=paste_step(prompt))

    def rebuild(self) -> Outcome:
        return _View(self._harness).rebuilt()

    def drop(self, paths: Sequence[str]) -> Outcome:
        if not self._has_task:
            return next_goal.drop(self._harness, _find(self._harness, paths))
        view, places = _View(self._harness), _find(self._harness, paths)
        view.choices.drop(places)
        rebuilds = not view.latest or bool(view.chat.unanswered)
        settled = view.chat.messages[:-1] if rebuilds else view.chat.messages
        shown = {section.source.path for message in settled for section in message.sections if section.source}
        if view.latest and (known := sorted(shown.intersection(place.path for place in places))):
            self._harness.ui.note(f"this chat has already been sent {name_some(known)}")
        if rebuilds:
            return view.rebuilt()
        text = "dropped from this task's later prompts"
        return Outcome(text, data={"rebuilt": False}, next="to start a new chat without it: dwch next")


class _View:
    """The open task and its chat, read once."""

    def __init__(self, harness: Harness) -> None:
        self._workspace = Workspace(harness)
        self.task = self._workspace.current()
        self.choices = Choices(self._workspace, self.task)
        self.chat = ChatState(harness)
        last, opened_at = next(reversed(self.chat.messages), None), self._workspace.state.phase.opened_at
        self.latest: Sent | None = last if last and last.task == self.task.id and last.at >= opened_at else None

    def rebuilt(self) -> Outcome:
        """The latest prompt with the present choices. What a command had put in it, such as a refusal, stays."""
        latest = self.latest
        prompt = bootstrap(self._workspace, self.task, new_chat=not latest or begins_a_chat(latest))
        if latest and prompt.brief:
            sets_task = any(section.kind is SectionKind.TASK for section in latest.sections)
            prompt = replace(
                prompt,
                sections=(*self._own_sections(latest), *prompt.sections),
                brief=replace(prompt.brief, only=prompt.brief.only or not sets_task),
                replaces=() if prompt.new_chat else (latest.ticket,),
            )
        return Outcome(paste=prompt, data={"rebuilt": True}, next=paste_step(prompt))

    def _own_sections(self, message: Sent) -> Iterator[Section]:
        for section in (section for section in message.sections if section.key in message.own):
            if not section.source:
                yield _section(section)
            elif section.source.path not in self.choices.dropped:
                yield from _excerpts(self._workspace.harness, [(section.source.path, section.source.lines)])


def _find(harness: Harness, paths: Sequence[str]) -> list[Place]:
    if not (places := choices.find(harness, paths)):
        raise DwchError(f"there is no file that a model may see in {name_some(paths)}")
    return places


def _excerpts(harness: Harness, wanted: Sequence[tuple[str, tuple[int, int] | None]]) -> Iterator[Section]:
    for path, lines in wanted:
        try:
            yield harness.get(Excerpts).section(path, lines)
        except DwchError as error:
            harness.ui.warn(f"not shown to the model: {error}")


def _section(sent: SentSection) -> Section:
    return Section(sent.key, sent.text, layer=sent.layer, kind=sent.kind or SectionKind.OTHER, source=sent.source)
