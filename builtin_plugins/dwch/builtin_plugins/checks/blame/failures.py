"""Sorting the failed tests of a run: those that the task broke, those that failed before, and the unclear ones."""

from collections.abc import Collection
from dataclasses import dataclass, field

from dwch.builtin_plugins.checks.blame.causes import Cause, cause_of
from dwch.builtin_plugins.checks.blame.databases import Databases
from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError, is_new
from dwch.builtin_plugins.checks.blame.values import Values, have_changed, values_of
from dwch.builtin_plugins.checks.failure_lines import explain, varied
from dwch.builtin_plugins.checks.suites.running import Finished, Program, selecting
from dwch.hookspecs import CheckContext

_FIRST_BATCH = 20  # one new failure settles the verdict, so thousands need not run again
_NOT_IN_A_COPY = "may have failed before the task too, but does not run in a copy of the project"


@dataclass
class Blame:
    new: dict[str, str] = field(default_factory=dict)
    """By id, the lines that say why it failed."""
    old: list[str] = field(default_factory=list)
    unclear: dict[str, str] = field(default_factory=dict)
    """By id, why dwch cannot tell."""
    moved: list[str] = field(default_factory=list)
    """The old ones that may fail with other values now. A right change can do that too, so they block nothing."""


class Blamer:
    def __init__(
        self,
        ctx: CheckContext,
        program: Program,
        earlier: Earlier,
        *,
        excused: Collection[str],
        broken: Collection[str],
    ) -> None:
        """`excused` are the tests of the baseline, and `broken` those that the task is known to have broken."""
        self.broken = set(broken)
        self.databases = Databases(ctx.harness)
        self._ctx = ctx
        self._harness = ctx.harness
        self._before = {file.path: file.before for file in ctx.change.files if file.before and file.after}
        self._after = {file.path: file.after for file in ctx.change.files if file.before and file.after}
        self._program = program
        self._earlier = earlier
        self._excused = set(excused)
        self._old: dict[str, Cause] = {}
        self._old_runs: dict[str, Finished] = {}

    def sort(self, run: Finished, *, quickly: bool = False) -> Blame:
        """Once a failure is new, others may be left unsorted. `quickly` spends no time on unclear ones."""
        blame, unsorted = Blame(), []
        for test, why in run.tests.failed.items():
            if doubt := self.databases.doubt(why):
                if test in self._excused:
                    blame.old.append(test)
                else:
                    blame.unclear[test] = doubt
            elif test in self.broken or self._earlier.lacks(test) or self._breaks_the_build(run, test):
                blame.new[test] = why
            elif test in self._excused or self._is_as_before(run, test):
                blame.old.append(test)
            else:
                unsorted.append(test)
        unsorted = varied(unsorted)
        for batch in (unsorted[:_FIRST_BATCH], unsorted[_FIRST_BATCH:]):
            if batch and not blame.new:
                try:
                    self._sort(run, batch, blame, quickly=quickly)
                except UnknownError as error:
                    blame.unclear |= dict.fromkeys(batch, f"could not be tried on the earlier content ({error})")
        if not blame.new and not quickly:
            blame.moved = self._with_other_values(run, blame.old)
        self.broken.update(blame.new)
        return blame

    def _breaks_the_build(self, run: Finished, test: str) -> bool:
        """The earlier content would need a build from nothing, only to confirm what the compiler says."""
        tests = run.tests
        is_build = test.startswith("(") and tests.incomplete and not tests.passed
        return is_build and self._earlier.names_an_edit(explain(tests.failed[test]))

    def _sort(self, run: Finished, tests: list[str], blame: Blame, *, quickly: bool) -> None:
        if self._earlier.lacks_command:
            blame.new |= {test: run.tests.failed[test] for test in tests}
            return
        broken, absent, before = [], [], self._earlier.run(selecting(self._harness, tests) or run.selection)
        for test in tests:
            if test in before.tests.failed:
                self._compare(run, before, test, blame)
            elif test not in before.tests.passed and _kept_from_running(before, test):
                blame.unclear[test] = "could not run before the task"
            elif _passed(before, test) or is_new(self._ctx, test):
                broken.append(test)
            else:
                absent.append(test)
        if absent:  # the task has made them run, unless they need something that no copy has
            after = self._earlier.with_the_task.run(selecting(self._harness, absent) or run.selection)
            ran = after.tests.passed.union(after.tests.failed)
            broken += (test for test in absent if test in ran)
            blame.unclear |= {test: _NOT_IN_A_COPY for test in absent if test not in ran}
        if broken and not blame.new and self._pass_alone(run, broken):
            for test in broken:
                blame.unclear[test] = "passes when it runs alone, so it is flaky or another test disturbs it"
            if not quickly:
                before = self._earlier.run(run.selection)
                for test in filter(before.tests.failed.__contains__, broken):
                    self._compare(run, before, test, blame)
        else:
            blame.new |= {test: run.tests.failed[test] for test in broken}

    def _compare(self, run: Finished, before: Finished, test: str, blame: Blame) -> None:
        self._old[test] = cause_of(before.tests, test, self._before)
        self._old_runs[test] = before
        if self._is_as_before(run, test):
            blame.old.append(test)
            blame.unclear.pop(test, None)
        else:
            blame.unclear[test] = "failed before the task too, but in another way"

    def _is_as_before(self, run: Finished, test: str) -> bool:
        """The task may have mended some of a test's cases."""
        return test in self._old and cause_of(run.tests, test, self._after) <= self._old[test]

    def _with_other_values(self, run: Finished, old: list[str]) -> list[str]:
        """A cause leaves out the values. The present runs again last, so that a clock cannot seem steady in both."""
        # The figure of a gate, such as the coverage, moves with any change.
        tests = [test for test in old if test not in self._excused and not test.startswith("(")]
        first = {test: _values(self._old_runs[test], test) for test in tests}
        now = {test: _values(run, test) for test in tests}
        if not (tests := [test for test in tests if not now[test] <= first[test]]):
            return []
        needs_others = any(self._old_runs[test].selection == run.selection for test in tests)
        selection = run.selection if needs_others else selecting(self._harness, tests) or run.selection
        try:
            second = self._earlier.run_again(selection)
        except UnknownError:
            return tests
        before = {test: (first[test], _values(second, test)) for test in tests}
        if not (tests := [test for test in tests if have_changed(before[test], (now[test], now[test]))]):
            return []
        last = self._program.run(self._harness, selection, stage="the failures again")
        last = last or self._program.run_all(self._harness, stage="the failures again")
        again = {test: _values(last, test) or now[test] for test in tests}
        return [test for test in tests if have_changed(before[test], (now[test], again[test]))]

    def _pass_alone(self, run: Finished, tests: list[str]) -> bool:
        """The earlier run held only these tests, so it says nothing of what other tests do to them."""
        selection = selecting(self._harness, tests)
        if not selection or not run.tests.passed or any(map(self._earlier.is_edited, tests)):
            return False
        alone = self._program.run(self._harness, selection, stage="the failures again, alone")
        return bool(alone and alone.tests.passed.issuperset(tests))


def _values(run: Finished, test: str) -> Values:
    return values_of(run.tests.failed.get(test, ""))


def _passed(before: Finished, test: str) -> bool:
    """A file, a class or a gate has no result of its own while it is sound."""
    tests = before.tests
    if test in tests.passed or any(other.startswith(f"{test}::") for other in (*tests.passed, *tests.failed)):
        return True
    return "::" not in test and test not in tests.skipped


def _kept_from_running(before: Finished, test: str) -> bool:
    """Whether something stood in the way of a test that has no result. If not, it is new, or a file that did load."""
    tests = before.tests
    if before.ok or any(other.startswith(f"{test}::") for other in (*tests.passed, *tests.failed)):
        return False
    if before.timed_out or tests.incomplete or not tests.failed:
        return True
    return any(test.startswith((f"{other}::", f"{other}/")) for other in tests.failed)
