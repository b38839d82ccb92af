"""Running a command once, through its runner if it has one."""

import os
import re
import shlex
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from dwch.builtin_plugins.checks.python.linting import locate
from dwch.builtin_plugins.checks.runners.junit import read_reports
from dwch.builtin_plugins.checks.suites.commands import ProjectCommand
from dwch.hookspecs import (
    CONFIG_FILE,
    DwchError,
    Harness,
    Launch,
    Processes,
    Progress,
    Ran,
    Selection,
    SuiteResult,
    SuiteRun,
    TestRunner,
    inside_project,
    one_line,
)
from dwch.hookspecs.harness import Advance

EVERYTHING = Selection()
_INSTALL = f"install it in the project's environment, or change verify.commands in {CONFIG_FILE}"
_LONGEST_LINE = 2**20


class MissingToolError(DwchError):
    """Python lacks the module that a command runs."""


def selecting(harness: Harness, tests: Sequence[str]) -> Selection | None:
    """The selection of some ids, unless one of them names no test, as `(coverage)` does."""
    if not tests or any(test.startswith(("(", "-", "@")) for test in tests):
        return None
    files = {test for test in tests if not inside_project(test) and os.path.isfile(harness.root / test)}
    return Selection(tests=tuple(test for test in tests if test not in files), files=tuple(sorted(files)))


@dataclass(frozen=True)
class Standing:
    """How far a run has come."""

    seconds: float = 0
    finished: int = 0
    total: int = 0
    is_stuck: bool = False
    """No test has begun or ended for most of the time."""
    stuck_at: str = ""
    """The test that was running meanwhile, if the runner tells."""

    def __str__(self) -> str:
        count = f"{self.finished:,} of {self.total:,}" if self.total else f"{self.finished:,}"
        progress = f"{count} tests have ended in {self.seconds:.0f} s." if self.finished or self.total else ""
        return f"{progress} Most of that time went to {one_line(self.stuck_at)}.".strip() if self.stuck_at else progress


Overtime = Callable[[Standing], bool]
"""It is asked at the time limit whether to wait on."""


@dataclass(frozen=True)
class Finished:
    """A run that has ended."""

    selection: Selection
    code: int
    output: str
    timed_out: bool
    tests: SuiteResult
    counted: bool
    """Whether anything is known of single tests."""
    standing: Standing
    has_no_new_test: bool = False
    """It names no tests, but its summary counts no more than that of the earlier tests on the same code."""

    @property
    def ok(self) -> bool:
        """A gate over the whole suite, such as a goal for coverage, may fail a run of some tests."""
        tests = self.tests
        if self.timed_out or (tests.failed and self.code) or tests.incomplete:
            return False
        return not self.code or tests.empty or bool(self.selection and (tests.passed or tests.skipped))


