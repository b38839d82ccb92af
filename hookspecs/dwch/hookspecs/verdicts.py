"""What a check is given, and what checks, commits and probes come to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwch.hookspecs.changes import Change, Question
from dwch.hookspecs.prompts import Outcome
from dwch.hookspecs.reports import CheckReport

if TYPE_CHECKING:
    from dwch.hookspecs.harness import Harness
    from dwch.hookspecs.services.workflow import Task


@dataclass(frozen=True, kw_only=True)
class CheckContext:
    """What a check is to judge."""

    harness: Harness
    root: Path
    changed: tuple[str, ...]
    """Relative POSIX paths that the task wrote and that exist."""
    change: Change
    """The sum of the task's work, with the earlier content and the deletions."""
    task: Task | None = None
    thorough: bool = False
    """A baseline is being made or applied, so do not stop at the first failure."""
    accepted: bool = False
    """The person commits even if this check fails, so ask them nothing."""


@dataclass(frozen=True)
class CheckResult:
    """Whether a check passed. If it did not, the model is sent the output."""

    ok: bool
    output: str = ""
    _: KW_ONLY
    code: int | None = None
    """The exit code, where a program ran."""
    failed: Mapping[str, str] = field(default_factory=dict)
    """Every test that failed, by id, with the lines that say why. A baseline then excuses test by test."""
    passed: frozenset[str] = frozenset()
    """The ids of the tests that passed. A baseline stops excusing them."""
    counted: bool = True
    """False if tests may have run that `passed` does not name. Otherwise an empty `passed` means that none did."""
    caveats: tuple[str, ...] = ()
    """Limits of a pass, each as a short phrase. The status line and the commit's message repeat them."""
    questions: tuple[Question, ...] = ()
    """Why a pass may be worth less than it seems. The commit needs the person's approval of them."""
    excused: int | None = None
    """How many old failures the check has left out by itself. If it is set, dwch does not apply the baseline."""


@dataclass(frozen=True, kw_only=True)
class Verdict:
    reports: tuple[CheckReport, ...]
    fingerprint: str
    """`Git.fingerprint` of the files that were judged."""
    touched: tuple[str, ...] = ()
    """Files that the checks changed."""
    skipped: tuple[str, ...] = ()
    """Slow checks that did not run because another failed."""
    ran_code: bool = True
    """False if no check that passed may have run a test."""
    listings: object = field(default=None, compare=False, repr=False)
    """For dwch's own use: the scan of the tree that followed the checks."""

    def data(self) -> dict[str, Any]:
        """What `--json` shows of it."""
        return {name: value for name, value in asdict(replace(self, listings=None)).items() if name != "listings"}

    @property
    def failures(self) -> tuple[CheckReport, ...]:
        return tuple(report for report in self.reports if report.required and not report.ok)


@dataclass(frozen=True, kw_only=True)
class Verification(Outcome):
    """The result of a task's checks. A failure has the code 1, and the hint for the model as its paste."""

    checks: tuple[CheckReport, ...]
    failures: int
    """How many times in a row the task has failed; 0 after a pass."""
    listings: object = field(default=None, compare=False, repr=False)
    """For dwch's own use: those of the `Verdict`."""


@dataclass(frozen=True, kw_only=True)
class CommitResult(Outcome):
    """A task is closed."""

    hash: str
    """Empty if no commit was made: git tracks none of the task's files, or the commit is the person's to make."""
    phase_closed: bool = False


@dataclass(frozen=True)
class ProbeResult:
    ok: bool
    detail: str = ""
    _: KW_ONLY
    harmless: bool = False
    """Something is amiss, but the capability is there, and `dwch health` does not fail over it."""
