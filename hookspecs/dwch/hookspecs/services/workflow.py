"""Phases and tasks."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from dwch.hookspecs.errors import DwchError

if TYPE_CHECKING:
    from dwch.hookspecs.asking import AskRequest, Attachment
    from dwch.hookspecs.changes import Change
    from dwch.hookspecs.harness import Harness
    from dwch.hookspecs.prompts import Outcome, Prompt
    from dwch.hookspecs.replies import Reply
    from dwch.hookspecs.verdicts import CommitResult, Verification

_LONGEST_LABEL = 60


class PhaseKind(StrEnum):
    PLANNING = "planning"
    DEVELOPMENT = "development"
    ASK = "ask"


class CommitMode(StrEnum):
    """The setting `commit.mode`. Each value leaves more to the person than the one before."""

    AUTO = "auto"
    REVIEW = "review"
    """A loop must get the person's approval before it calls `Workflow.commit`."""
    NEVER = "never"
    """No transition makes a commit. `Workflow.commit` closes the task, and its files stay uncommitted."""


@dataclass(frozen=True)
class Interface:
    """A public name that the plan promises."""

    name: str
    kind: str = "function"
    module: str = ""
    signature: str = ""
    doc: str = ""


@dataclass(frozen=True, kw_only=True)
class Task:
    """A task of the plan, or the single task of a planning or `ask` phase."""

    id: str
    title: str
    kind: PhaseKind = PhaseKind.DEVELOPMENT
    goal: str = ""
    files: tuple[str, ...] = ()
    removes: tuple[str, ...] = ()
    moves: tuple[tuple[str, str], ...] = ()
    interfaces: tuple[Interface, ...] = ()
    acceptance: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    """Shell lines that must succeed. They run as checks, once the person has approved them."""

    @property
    def label(self) -> str:
        """What a message calls it. Only the id of a plan's task says anything to a person."""
        if self.kind is not PhaseKind.ASK:
            return f"task {self.id}"
        return f'"{self.title}"' if len(self.title) <= _LONGEST_LABEL else f'"{self.title[:_LONGEST_LABEL]}..."'

    @property
    def paths(self) -> tuple[str, ...]:
        """Every path that it names."""
        return tuple(dict.fromkeys((*self.files, *self.removes, *(end for move in self.moves for end in move))))


@dataclass(frozen=True, kw_only=True)
class Phase:
    """The latest phase."""

    name: str
    kind: PhaseKind
    goal: str
    open: bool
    opened_at: str
    tasks: tuple[Task, ...]
    outcomes: Mapping[str, str]
    """By task id, for those that are closed: `verified`, `partial`, `untested`, `accepted` or `deviated`.

    It is `closed` for an `ask` or a planning phase whose outcome was not stored.
    """


class StepKind(StrEnum):
    WORK = "work"
    """A task is open: send its prompt, apply the reply, `verify` and `commit`."""
    FINISH = "finish"
    """The phase's last task is committed, but dwch was stopped before it closed the phase. Call `finish`."""
    REPLAN = "replan"
    """A task found the plan wrong. Call `replan`."""
    DEVELOP = "develop"
    """The frozen plan has tasks left. Call `start`."""
    IDLE = "idle"
    """Nothing is left to do until the person gives a new goal."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """What the work needs next."""

    kind: StepKind
    advice: str
    """The step as a command line for the person."""
    task: Task | None = None
    """The current task, if the kind is `WORK`."""
    automatic: bool = False
    """The step continues the latest phase's work, so a loop takes it without asking."""


class NothingApplied(DwchError):  # noqa: N818
    """The task has changed no file, so there is nothing to verify."""


