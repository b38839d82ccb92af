"""The named records that provider hooks return."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from dwch.hookspecs.changes import Access, Change, Origin, Question

if TYPE_CHECKING:
    from dwch.hookspecs.blocks import Block
    from dwch.hookspecs.errors import Refusal
    from dwch.hookspecs.harness import Harness
    from dwch.hookspecs.operations import Operation
    from dwch.hookspecs.prompts import Brief, Channel, Outcome, Request, Section
    from dwch.hookspecs.replies import Reply
    from dwch.hookspecs.verdicts import CheckContext, CheckResult

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    """Records of one kind are used in `order`, then by name. No two may share a name.

    Subclasses keep this class's `repr`, equality and hash, as making their own adds milliseconds to start-up.
    """

    hook: ClassVar[str]

    name: str
    _: KW_ONLY
    order: int = 100

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self.name)


class Category(StrEnum):
    """Who may run a command."""

    REQUEST = "request"
    """Read-only: a model may call it freely."""
    SUGGEST = "suggest"
    """A model may call it, and the person approves."""
    USER = "user"
    """The person's alone."""


@dataclass(frozen=True, eq=False, repr=False)
class Command(Record):
    """A command. A name with a space is a subcommand, and a record with no target describes their group.

    The target is a function, or `"module:function"` to import it only when it runs. It takes the harness,
    then typer parameters, and returns an `Outcome`. dwch adds `--json` and `--yes`.
    """

    hook = "dwch_commands"

    summary: str
    target: str | Callable[..., Outcome] | None = None
    category: Category = Category.USER
    _: KW_ONLY
    usage: str = ""
    """Its arguments as a model is taught them, such as `PATH[:FROM-TO]...`."""
    reserved: tuple[str, ...] = ()
    """Parameters that a model may not set, besides `yes`, `force` and `out`."""
    panel: str = "Other"
    """Its heading in `dwch --help`. Panels come in the order of their first commands."""
    pastes: bool = False
    """It makes text for the chat, so it takes `--out`."""
    project_only: bool = False
    """It acts on the project or its tasks, so an executor in a worktree cannot call it."""
    tolerant: bool = False
    """It runs, with a warning, while a plugin is broken or a conftest is not trusted."""
    any_options: bool = False
    """An option that the target does not declare, such as git's `-5`, reaches it among its arguments."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other words that a person may type for it, each with the command line that it stands for."""
    implied_by: Callable[[Sequence[str]], bool] | None = None
    """Whether these arguments mean this command, if a person has typed them in place of its name's last word."""
    words: tuple[str, ...] = ()
    """The target's parameters, if all are optional text. A line of only such words then starts without typer."""

    def reserves(self, parameter: str) -> bool:
        """Whether only the person may set a parameter."""
        return parameter in ("yes", "force", "out", *self.reserved)


@dataclass(frozen=True, eq=False, repr=False)
class Layer(Record):
    """Builds sections of a bootstrap."""

    hook = "dwch_bootstrap_layers"

    build: Callable[[Brief], Iterable[Section]]
    _: KW_ONLY
    every_turn: bool = False
    """It goes into every outgoing text, whether or not the chat has seen it."""


@dataclass(frozen=True, eq=False, repr=False)
class ReplyFilter(Record):
    """One step from a reply's text to its blocks. The built-in marker scanner has order 100."""

    hook = "dwch_reply_filters"

    apply: Callable[[Reply], Reply]


@dataclass(frozen=True, eq=False, repr=False)
class BlockKind(Record):
    """A block, named by its upper-case keyword. `parse` raises `RefusedError` for one that is malformed."""

    hook = "dwch_block_kinds"

    contract: str
    """The lines that teach it to the model."""
    parse: Callable[[Block], Iterable[Operation]]
    _: KW_ONLY
    writes: bool = True
    """False if it needs no open task, and may answer a mere question."""
    runs_code: bool = False
    """Its body is a program, so it is checked for masks, and a role with limited blocks never gets it."""


