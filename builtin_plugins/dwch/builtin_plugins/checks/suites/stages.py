"""Running a command in stages, so that a failure comes early: the last failures, the related tests, and then all."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from dwch.builtin_plugins.checks.blame.failures import Blamer
from dwch.builtin_plugins.checks.suites import asking
from dwch.builtin_plugins.checks.suites.asking import Way
from dwch.builtin_plugins.checks.suites.beside import Beside, confirmed
from dwch.builtin_plugins.checks.suites.crashes import joined, past_crashes
from dwch.builtin_plugins.checks.suites.memory import Memory
from dwch.builtin_plugins.checks.suites.running import EVERYTHING, Finished, Overtime, Program, Standing, selecting
from dwch.hookspecs import CheckContext, Selection, Survey

_QUICK_SECONDS = 3  # for a suite that is this quick, further starts would only cost time
_MOST_LAST_FAILURES = 20


class Stages:
    def __init__(self, ctx: CheckContext, survey: Survey, program: Program, blamer: Blamer, memory: Memory) -> None:
        self.early: Finished | None = None
        """The sum of the stages before the whole suite, which found nothing new."""
        self.way: Way | None = None
        """What the person chose at the time limit."""
        self.ahead: Finished | None = None
        """The result of the work beside the whole suite."""
        self._ctx = ctx
        self._survey = survey
        self._program = program
        self._blamer = blamer
        self._memory = memory

    def run(self, beside: Callable[[], Beside | None]) -> Finished:
        """The first run that has a new failure or reaches the time limit, or else that of the whole suite."""
        if self._ctx.accepted:  # nothing depends on whose fault a failure is
            return self._program.run_all(self._ctx.harness)
        for stage, selection in self._early_stages():
            if not (run := self._run(selection, stage)):
                continue
            if run.timed_out or self._blamer.sort(run, quickly=True).new:
                return run
            self.early = joined(self.early, run) if self.early else run
        # Only a program that names its tests lets dwch find out quickly whether the other run caused a failure.
        may_share = self._program.runner and self._program.runner.progress and not self._memory.runs_alone
        run = self._whole_with(company) if may_share and (company := beside()) else self._whole()
        if run.tests.passed and (run.timed_out or not run.tests.incomplete):
            self._memory.seconds = run.standing.seconds
        return past_crashes(run, self._after_old_crash)

    def _whole(self) -> Finished:
        stage = "all tests" if self.early else ""
        return self._program.run_all(self._ctx.harness, stage=stage, overtime=self._overtime())

    def _whole_with(self, company: Beside) -> Finished:
        """A failure that may be new waits for nothing."""
        harness, old = self._ctx.harness, set(self._memory.old)
        try:
            run = self._whole()
            if run.ok or (run.tests.failed and not run.timed_out and old.issuperset(run.tests.failed)):
                self.ahead = company.result(harness)
        finally:
            company.stop()
        if run.timed_out or not company.has_begun:
            return run
        suspects = [test for test in run.tests.failed if test not in old] or list(run.tests.failed)
        if checked := confirmed(harness, run, suspects, self._again):
            return checked
        self._memory.runs_alone, self.ahead = True, None
        return self._whole()

    def _again(self, selection: Selection) -> Finished | None:
        run = self._run(selection, "the failures again, alone")
        self._blamer.fail_alone.update(run.tests.failed if run else ())
        return run

    def _after_old_crash(self, run: Finished, rest: Selection) -> Finished | None:
        return None if self._blamer.sort(run, quickly=True).new else self._run(rest, "the tests after an old crash")

    @cached_property
    def related(self) -> tuple[str, ...]:
        runner, suite = self._program.runner, self._program.command.suite
        return tuple(runner.related(self._survey, suite, self._ctx.change)) if runner and runner.related else ()

    def _early_stages(self) -> Iterator[tuple[str, Selection]]:
        runner, seconds = self._program.runner, self._memory.seconds
        if not runner or not runner.prepare or not runner.parse or (seconds is not None and seconds < _QUICK_SECONDS):
            return
        if selection := selecting(self._ctx.harness, self._memory.failed[:_MOST_LAST_FAILURES]):
            yield "the last failures", selection
        if self.related:
            yield "the related tests", Selection(files=self.related)

    def _run(self, selection: Selection, stage: str) -> Finished | None:
        return self._program.run(self._ctx.harness, selection, stage=stage, overtime=self._overtime(selection))

    def _overtime(self, selection: Selection = EVERYTHING) -> Overtime | None:
        return partial(self._ask_to_wait, selection) if asking.can_ask(self._ctx.harness) else None

    def _ask_to_wait(self, selection: Selection, standing: Standing) -> bool:
        related = len(self.early.tests.passed) if self.early and not selection.files else 0
        self.way = asking.at_time_limit(self._ctx.harness, self._program.command.entry.name, str(standing), related)
        return self.way is Way.WAIT