class Workflow(Protocol):
    """The phase machine. Commands and loops change the state of the work through these methods alone.

    A transition returns what its command shows. It raises `DwchError`, naming the way out, if it is not possible now.
    """

    @property
    def state_files(self) -> tuple[str, ...]:
        """The files that hold the plan and the position in it. Git may be ignoring them."""

    @property
    def deviations_folder(self) -> str:
        """The folder that holds each task's `deviation_path`."""

    @property
    def commit_mode(self) -> CommitMode: ...

    def phase(self) -> Phase | None: ...

    def next_step(self) -> Step:
        """It runs no program. Without a workspace, the step is `IDLE`."""

    def current(self) -> Task:
        """The first task of the open phase that is not closed. It also checks that git is on the phase's branch."""

    def outcomes(self) -> Mapping[str, str]:
        """As `Phase.outcomes`, for the frozen plan and those that it amends, whichever phase is the latest."""

    def folder(self, task: Task | None = None) -> Path:
        """Where a task's messages, logs and reports go; with no task, the folder that holds all of those."""

    def deviation_path(self, task: Task) -> str:
        """The file in which a task's deviations are declared."""

    def prompt(self, task: Task, *, new_chat: bool = True, until: str = "") -> Prompt:
        """A task's bootstrap, with its latest failure if there is one. For `until`, see `Brief`."""

    def route(self, reply: Reply) -> Harness:
        """The harness in which to apply a reply. It is read-only if the reply answers a question.

        Its task is the open one that the reply's ticket was sent for. The default is the current task.
        """

    def changes(self, task: Task) -> Change:
        """The sum of a task's work so far."""

    def commit_message(self, task: Task) -> str:
        """The message that `commit` would give a task now."""

    def plan(self) -> tuple[Task, ...]:
        """The tasks of the plan file as it stands, frozen or not. It raises `DwchError` if the file is malformed."""

    def approve_plan(self, task: Task) -> bool:
        """Show the person what a planning task has made, with the plan as a table, and ask whether to freeze it."""

    # Transitions

    def ensure_workspace(self) -> Harness:
        """Make a local workspace if the repository has none. The harness that it returns has the new settings."""

    def ask(self, goal: str | AskRequest, paths: Sequence[str] = ()) -> Outcome:
        """Open a phase of one task, in a workspace that it ensures. `paths` are added to a request's own."""

    def question(self, text: str | AskRequest, paths: Sequence[str] = ()) -> Outcome:
        """As `ask`, but with no phase and no change. While a task is open, a question gets a side chat."""

    def open_for(self, reply: Reply) -> bool:
        """Open a task, with the person's approval, for a reply that changes files when none is open.

        The reply must answer a prompt of the project's chat, such as a question. It returns whether it opened one.
        """

    def start(self, goal: str = "", kind: PhaseKind | None = None) -> Outcome:
        """Open a phase of planning or development. The default is development if a frozen plan has tasks left."""

    def replan(self, text: str = "") -> Outcome:
        """Open a planning phase that amends the plan. With no text, adopt a plan that was edited by hand, if any."""

    def say(
        self, text: str, task_id: str = "", *, paths: Sequence[str] = (), attachments: Sequence[Attachment] = ()
    ) -> Outcome:
        """Record the person's words about a task, and open the task again if it was committed."""

    def move_to_branch(self) -> None:
        """Let the open phase continue on git's current branch."""

    def offer_this_branch(self) -> None:
        """If the person has changed to another branch and can be asked, offer that move."""

    def verify(self, task: Task) -> Verification:
        """Run the checks and record the result for that task. It raises `NothingApplied` if there is no work."""

    def commit(
        self, task: Task, *, subject: str = "", accept: Collection[str] = (), after: Verification | None = None
    ) -> CommitResult | Verification:
        """Commit and close a verified task, and the phase after its last. The checks in `accept` may fail.

        If the commit comes straight `after` a pass, the task's files are read again, but the tree is not scanned again.
        A task that resolves git's conflicts is staged, and the commit is left to git's own operation.
        A pre-commit hook's refusal is a failed `Verification`. That of a message hook or a signer raises `DwchError`.
        """

    def finish(self) -> Outcome:
        """Close the phase when the next step is `FINISH`. After planning, this freezes the plan."""

    def abandon(self) -> Outcome:
        """Give up the open phase, with the person's approval."""

    def pause(self) -> Outcome:
        """Close the open phase for now, and take its task's work out of the files."""

    def resume(self, name: str = "", *, this_branch: bool = False, with_conflicts: bool = False) -> Outcome:
        """Open a paused phase again, by default the latest, and merge its work into the files as they are now."""

    def roll_back(self, task_id: str = "") -> Outcome:
        """Revert the last committed task with a new commit, with the person's approval."""