@dataclass(frozen=True, eq=False, repr=False)
class PathPolicy(Record):
    """Judges a POSIX path that is relative to the project."""

    hook = "dwch_path_policies"

    judge: Callable[[str, Access], Refusal | None]
    _: KW_ONLY
    subtree: str = ""
    origins: frozenset[Origin] = frozenset({Origin.REPLY, Origin.EXECUTOR, Origin.RESTORE})
    waivable: bool = False
    """It only withholds files: the person can let a model read one, by naming or approving it."""
    prepare: Callable[[Sequence[str]], object] | None = None
    """Gets the paths that `Harness.readable` is about to judge, so that one program can answer for them all."""


@dataclass(frozen=True, eq=False, repr=False)
class ChangeReview(Record):
    """Judges a whole change, content included, before it lands."""

    hook = "dwch_change_reviews"

    judge: Callable[[Change], Iterable[Refusal | Question]]
    _: KW_ONLY
    origins: frozenset[Origin] = frozenset({Origin.REPLY, Origin.EXECUTOR})
    doubt: bool = False
    """It can be wrong, so `apply --force` overrides it."""


@dataclass(frozen=True, eq=False, repr=False)
class ModelGate(Record):
    """Passes (None), rewrites or refuses what is about to reach a model.

    It may be called again for one message, with a section that had to shrink.
    """

    hook = "dwch_model_gates"

    judge: Callable[[Request], Request | Refusal | None]


@dataclass(frozen=True, eq=False, repr=False)
class Provider(Record):
    """Opens a channel to one of its models, given the part after `PROVIDER/`. It must not connect yet."""

    hook = "dwch_providers"

    open: Callable[[str], Channel]


@dataclass(frozen=True, eq=False, repr=False)
class Check(Record):
    """A step of `dwch verify`. One that cannot start raises `DwchError`: that is not the model's problem."""

    hook = "dwch_verify_checks"

    run: Callable[[CheckContext], CheckResult]
    _: KW_ONLY
    required: bool = True
    slow: bool = False
    """It runs only once the others pass."""
    subtree: str = ""
    when: Callable[[CheckContext], bool] | None = None
    read_only: bool = False
    """It changes no file, so it needs no checkpoint first."""
    runs: tuple[str, ...] = ()
    """The command lines that it runs. A task's edit to a script or a recipe behind them then needs approval."""


@dataclass(frozen=True, eq=False, repr=False)
class Setting(Record, Generic[T]):
    """A key of `config.toml`, named `table.key`. Its kind may nest lists, dicts, enums and dataclasses."""

    hook = "dwch_settings"

    kind: type[T]
    default: T
    summary: str
    _: KW_ONLY
    user_only: bool = False
    """It grants a power or loosens a guard, so a committed file cannot set it."""
    tighten: Callable[[T, T], T] | None = None
    """Merges the user's value and the project's, so that a committed file can only tighten it."""
    validate: Callable[[T], str | None] | None = None
    """Says what is wrong with a value, if anything."""


def above_zero(number: float) -> str | None:
    """For `Setting.validate`."""
    return None if number > 0 else "must be above 0"


def inside_project(paths: str | Sequence[str]) -> str | None:
    """Finds fault with a path, or one of several, that could lead out of the project on any platform."""
    for path in [paths] if isinstance(paths, str) else paths:
        strictest = PureWindowsPath(path)  # it knows both kinds of slash, and drives
        if strictest.anchor or ".." in strictest.parts or "\0" in path:
            return f"'{path}' must be a relative path inside the project, without '..'"
    return None


@dataclass(frozen=True, eq=False, repr=False)
class Preparation(Record):
    """Work that a loop does ahead, while it waits for the person to give a goal or a reply."""

    hook = "dwch_preparations"

    before: Literal["goal", "reply"]
    run: Callable[[], object]


@dataclass(frozen=True, eq=False, repr=False)
class Service(Record):
    """Offers a protocol to `Harness.get`. The factory, or `"module:factory"`, is called with the harness."""

    hook = "dwch_services"

    name: str = field(init=False)
    protocol: Callable[..., Any]
    factory: str | Callable[[Harness], Any]

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.protocol.__name__)
