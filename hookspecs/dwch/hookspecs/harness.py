"""The scope that a plugin works in, and all that the kernel does for it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TextIO, TypedDict, TypeVar, Unpack

from dwch.hookspecs.changes import Access, Change, FileState, Origin, Question
from dwch.hookspecs.prompts import WEB

if TYPE_CHECKING:
    from threading import Event

    from rich.console import Console

    from dwch.hookspecs.errors import Refusal
    from dwch.hookspecs.journal import Entry, Journal
    from dwch.hookspecs.messages import Delivery, Message
    from dwch.hookspecs.operations import Proposal
    from dwch.hookspecs.parameters import Parameter
    from dwch.hookspecs.prompts import Channel, Outcome, Prompt, Section
    from dwch.hookspecs.records import Command, Record, Setting
    from dwch.hookspecs.replies import Reply

T = TypeVar("T")
R = TypeVar("R", bound="Record")


class Actor(StrEnum):
    PERSON = "person"
    MODEL = "model"


class Advance(Protocol):
    def __call__(self, amount: int = 1, /, *, total: int | None = None, detail: str = "", failed: int = 0) -> None:
        """Count `amount` more steps, of which `failed` went wrong. Any thread may call it.

        `total` replaces the total. `detail` names the current step, such as a test. If the person has asked a loop
        to stop its turn, this raises a `KeyboardInterrupt` on the loop's thread. `advance(0)` does only that.
        """


class Terminal(Protocol):
    """The person's side channel, on stderr. Text given to it is never read as markup."""

    @property
    def interactive(self) -> bool:
        """Whether a person can answer."""

    @property
    def console(self) -> Console:
        """For live displays."""

    def note(self, text: str) -> None: ...

    def warn(self, text: str) -> None:
        """Show a warning, once."""

    def confirm(
        self,
        question: str,
        *,
        detail: str = "",
        diff: str = "",
        change: Change | None = None,
        read: Callable[[], str] | None = None,
    ) -> bool:
        """Ask a question that `--yes` must not answer. For approvals use `Harness.approve`.

        `read` gets the answer, if that is not to be a typed line. `change` is what `diff` shows, if there is one.
        """

    def choose(self, question: str, choices: Mapping[str, str], *, default: str, detail: str = "") -> str:
        """Ask which way to go, and return its name. `choices` gives each name its label.

        `default` names the safe choice, which is the answer if nobody is there. `--yes` does not answer.
        """

    def progress(self, label: str, total: int | None = None) -> AbstractContextManager[Advance]:
        """Show a bar, or a spinner if there is no total. Inside another of the same label, it is that same one."""

    @property
    def stdin(self) -> TextIO: ...


class Scope(TypedDict, total=False):
    """The attributes that `Harness.derive` can replace."""

    project: Path
    root: Path
    env: Mapping[str, str]
    actor: Actor
    chat: str
    task: str
    yes: bool
    looping: bool
    deadline: float | None
    cancellation: Event
    """An event of its own, so that cancelling the derived harness leaves this one at work."""
    ui: Terminal


