"""Running a command in stages, so that a failure comes early: the last failures, the related tests, and then all."""

from collections.abc import Iterator
from functools import partial

from dwch.builtin_plugins.checks.blame.failures import Blamer
from dwch.builtin_plugins.checks.suites import asking
from dwch.builtin_plugins.checks.suites.asking import Way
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
        self._ctx = ctx
        self._survey = survey
        self._program = program
        self._blamer = blamer
        self._memory = memory

    def run(self) -> Finished:
        """The first run that has a new failure or reaches the time limit, or else that of the whole suite."""
        if self._ctx.accepted:  # nothing depends on whose fault a failure is
            return self._program.run_all(self._ctx.harness)
        for stage, selection in self._early_stages():
            if not (run := self._run(selection, stage)):
                continue
            if run.timed_out or self._blamer.sort(run, quickly=True).new:
                return run
            self.early = joined(self.early, run) if self.early else run
        run = self._program.run_all(
            self._ctx.harness, stage="all tests" if self.early else "", overtime=self._overtime()
        )
        if run.tests.passed and (run.timed_out or not run.tests.incomplete):
            self._memory.seconds = run.standing.seconds
        return past_crashes(run, self._after_old_crash)

    def _after_old_crash(self, run: Finished, rest: Selection) -> Finished | None:
        return None if self._blamer.sort(run, quickly=True).new else self._run(rest, "the tests after an old crash")

    def _early_stages(self) -> Iterator[tuple[str, Selection]]:
        runner, seconds = self._program.runner, self._memory.seconds
        if not runner or not runner.prepare or not runner.parse or (seconds is not None and seconds < _QUICK_SECONDS):
            return
        if selection := selecting(self._ctx.harness, self._memory.failed[:_MOST_LAST_FAILURES]):
            yield "the last failures", selection
        if runner.related and (related := runner.related(self._survey, self._program.command.suite, self._ctx.change)):
            yield "the related tests", Selection(files=tuple(related))

    def _run(self, selection: Selection, stage: str) -> Finished | None:
        return self._program.run(self._ctx.harness, selection, stage=stage, overtime=self._overtime(selection))

    def _overtime(self, selection: Selection = EVERYTHING) -> Overtime | None:
        return partial(self._ask_to_wait, selection) if asking.can_ask(self._ctx.harness) else None

    def _ask_to_wait(self, selection: Selection, standing: Standing) -> bool:
        related = len(self.early.tests.passed) if self.early and not selection.files else 0
        self.way = asking.at_time_limit(self._ctx.harness, self._program.command.entry.name, str(standing), related)
        return self.way is Way.WAIT
