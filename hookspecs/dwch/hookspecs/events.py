"""The kinds of journal entry that one package writes and another reads.

Write one with `Journal.record`, and read them with `Journal.read`. An event's fields are its stored format, so a new
field needs a default. A plugin defines a kind of its own as a subclass of `Event`.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
from msgspec import UNSET, Struct, UnsetType, field, structs

from dwch.hookspecs.blocks import Block
from dwch.hookspecs.changes import Origin
from dwch.hookspecs.constants import QUESTION_KEY
from dwch.hookspecs.journal import Entry
from dwch.hookspecs.prompts import Section, SectionKind, Source
from dwch.hookspecs.reports import CheckReport
from dwch.hookspecs.text import digest

if TYPE_CHECKING:
    from dwch.hookspecs.messages import Message


class Event(Struct, frozen=True, kw_only=True):
    """The data of a journal entry, with types. The journal fills in these four fields when it reads one."""

    kind: ClassVar[str]

    # The `@` keeps them apart from keys of the data that have the same name.
    at: str = field(default="", name="@at")
    chat: str = field(default="", name="@chat")
    task: str = field(default="", name="@task")
    actor: str = field(default="", name="@actor")

    @classmethod
    def of(cls, entry: Entry) -> Self:
        """The event that an entry of this kind holds. It raises `msgspec.ValidationError` for a damaged one."""
        place = {"@at": entry.at, "@chat": entry.chat, "@task": entry.task, "@actor": str(entry.actor)}
        return msgspec.convert({**entry.data, **place}, cls)

    def data(self) -> dict[str, Any]:
        """What the entry stores."""
        return {key: value for key, value in msgspec.to_builtins(self).items() if not key.startswith("@")}


# The conversation


class ChatOpened(Event, frozen=True):
    """A chat began. Its role is `root` for the project's own chat."""

    kind = "chat.opened"

    role: str
    model: str
    parent: str


class SentSection(Struct, frozen=True):
    key: str
    layer: int
    digest: str
    """Of the text as its layer offered it, before a gate or the budget changed it."""
    tokens: int
    source: Source | None
    text: str
    kind: SectionKind | None = None
    """None in an entry that dwch 1.0 wrote."""
    keyed: bool = True


class Sent(Event, frozen=True):
    """A message went to a model. It has no ticket if a command only printed it into a pipe."""

    kind = "sent"

    ticket: str
    model: str
    tokens: int
    exact: bool
    digest: str
    omitted: tuple[str, ...]
    sections: tuple[SentSection, ...]
    budget: int = 0
    replaces: tuple[str, ...] = ()
    own: tuple[str, ...] = ()

    @classmethod
    def of_message(cls, message: "Message") -> Self:
        sections = tuple(
            SentSection(
                key=section.key,
                layer=int(section.layer),
                digest=message.digests.get(section.key, ""),
                tokens=message.counts[section.key],
                source=section.source,
                text=section.text,
                kind=section.kind,
                keyed=section.keyed,
            )
            for section in message.sections
        )
        return cls(
            ticket=message.ticket,
            model=message.model,
            tokens=message.tokens,
            exact=message.exact,
            digest=digest(message.text),
            omitted=message.omitted,
            sections=sections,
            budget=message.budget,
            replaces=message.replaces,
            own=message.own,
        )

    @property
    def is_question(self) -> bool:
        """An answer in prose need not be copied, so a question counts as answered."""
        return any(section.key == QUESTION_KEY for section in self.sections)

    @property
    def text(self) -> str:
        """The message as the model received it."""
        return "".join(Section(each.key, each.text, keyed=each.keyed).rendered for each in self.sections)


class ReplyReceived(Event, frozen=True):
    """A model's reply arrived."""

    kind = "reply"

    text: str
    ticket: str = ""


class ToolCalled(Event, frozen=True):
    """A host's model wrote a file or ran a script, or dwch refused its call. `objection` is what dwch told it."""

    kind = "tool"

    tool: str
    subject: str
    objection: str = ""


class KeptBlocks(Struct, frozen=True, omit_defaults=True):
    """The sound blocks of a refused reply, and the keywords and paths of those that must be sent again."""

    blocks: tuple[Block, ...] = ()
    awaited: tuple[str, ...] = ()
    awaited_paths: tuple[str, ...] = ()


class TurnEnded(Event, frozen=True):
    """The result of the last reply. Without `kept`, the blocks that were kept before still wait."""

    kind = "turn"

    ok: bool
    error: str = ""
    changed: tuple[str, ...] = ()
    kept: KeptBlocks | UnsetType = UNSET


class QuestionAsked(Event, frozen=True):
    """The person asked a question. Without a side chat, it went to the project's chat."""

    kind = "question"

    side_chat: str = field(name="chat")
    text: str


class Usage(Event, frozen=True):
    """A server counted the tokens of one request."""

    kind = "usage"

    model: str = ""
    role: str = ""
    uncached: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0


# Files


class ChangedFile(Struct, frozen=True):
    """One path, with the digests of its content. None means that there is no file."""

    path: str
    before: str | None
    after: str | None
    mode: int = 0
    moved_from: str = ""
    replaced: bool = False
    executable: bool | None = None