class Harness(Protocol):
    """A plugin takes everything from here: no globals, no current directory, no `os.environ`."""

    project: Path
    """The folder that holds `.harness/`; failing that the top of the repository, or where dwch was started."""
    root: Path
    """Where files are read and written: the project, or an executor's worktree."""
    env: Mapping[str, str]
    actor: Actor
    task: str
    """The id that journal entries are stamped with."""
    yes: bool
    looping: bool
    """A turn loop is running, so `--yes` approves nothing risky."""
    deadline: float | None
    """The `time.monotonic()` at which requests and programs must end. To obey it, ask `seconds_left`."""
    ui: Terminal

    @property
    def cwd(self) -> Path:
        """What path arguments are relative to: where the person stands, or the root for a model."""

    @property
    def home(self) -> Path:
        """The user's own dwch folder."""

    @property
    def in_worktree(self) -> bool:
        """Whether the root is an executor's copy of the project."""

    @property
    def in_repository(self) -> bool:
        """Whether there is a store, and so a journal."""

    @property
    def store(self) -> Path:
        """This project's folder in the git directory. It raises `DwchError` outside a repository."""

    @property
    def chat(self) -> str:
        """The side chat that this harness was derived for, else the project's current chat."""

    @property
    def journal(self) -> Journal: ...

    # Plugins, settings and commands

    def get(self, protocol: Callable[..., T]) -> T:
        """The service for a protocol. It raises `DwchError` if no plugin offers one."""

    def find(self, protocol: Callable[..., T]) -> T | None:
        """The service for a protocol, if any."""

    def records(self, kind: type[R], paths: Iterable[str] = ()) -> list[R]:
        """All records of a kind, in order, with those from the folder conftests above `paths`."""

    def setting(self, setting: Setting[T]) -> T: ...

    def derive(
        self, *, add: Sequence[Record] = (), hide: Callable[[Record], bool] | None = None, **scope: Unpack[Scope]
    ) -> Harness:
        """A harness with another scope, more or fewer records, and settings and services made afresh."""

    def refreshed(self) -> Harness:
        """The same scope, with nothing remembered. Use it once settings or files may have changed."""

    def invoke(self, *argv: str) -> Outcome:
        """Run a command as this harness's actor. A `DwchError` comes back as the outcome's code and error.

        If the actor is a model, this is `answer`.
        """

    def parameters(self, command: Command) -> list[Parameter]:
        """What a command takes. It imports the command's target."""

    def cancel(self) -> None:
        """End the requests and programs of all harnesses that share this one's cancellation, or derive from it.

        Any thread may call it. It cannot be taken back.
        """

    @property
    def cancelled(self) -> bool: ...

    def seconds_left(self) -> float:
        """Until the deadline: infinite if there is none, and 0 once cancelled. Ask it again during a long wait."""

    def approve(
        self, question: str, *, detail: str = "", diff: str = "", change: Change | None = None, risky: bool = False
    ) -> bool:
        """Ask the person, or take `--yes` for an answer, and record it.

        A `change` is shown as a diff. In a loop, `--yes` does not answer what is `risky`, such as a model's code.
        """

    # Files

    def diff(self, change: Change) -> str:
        """A change's unified diff, with each file read in the encoding that it or the project names."""

    def relative(self, argument: str) -> str:
        """A path argument as a POSIX path under the root ("" for the root). It refuses one that leaves it."""

    def read(self, path: str) -> FileState | None:
        """The file or symlink at a path under the root. No policy is asked."""

    def judge(self, path: str, access: Access, origin: Origin = Origin.REPLY) -> Refusal | None:
        """Ask the kernel's path rules and every policy."""

    def readable(self, paths: Iterable[str], /) -> list[str]:
        """Those of the paths that a model may see."""

    def load(self, path: Path, *, limit: int = ...) -> bytes | None:
        """The content of one of dwch's own files, or None if there is none.

        It raises `DwchError` for a symlink that leads out of the project, for anything but a regular file, and for
        a file of over `limit` bytes (10 MiB by default).
        """

    def save(self, path: Path, content: bytes, *, shared: bool = False, synced: bool = True) -> None:
        """Atomically write and sync one of dwch's own files. Project files change through `land` alone.

        Only its owner can read it, unless it is `shared`. Its folder is made as by `make_folder`.
        A file that is not `synced` may be damaged by a loss of power, so that suits only one that can be made again.
        """

    def make_folder(self, path: Path) -> None:
        """Make a folder for dwch's own files. It raises `DwchError` if a symlink in the project is on the way."""

    def lock(self) -> AbstractContextManager[object]:
        """The project's one lock, which is reentrant. Never hold it across a check, an approval or a request."""

    # The way out

    def connect(self, model: str = WEB) -> Channel: ...

    def admit(self, model: str) -> None:
        """Ask the gates, with no text, whether a model may be reached now. It raises `RefusedError` if not."""

    def gate(self, sections: Iterable[Section], model: str = WEB) -> list[Section]:
        """Only the path policies and the gates, for text that another program delivers. It can raise `RefusedError`."""

    def compose(self, prompt: Prompt) -> Message:
        """Take a prompt through the gates and the budget, with no layers, ticket or journal: for the screen."""

    def prepare(self, prompt: Prompt, model: str = WEB) -> Message:
        """Run the layers, the gates and the budget. It opens no chat and records nothing, so it suits a preview.

        It raises `RefusedError` if a gate refuses.
        """

    def deliver(self, message: Message, channel: Channel, *, record_first: bool = False) -> tuple[Message, Delivery]:
        """Open a prepared message's chat if that is new, give the message to the channel, and record it.

        With `record_first` the journal has the ticket before the channel does, so that the reply is recognised
        after a crash. The message then counts as sent even if the channel fails.
        """

    def send(self, prompt: Prompt, channel: Channel, *, record_first: bool = False) -> tuple[Message, Delivery]:
        """`prepare`, then `deliver`. A gate's refusal is recorded too."""

    def answer(self, argv: Sequence[str], model: str = "", *, with_data: bool = True) -> Outcome:
        """Run a command for a model (by default the chat's), and record that. A failure is an outcome.

        Every text in the outcome has passed the gates, including its data and the sections of its paste. A section
        that a gate adds joins the paste. A caller that has no use for the data saves time with `with_data=False`.
        The paste's brief is not text for a model: only `send` turns it into that.
        """

    # The way in

    def parse(self, text: str) -> Reply:
        """Run the reply filters. Nothing is stored."""

    def resolve(self, reply: Reply, *, force: bool = False) -> Proposal:
        """Turn blocks into a change, in memory."""

    def review(self, change: Change) -> list[Refusal | Question]:
        """All that the policies and reviews have against a change."""

    def land(self, change: Change) -> Entry | None:
        """Review, approval, checkpoint, one transaction, journal. None if there was nothing to write."""

    def adopt(self, change: Change, checkpoint: str) -> Entry:
        """Record what a program has changed since a checkpoint, as if it had landed."""