@dataclass(frozen=True)
class Program:
    """A command of the project, ready to run in any copy of it."""

    command: ProjectCommand
    runner: TestRunner | None
    own_modules: frozenset[str] = frozenset()
    """The names that the task has changed. If one of them is missing, that is not the environment's fault."""
    _built: set[Path] = field(default_factory=set, init=False, compare=False)

    def run(
        self,
        harness: Harness,
        selection: Selection = EVERYTHING,
        *,
        stage: str = "",
        overtime: Overtime | None = None,
    ) -> Finished | None:
        """None if the runner cannot select so."""
        entry, suite, runner = self.command.entry, self.command.suite, self.runner
        with tempfile.TemporaryDirectory(prefix="dwch-", ignore_cleanup_errors=True) as scratch:
            run = SuiteRun(
                harness=harness, suite=suite, selection=selection, scratch=Path(scratch), started=time.time()
            )
            if not (launch := runner.prepare(run) if runner and runner.prepare else _as_it_is(run)):
                return None
            if broken := self._build(run, overtime):
                return broken
            reports = self._reports(run)
            ran, standing = self._start(run, launch, f"{entry.name}: {stage or shlex.join(suite.command)}", overtime)
            tests = runner.parse(run, ran) if runner and runner.parse else None
            self._require_module(launch, ran)
            if not tests and entry.junit:
                tests = self._read_junit(run, ran, self._reports(run) - reports)
        output = ran.output if not tests or tests.output is None else tests.output
        if tests and not ran.code:  # a test that failed only in its first try, or whose failure the project allows
            tests = tests if tests.incomplete else replace(tests, failed={})
        elif tests and ran.shortened and not launch.events:  # another failure may stand in the part that is left out
            tests = replace(tests, incomplete=True)
        return Finished(selection, ran.code, output, ran.timed_out, tests or SuiteResult(), tests is not None, standing)

    def run_all(self, harness: Harness, *, stage: str = "", overtime: Overtime | None = None) -> Finished:
        if not (run := self.run(harness, stage=stage, overtime=overtime)):
            raise DwchError("its runner gave no command for the whole suite")
        return run

    def _build(self, run: SuiteRun, overtime: Overtime | None) -> Finished | None:
        """It runs once in each copy of the project, and gives a result only if it fails."""
        build, root = run.suite.build, run.harness.root
        if not build or root in self._built:
            return None
        label = f"{self.command.entry.name}: {shlex.join(build.command)}"
        ran, standing = self._start(replace(run, suite=build), Launch(build.command), label, overtime)
        if not ran.code:
            self._built.add(root)
            return None
        if self.runner and self.runner.parse:
            self.runner.parse(run, ran)  # it raises if the environment is missing
        tests = SuiteResult(failed={} if ran.timed_out else {"(build)": ran.output}, incomplete=True)
        return Finished(run.selection, ran.code, ran.output, ran.timed_out, tests, True, standing)

    def _start(self, run: SuiteRun, launch: Launch, label: str, overtime: Overtime | None) -> tuple[Ran, Standing]:
        processes, (program, *arguments) = run.harness.get(Processes), launch.command
        if not run.folder.is_dir():
            raise DwchError(f"cannot start: there is no folder {run.suite.cwd}", hint=f"correct `cwd` in {CONFIG_FILE}")
        with run.harness.ui.progress(label) as advance:
            follower = _Follower(self.runner.progress if self.runner else None, launch.events, advance)
            ran = processes.run(
                [locate(processes, program), *arguments],
                label=label,
                timeout=self.command.entry.timeout,
                env=launch.env,
                cwd=run.suite.cwd,
                follow=follower,
                overtime=(lambda: overtime(follower.standing)) if overtime else None,
            )
        return ran, follower.standing

    def _require_module(self, launch: Launch, ran: Ran) -> None:
        """Python may have started, but not the tool that it was to run."""
        missing = "-m" in launch.command and re.fullmatch(r"(.+): No module named ([\w.]+)\s*", ran.output[:1000])
        if missing and missing[2].partition(".")[0] not in self.own_modules:
            raise MissingToolError(f"cannot start: {missing[1]} has no module {missing[2]}", hint=_INSTALL)

    def _reports(self, run: SuiteRun) -> set[tuple[Path, int]]:
        pattern = self.command.entry.junit
        return {(path, path.stat().st_mtime_ns) for path in run.folder.glob(pattern)} if pattern else set()

    def _read_junit(self, run: SuiteRun, ran: Ran, fresh: set[tuple[Path, int]]) -> SuiteResult | None:
        entry = self.command.entry
        if not fresh and ran.code == 0:
            run.harness.ui.warn(f"'{entry.name}' wrote no report at {entry.junit}")
        return read_reports(run.harness, sorted(path for path, _ in fresh))


def _as_it_is(run: SuiteRun) -> Launch | None:
    return None if run.selection else Launch(run.suite.command)


class _Follower:
    """Turns the lines of a running program, or of its file of events, into progress."""

    def __init__(self, read: Callable[[str], Progress | None] | None, events: Path | None, advance: Advance) -> None:
        self._read, self._events, self._advance = read, events, advance
        self._offset = self._total = self._finished = 0
        self._unfinished = b""
        self._started = self._last_step = time.monotonic()
        self._running: dict[str, None] = {}

    @property
    def standing(self) -> Standing:
        now = time.monotonic()
        is_stuck = now - self._last_step > (now - self._started) / 2
        stuck_at = next(reversed(self._running), "") if is_stuck else ""
        return Standing(now - self._started, self._finished, self._total, is_stuck, stuck_at)

    def __call__(self, output: bytes) -> None:
        if not self._read:
            return
        *lines, rest = (self._unfinished + (self._new_events(self._events) if self._events else output)).split(b"\n")
        self._unfinished = rest[:_LONGEST_LINE]
        if steps := [step for line in lines if (step := self._read(line.decode(errors="replace").rstrip("\r")))]:
            self._total += sum(step.found for step in steps)
            finished, failed = sum(step.finished for step in steps), sum(step.failed for step in steps)
            self._finished, self._last_step = self._finished + finished, time.monotonic()
            for step in steps:
                if step.finished or step.failed:
                    self._running.pop(step.test, None)
                elif step.test:
                    self._running[step.test] = None
            self._advance(finished, total=self._total or None, detail=steps[-1].test, failed=failed)

    def _new_events(self, path: Path) -> bytes:
        with suppress(OSError), path.open("rb") as file:
            file.seek(self._offset)
            new = file.read()
            self._offset += len(new)
            return new
        return b""
