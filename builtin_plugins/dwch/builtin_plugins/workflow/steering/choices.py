"""The files, limits and attachments that the person has given for a task.

They are in the journal and not in the state, which may be committed.
"""

import os
import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.steering.events import ContextChosen
from dwch.hookspecs import (
    Access,
    Attachment,
    Chats,
    Consent,
    DwchError,
    Harness,
    Place,
    Places,
    Task,
    Tokens,
    inside_project,
)
from dwch.hookspecs.events import Attached

E = TypeVar("E", ContextChosen, Attached)

_PATH = re.compile(r"(?<![\w./-])[\w/-]*+\.\w[\w./-]*+", re.ASCII)
_MOST_PATHS = 50


def find(harness: Harness, arguments: Iterable[str]) -> list[Place]:
    return list(dict.fromkeys(place for argument in arguments for place in harness.get(Places).find(argument)))


def require_room(harness: Harness, words: str) -> None:
    """The person's words are never cut, so refuse those that no prompt could hold before they are stored."""
    if not (chats := harness.find(Chats)):
        return
    limit = chats.size.max_tokens // 2
    if len(words.encode(errors="replace")) > limit and (count := harness.get(Tokens).count([words])[0]) > limit:
        fault = f"your text has {count:,} tokens, and the limit is {limit:,}, which is half of chat.max_tokens"
        raise DwchError(fault, hint="keep it short, and give the long text with --attach, which can cut it")


def give_consent(harness: Harness, places: Iterable[Place]) -> None:
    if named := [place.path for place in places if place.named]:
        harness.get(Consent).give(named)


def name_withheld(harness: Harness, goal: str) -> None:
    """A path in the goal gives no consent. Without this note, the model must spend a paste on asking for the file."""
    words = (word.rstrip(".") for word in dict.fromkeys(_PATH.findall(goal)[:_MOST_PATHS]))
    for path in (word for word in words if not inside_project(word) and os.path.isfile(harness.root / word)):
        if harness.judge(path, Access.READ) and not harness.get(Consent).refusal(path):
            harness.ui.note(f"the goal names {path}, which is withheld; to show it: dwch context add {path}")


def parts(harness: Harness, places: Iterable[Place]) -> tuple[tuple[str, tuple[int, int]], ...]:
    """Where the ranges and symbols among some places are now."""
    found: list[tuple[str, tuple[int, int]]] = []
    for place in (place for place in places if not place.whole):
        try:
            found += ((place.path, lines) for lines in harness.get(Places).lines(place))
        except DwchError as error:  # the work may have renamed it
            harness.ui.warn(f"not shown to the model: {error}")
    return tuple(found)


class Choices:
    def __init__(self, workspace: Workspace, task: Task) -> None:
        self._harness = workspace.harness
        self._phase = workspace.state.phase
        self._task = task
        self.latest = next(reversed(self._events(ContextChosen)), ContextChosen(self._phase.name))

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return tuple(Attachment(each.title, each.text, each.image) for each in self._events(Attached))

    @property
    def dropped(self) -> tuple[str, ...]:
        """The files of which nothing is wanted."""
        chosen = {place.path for place in self.latest.places}
        return tuple(path for path in self.latest.removed if path not in chosen)

    def record(self, chosen: ContextChosen) -> None:
        if chosen.data() != self.latest.data():
            self.latest = self._harness.derive(task=self._task.id).journal.record(chosen)

    def add(self, places: Sequence[Place]) -> None:
        give_consent(self._harness, places)
        self._change(tuple(dict.fromkeys([*self.latest.places, *places])), self.latest.removed)

    def drop(self, places: Sequence[Place]) -> None:
        """A range or a symbol goes only if the person gave it in that form."""
        files = {place.path for place in places if place.whole}
        pieces = {(place.path, place.lines, place.symbol) for place in places if not place.whole}
        if unknown := pieces - {(each.path, each.lines, each.symbol) for each in self.latest.places}:
            path = min(path for path, _, _ in unknown)
            hint = f"drop all of it, then add the lines that you want: dwch context drop {path}"
            raise DwchError(f"you did not add that part of {path}", hint=hint)
        kept = (each for each in self.latest.places if (each.path, each.lines, each.symbol) not in pieces)
        removed = tuple(sorted({*self.latest.removed, *files}))
        self._change(tuple(place for place in kept if place.path not in files), removed)

    def attach(self, attachments: Iterable[Attachment]) -> None:
        for each in attachments:
            event = Attached(self._phase.name, each.title, each.text, each.image)
            self._harness.derive(task=self._task.id).journal.record(event)

    def _change(self, places: tuple[Place, ...], removed: tuple[str, ...]) -> None:
        latest = self.latest
        self.record(ContextChosen(latest.phase, places, removed, latest.only, latest.budget, latest.folder))

    def _events(self, kind: type[E]) -> list[E]:
        events = self._harness.journal.read(kind, since=self._phase.opened_at)
        return [event for event in events if (event.phase, event.task) == (self._phase.name, self._task.id)]