class Changed(Event, frozen=True):
    """Files changed together. The checkpoint holds their earlier content."""

    kind = "change"

    id: str
    origin: Origin
    label: str
    root: str
    """An executor's worktree, or "" for the project."""
    checkpoint: str
    reply: str
    """The digest of the reply that made the change, if one did."""
    files: tuple[ChangedFile, ...]


class ChangedByChecks(Event, frozen=True):
    """Files were deleted or overwritten while checks ran."""

    kind = "checks.changed"

    id: str
    checkpoint: str
    files: tuple[ChangedFile, ...]


class WrittenByChecks(Event, frozen=True):
    """Files that a model may read were made or changed while checks ran."""

    kind = "secrets.written"

    checkpoint: str
    files: tuple[ChangedFile, ...]


class Undone(Event, frozen=True):
    """`undo` undid the changes with these ids."""

    kind = "undo"

    changes: tuple[str, ...]


class RepositoriesMoved(Event, frozen=True):
    """A script added these submodules or nested repositories, or moved them to another commit."""

    kind = "repositories.moved"

    paths: tuple[str, ...]
    id: str = ""
    checkpoint: str = ""
    files: tuple[ChangedFile, ...] = ()
    """For `undo`: each folder, with its commits in place of digests."""


class CheckpointTaken(Event, frozen=True):
    """The files and the place in the chat were saved. `workspace`, `outside` and `overlay` name what is stored."""

    kind = "checkpoint"

    id: str
    label: str
    note: str
    automatic: bool
    turn: int
    head: str
    root: str
    backend: str
    workspace: str
    outside: str
    paths: tuple[str, ...]
    overlay: str
    thorough: bool


class NetFile(Struct, frozen=True):
    """What several changes did to one path, in digests."""

    before: str | None
    after: str | None
    moved_from: str
    checkpoint: str
    """It holds the content `before`."""


def net_change(changes: Iterable[Changed | ChangedByChecks]) -> dict[str, NetFile]:
    """The sum of changes, by path. A path that ends as it began is included."""
    net: dict[str, NetFile] = {}
    for change in changes:
        for file in change.files:
            so_far = net.get(file.path) or NetFile(file.before, file.before, "", change.checkpoint)
            source = net.get(file.moved_from)
            first_name = (source.moved_from if source else "") or file.moved_from or so_far.moved_from
            net[file.path] = structs.replace(so_far, after=file.after, moved_from=first_name)
    return net


# Guards


class Refused(Event, frozen=True):
    """A guard or the person said no."""

    kind = "refusal"

    stage: str
    reasons: tuple[str, ...]


class ApprovalGiven(Event, frozen=True):
    """The person, `--yes` or a setting answered a request for approval, with yes or no."""

    kind = "approval"

    question: str
    detail: str
    granted: bool
    by: str


# The work


class PhaseOpened(Event, frozen=True):
    """A phase began."""

    kind = "phase.opened"

    name: str
    phase_kind: str = field(name="kind")
    goal: str
    branch: str


class PhaseClosed(Event, frozen=True):
    """A phase ended as `closed`, `abandoned`, `paused` or `replanned`."""

    kind = "phase.closed"

    name: str
    status: str


class ReviewWanted(Event, frozen=True):
    """The person wants to approve this task's commit."""

    kind = "review.wanted"


class Said(Event, frozen=True):
    """The person said something about a task."""

    kind = "said"

    text: str


class Attached(Event, frozen=True):
    """The person attached a text or an image to a task."""

    kind = "attached"

    phase: str
    title: str
    text: str
    image: str


class Verified(Event, frozen=True):
    """The checks judged a task. `touched` lists the files that they changed."""

    kind = "verify"

    ok: bool
    fingerprint: str
    checks: tuple[CheckReport, ...]
    touched: tuple[str, ...]
    ran_code: bool = True

    @property
    def caveats(self) -> list[str]:
        """Why this pass is worth less than a full run, each with the name of its check."""
        return [f"{check.name}: {caveat}" for check in self.checks if check.ok for caveat in check.caveats]


class CommittedFile(Struct, frozen=True):
    before: str | None
    after: str | None
    checkpoint: str


class Committed(Event, frozen=True):
    """A task was closed. The hash is empty if it had nothing that git tracks."""

    kind = "commit"

    hash: str
    subject: str
    outcome: str
    state: str
    """`state.toml` as it was before."""
    rewritten: tuple[str, ...] = ()
    """The files that a git hook changed."""
    authored: str = ""
    """The author's time and the subject, which a rebase keeps."""
    task_kind: str = field(default="", name="kind")
    branch: str = ""
    files: dict[str, CommittedFile] = field(default_factory=dict)
    uncommitted: tuple[str, ...] = ()
    """The task's files that git ignores."""
    predating: tuple[str, ...] = ()
    """The files that held edits of the person's before the task."""
    attempt: str = ""


class RolledBack(Event, frozen=True):
    """A new commit undid the task's commit `reverts`."""

    kind = "rollback"

    hash: str
    reverts: str
    task_id: str
    entry: str = ""
    """Names the `commit` entry that it takes back."""
    authored: str = ""
    attempt: str = ""
