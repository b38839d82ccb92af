"""What travels to a model, and what carries it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal, Protocol

from dwch.hookspecs.constants import Position

if TYPE_CHECKING:
    from dwch.hookspecs.asking import Attachment
    from dwch.hookspecs.messages import Answer, Delivery, Message
    from dwch.hookspecs.services.workflow import Task

WEB = "web"
"""The model that a person reaches by pasting. Any other is named `PROVIDER/MODEL`."""

_ATTACHED_CHARACTERS = 20_000


class SectionKind(StrEnum):
    """What a section holds, so that a plugin that reads earlier prompts need not know other plugins' keys."""

    OTHER = "other"
    TASK = "task"
    """The open task, as the plan or the person describes it."""
    WORDS = "words"
    """What the person said: a goal, a question or a remark."""
    ANSWER = "answer"
    """The result of a model's call or script."""
    RECAP = "recap"
    """An earlier conversation, told again."""
    ATTACHMENT = "attachment"
    """What the person has attached. Its first line names it."""


@dataclass(frozen=True)
class Source:
    """The version of a file that a section shows."""

    path: str
    digest: str
    lines: tuple[int, int] | None = None
    """First and last line, counted from 1, or None for the whole file."""


@dataclass(frozen=True)
class Section:
    """A part of a prompt. Its key stays the same from one prompt to the next."""

    key: str
    text: str
    _: KW_ONLY
    layer: int = Position.TASK
    """Its place in the prompt: a `Position`."""
    rank: int | None = None
    """A `Rank`: when room runs out, the lowest goes first. None is never cut."""
    kind: SectionKind = SectionKind.OTHER
    source: Source | None = None
    shrink: Callable[[int], Section | None] | None = None
    """Gives a version of at most that many tokens, or None."""
    absent: str | None = None
    """What the prompt says if the section is left out: by default its key, and nothing if empty."""
    keyed: bool = True
    """False saves the line with the key, for a text that names itself and is one of many."""
    quotes: tuple[str, ...] = ()
    """For a text with no source, paths of which it may show lines without naming them. They need not exist."""

    @property
    def rendered(self) -> str:
        """As it stands in a message. It ends in an empty line, so token counts add up."""
        mark = f"<!-- section: {self.key} -->\n" if self.keyed else ""
        text = f"{mark}{self.text.rstrip(chr(10))}\n\n"
        return text.encode(errors="backslashreplace").decode()


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What a prompt is about. The layers build their sections from it."""

    goal: str = ""
    task: Task | None = None
    paths: tuple[str, ...] = ()
    """Files that the model must see."""
    parts: tuple[tuple[str, tuple[int, int]], ...] = ()
    """Lines that it must see: a path, with the first and the last line."""
    only: bool = False
    """The person wants no files of dwch's own choice."""
    dropped: tuple[str, ...] = ()
    """Files that the person has taken out. The kernel drops a layer's section that shows one."""
    folder: str = ""
    """Where the person stood, relative to the project."""
    attachments: tuple[Attachment, ...] = ()
    said: str = ""
    """The person's own words for this prompt."""
    failure: str = ""
    """The output of what went wrong last."""
    until: str = ""
    """For a rewind: the layers leave out what was said or found after this time."""
    budget: int = 0
    """The tokens that the person asked for, if any. The layers get the prompt's real budget here."""
    model: str = WEB
    ticket: str = ""
    seen: frozenset[str] = frozenset()
    """The keys of the sections that the chat already holds."""
    offered: tuple[Section, ...] = field(default=(), compare=False)
    """The sections of the prompt and of the earlier layers. The kernel fills in these last four."""

    @property
    def attached(self) -> str:
        """The end of the attached texts, which may hold a traceback."""
        return "\n".join(each.text[-_ATTACHED_CHARACTERS:] for each in self.attachments)[-_ATTACHED_CHARACTERS:]


@dataclass(frozen=True)
class Prompt:
    """Something to send. With a brief it is a bootstrap: the layers add all that the chat has not seen."""

    sections: tuple[Section, ...] = ()
    _: KW_ONLY
    brief: Brief | None = None
    new_chat: bool = False
    """Close the project's current chat and open another."""
    chat: str = ""
    """A side chat to send it in, from `Journal.open`."""
    task: str = ""
    """The id of the task that it is about. By default that is the brief's, the harness's, or the chat's latest."""
    replaces: tuple[str, ...] = ()
    """The tickets of unanswered messages in its chat, which then count as never sent."""
    listings: object = field(default=None, compare=False, repr=False)
    """For dwch's own use: a scan of the tree that the command has just made, and that can serve the prompt too."""


@dataclass(frozen=True)
class Request:
    """What a gate sees: sections about to reach a model."""

    model: str
    sections: tuple[Section, ...]


class Channel(Protocol):
    """A way to one model. Use `Harness.send`, never `send` itself, so that the gates run."""

    model: str

    def send(self, message: Message) -> Delivery: ...

    def receive(self, chat: str, ticket: str) -> Answer:
        """Wait for the reply to a message, even one that an earlier process sent."""


@dataclass(frozen=True)
class Outcome:
    """What a command returns. Only the outermost caller prints or copies."""

    text: str = ""
    """Plain text for stdout. It is never read as markup."""
    _: KW_ONLY
    data: Mapping[str, Any] = field(default_factory=dict)
    """What `--json` prints."""
    paste: Prompt | None = None
    copy: bool = True
    """False prints the paste rather than putting it on the clipboard."""
    next: str = ""
    """The next step, usually a command line."""
    code: int = 0
    error: str = ""
    """The cause of a non-zero code, for stderr."""
    style: Literal["plain", "diff"] = "plain"
