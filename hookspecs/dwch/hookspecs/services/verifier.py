"""Judging work, and judging the installation."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Protocol

from dwch.hookspecs.records import Record

if TYPE_CHECKING:
    from dwch.hookspecs.changes import Change
    from dwch.hookspecs.runs import Ran
    from dwch.hookspecs.services.workflow import Task
    from dwch.hookspecs.suites import Launch, Progress, Suite, SuiteResult, SuiteRun, Survey
    from dwch.hookspecs.verdicts import ProbeResult, Verdict


@dataclass(frozen=True, eq=False, repr=False)
class TestRunner(Record):
    """Knows one program that runs tests. Only `detect` is needed: without the rest, a suite passes or fails whole.

    `prepare` and `parse` raise `DwchError` for what only the person can mend, with the command for that as its hint.
    """

    hook = "dwch_test_runners"
    __test__ = False  # or pytest would collect it from a plugin's tests

    detect: Callable[[Survey], Iterable[Suite]]
    """All suites of the project, whatever has changed. It starts no program, as each prompt calls it."""
    _: KW_ONLY
    recognises: Callable[[Survey, Suite], bool] | None = None
    """Whether a command of the settings is this runner's. The first runner that says so gets it."""
    prepare: Callable[[SuiteRun], Launch | None] | None = None
    """None means that it cannot select so. It should make the program go on after a failure."""
    parse: Callable[[SuiteRun, Ran], SuiteResult | None] | None = None
    """It gets the whole output, also of a run that timed out. None means that nothing is known of single tests."""
    related: Callable[[Survey, Suite, Change], Sequence[str]] | None = None
    """The `Selection.files` that a change is likely to break. They run before the whole suite."""
    neighbours: Callable[[Survey, Suite, Sequence[str]], Sequence[str] | None] | None = None
    """The `Selection.files` that could run in one process with some files of tests. None means that any could."""
    progress: Callable[[str], Progress | None] | None = None
    """Reads one line while the program runs."""
    steered_by: tuple[str, ...] = ()
    """Patterns, as for `fnmatch`, of the names of the files that decide which tests run."""
    lists: bool = False
    """It answers `Selection.listing` without running the tests."""


class Verifier(Protocol):
    """Runs checks. It keeps no task state: that is the workflow's."""

    def run(self, task: Task | None, change: Change, *, only: str = "", accept: Collection[str] = ()) -> Verdict:
        """Run all checks that apply, or the one named. Failures in `accept` do not hold back slow checks.

        If passing checks rewrite the task's files or tracked ones, they run once more, on the new content.
        """

    def baseline(self) -> Verdict:
        """Record what fails now, so that it neither blocks nor reaches the model later.

        The checks get no task, and an empty change with the label `baseline`.
        """

    def undoable(self) -> AbstractContextManager[Sequence[str]]:
        """Put it around confined programs that run outside `run`. It guards files and secrets as `run` does.

        After the block, its value has the lines that name the protected files which they have changed.
        """

    def explain(self, output: str) -> str:
        """The lines of a program's output that say why it failed."""

    def default_commands(self) -> list[dict[str, object]]:
        """The test commands that suit this project, as entries of `verify.commands`."""


@dataclass(frozen=True, eq=False, repr=False)
class Probe(Record):
    """A capability. `present` only looks; `exercise` really uses it, and leaves things as they were."""

    hook = "dwch_probes"

    present: Callable[[], ProbeResult]
    exercise: Callable[[], ProbeResult] | None = None
    _: KW_ONLY
    required: bool = True
    """Whether its failure fails `dwch health`."""
