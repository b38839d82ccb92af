"""Judging one of the project's commands. Each failure is the model's, or nobody's, or a matter for the person."""

import os
import shlex
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace

from dwch.builtin_plugins.checks.baseline import Baseline, new_lines
from dwch.builtin_plugins.checks.blame import intent, lost_tests, shorter_lists, verdict_givers
from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError
from dwch.builtin_plugins.checks.blame.edited_tests import EarlierTests
from dwch.builtin_plugins.checks.blame.failures import Blame, Blamer
from dwch.builtin_plugins.checks.blame.lost_cases import Cases, summed_up
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.failure_lines import explain_tests, line_digest, mentions_failure
from dwch.builtin_plugins.checks.jobs import TRIAL_LABEL
from dwch.builtin_plugins.checks.packages.recipes import split_variables
from dwch.builtin_plugins.checks.paths import is_test
from dwch.builtin_plugins.checks.python.linting import lint
from dwch.builtin_plugins.checks.suites import asking, detection, gaps, memory
from dwch.builtin_plugins.checks.suites.asking import Way
from dwch.builtin_plugins.checks.suites.commands import ProjectCommand, ProjectCommands
from dwch.builtin_plugins.checks.suites.running import Finished, MissingToolError, Program, selecting
from dwch.builtin_plugins.checks.suites.stages import Stages
from dwch.hookspecs import CheckContext, CheckResult, Question, Selection, name_some, one_line

_DEFAULT_OF_0_4 = ["ruff", "check", "."]
_WHOLE_COMMAND = "(the command)"
_NO_TESTS = "no tests ran"
_ADDED_LINES = "The command failed before the task too. Only these lines of its output are new:"


def check_command(project: ProjectCommands, command: ProjectCommand, ctx: CheckContext) -> CheckResult:
    if command.entry.command == _DEFAULT_OF_0_4 and not command.suite.cwd:
        return lint(ctx)
    modules = frozenset(part.removesuffix(".py") for file in ctx.change.files for part in file.path.split("/"))
    program = Program(command, project.runner(command), modules)
    has_past = ctx.change.files and ctx.change.label != TRIAL_LABEL and ctx.harness.in_repository
    with ExitStack() as cleanup:
        if has_past and command.entry.required:
            try:
                result = _Judge(ctx, project, program, Earlier(ctx, program, cleanup)).result()
            except MissingToolError:
                if not (advice := _earlier_runner(project, command, ctx)):
                    raise
                return CheckResult(False, advice)
            result = replace(result, caveats=(*result.caveats, *_idle_tests(project, ctx)))
        else:
            result = _as_it_ran(program.run_all(ctx.harness))
    if result.ok and command.found_by and not project.may_test(command):  # a `test` script that only checks types
        return replace(result, caveats=(*result.caveats, _NO_TESTS))
    return result


def _earlier_runner(project: ProjectCommands, command: ProjectCommand, ctx: CheckContext) -> str:
    """What to tell a model that has written tests for another runner than the project's, although nobody asked."""
    if not (runner := command.found_by):
        return ""
    before = detection.detect(detection.survey_before(project.survey, ctx.change))
    suites = {suite: each for suite, each in before.items() if suite.cwd == command.suite.cwd}
    listings = (text_of(file.after) for file in ctx.change.files if not is_test(file.path))
    if not suites or runner in suites.values() or any(runner.name in text for text in (intent.words(ctx), *listings)):
        return ""
    usual = shlex.join(split_variables(next(iter(suites)).command)[1])
    return f"The new tests need {runner.name}, which this project does not have. Write them for `{usual}`."


def _idle_tests(project: ProjectCommands, ctx: CheckContext) -> list[str]:
    """The last command that may run a test answers for all."""
    commands = project.all(aside=True) if project.runs else []
    due = (each for each in commands if each.entry.required and not each.planning and project.touched(each, ctx.change))
    if not commands or any(each.entry.name not in project.runs for each in filter(project.may_test, due)):
        return []
    runs, project.runs = list(project.runs.values()), {}
    return gaps.idle_tests(ctx, project.survey, runs, {each.suite.cwd for each in commands})


def _as_it_ran(run: Finished) -> CheckResult:
    tests = run.tests
    return CheckResult(
        run.ok,
        run.output,
        code=run.code,
        failed={} if tests.incomplete or run.timed_out else tests.failed,
        passed=tests.passed,
        counted=run.counted,
        caveats=(_NO_TESTS,) if run.ok and run.counted and not tests.passed else (),
    )


class _Judge:
    def __init__(self, ctx: CheckContext, project: ProjectCommands, program: Program, earlier: Earlier) -> None:
        self._ctx = ctx
        self._project = project
        self._program = program
        self._earlier = earlier
        self._name = program.command.entry.name
        self._baseline = Baseline(ctx.harness)
        self._memory = memory.recall(ctx.harness, program.command.suite, earlier.began)
        excused = self._baseline.tests(self._name)
        self._blamer = Blamer(ctx, program, earlier, excused=excused, broken=self._memory.broken)
        self._stages = Stages(ctx, project.survey, program, self._blamer, self._memory)
        self._may_test = project.may_test(program.command)
        self._earlier_tests = EarlierTests(ctx, project.survey, program, earlier)

    def result(self) -> CheckResult:
        try:
            run = self._stages.run()
            if self._ctx.accepted and not run.ok:
                return _as_it_ran(run)
            result = self._after_time_limit(run) if run.timed_out else self._judge(run, listing=run)
            self._memory.failed = list(result.failed)
            self._memory.broken = sorted(self._blamer.broken)
            return replace(result, excused=result.excused or 0)
        finally:
            memory.keep(self._ctx.harness, self._program.command.suite, self._memory)

    def _judge(self, run: Finished, listing: Finished) -> CheckResult:
        """`listing` names all the tests that the suite now has."""
        if run.selection:
            self._baseline.forget(self._name, run.tests.passed)
        result = _as_it_ran(run)
        allowed, excused = (result, 0) if run.selection else self._baseline.excuse(self._name, result)
        if run.tests.failed:
            result = self._by_test(run)
        elif not run.ok:
            result = replace(allowed, excused=excused) if allowed.ok else self._by_line(run)
        if not result.ok:
            return result
        questions = self._questions(listing)
        if self._may_test and not run.selection and not self._program.command.planning:
            before = self._earlier_tests.whole
            has_no_new_test = bool(before and not run.counted and 0 < summed_up(run) <= summed_up(before))
            self._project.runs[self._name] = replace(run, has_no_new_test=has_no_new_test)
        result = replace(result, questions=questions, caveats=(*result.caveats, *self._earlier_tests.caveats))
        return result if run.selection else self._with_lost_cases(result, run)

    def _by_test(self, run: Finished) -> CheckResult:
        blame, failed = self._blamer.sort(run), run.tests.failed
        if blame.new:
            return _failure(run, blame.new, blame)
        excused = self._baseline.tests(self._name)
        unasked = [test for test in blame.old if test not in excused]
        sure = (test for test in blame.unclear if not self._blamer.databases.doubt(failed[test]))
        meant = intent.to_mend(self._ctx, [*unasked, *sure])
        unclear = meant | blame.unclear
        if not unclear and unasked and not run.tests.passed:
            unclear = dict.fromkeys(unasked, "failed before the task too, and no test passes")
        elif not unclear and unasked and run.tests.incomplete:
            unclear = dict.fromkeys(failed, "failed before the task too, but keeps other tests from running")
        if not unclear and (hidden := self._unreported(run)):
            return CheckResult(False, hidden, code=run.code, passed=run.tests.passed, excused=len(blame.old))
        # Unless the person says so, the model gets only what the task is about.
        for default, is_meant in (Way.MODEL, True), (Way.STOP, False):
            if not (doubts := {test: reason for test, reason in unclear.items() if (test in meant) == is_meant}):
                continue
            doubtful = {test: failed[test] for test in doubts}
            if self._is_to_mend(list(doubts), asking.describe(doubts), next(iter(doubtful.values())), default):
                return _failure(run, doubtful, replace(blame, old=[test for test in blame.old if test not in doubts]))
            self._baseline.add(self._name, CheckResult(False, failed=doubtful))
        self._ctx.harness.ui.note(one_line(f"{self._name}: not counted as the task's failures: {name_some([*failed])}"))
        output = "\n".join(["These failures are not the task's:", *failed])
        moved = [one_line(f"old failures have other values now: {name_some(blame.moved)}")] if blame.moved else []
        caveats = (*self._caveats(run, blame), *moved, *self._baseline.caveats(self._name, failed))
        return CheckResult(True, output, passed=run.tests.passed, caveats=caveats, excused=len(failed))

    def _caveats(self, run: Finished, blame: Blame) -> tuple[str, ...]:
        """What the old failures have kept from being tested."""
        if not run.tests.passed:
            return ("no test passed",)
        if run.tests.incomplete:
            return ("an old failure kept some tests from running",)
        failed = {test: why for test, why in run.tests.failed.items() if test not in blame.moved}
        return tuple(gaps.old_failures(self._ctx, self._project.survey, failed, run.tests.passed))

    def _unreported(self, run: Finished) -> str:
        """Without a runner there is only a report, which may leave out a file that no longer loads, or a gate."""
        if self._program.runner and self._program.runner.parse:
            return ""
        try:
            added = new_lines(self._earlier.run().output, run.output)
        except UnknownError:
            return ""
        reported = {line_digest(line) for why in run.tests.failed.values() for line in why.split("\n")}
        return "\n".join(line for line in added if mentions_failure(line) and line_digest(line) not in reported)

    def _by_line(self, run: Finished) -> CheckResult:
        """Such a program may have stopped at an old failure, so the same lines do not prove that nothing is new."""
        result = _as_it_ran(run)
        if doubt := self._blamer.databases.doubt(run.output):
            return self._as_the_person_says(run, result, doubt, Way.STOP)
        try:
            if self._earlier.lacks_command or (before := self._earlier.run(run.selection)).ok:
                return result
        except UnknownError as error:
            doubt, is_new = f"it could not be tried on the earlier content ({error})", False
        else:
            if before.code != run.code or before.tests.failed:
                return result
            added = new_lines(before.output, run.output)
            if any(map(mentions_failure, added)):
                return replace(result, output="\n".join(added))
            if added:  # they may be harmless, as a file's size is, so they cannot stand for the failure
                old = [] if self._baseline.covers(self._name) else [run.output.rstrip()]
                result = replace(result, output="\n".join([*old, _ADDED_LINES, *added]))
            doubt = "it failed before the task too" + (", with other output" if added else ", in the same way")
            # The person has said which lines are old, or else the earlier error is gone and another stands there.
            is_mended = any(map(mentions_failure, new_lines(run.output, before.output)))
            is_new = bool(added) and (self._baseline.covers(self._name) or is_mended)
        default = Way.MODEL if is_new or self._is_about_the_command() else Way.STOP
        return self._as_the_person_says(run, result, doubt, default)

    def _as_the_person_says(self, run: Finished, result: CheckResult, doubt: str, default: Way) -> CheckResult:
        if self._is_to_mend([_WHOLE_COMMAND], doubt, result.output, default):
            return result
        self._baseline.add(self._name, _as_it_ran(run))
        return CheckResult(True, counted=False, caveats=("it fails, as it did before the task",), excused=1)

    def _is_about_the_command(self) -> bool:
        command = self._program.command.suite.command
        scripts = [word for word in command if os.path.isfile(self._ctx.root / word) and not os.path.isabs(word)]
        return bool(intent.to_mend(self._ctx, [shlex.join(command), *scripts]))

    def _is_to_mend(self, tests: list[str], doubt: str, output: str, default: Way) -> bool:
        """The person is asked once in a task."""
        harness, wanted = self._ctx.harness, self._memory.wanted
        if set(tests) <= set(wanted):
            return True
        is_to_mend = asking.about_failure(harness, self._name, doubt, output, default) is Way.MODEL
        wanted += tests if is_to_mend and asking.can_ask(harness) else []
        return is_to_mend

    def _after_time_limit(self, run: Finished) -> CheckResult:
        if not self._ctx.harness.seconds_left():  # the caller's deadline, or a cancellation
            return _as_it_ran(run)
        if (blame := self._blamer.sort(run, quickly=True)).new:
            return _failure(run, blame.new, blame)
        way, early = self._stages.way, self._stages.early
        if way is Way.RELATED and early:
            result = self._judge(early, listing=self._with_all_names(early))
            caveat = "only the related tests ran, because the whole suite reached its time limit"
            return replace(result, caveats=(*result.caveats, caveat)) if result.ok else result
        if way is Way.MODEL or (way is None and self._hangs_since_the_task(run)):
            if not (test := run.standing.stuck_at):
                return _as_it_ran(run)
            return _failure(run, {test: f"error: it did not end within {run.standing.seconds:.0f} s"}, blame)
        raise asking.time_limit_error(self._name, str(run.standing))

    def _with_all_names(self, early: Finished) -> Finished:
        """A test that did not run must not be taken for one that is gone."""
        if not lost_tests.risky_edits(self._ctx, self._program.runner):
            return early
        listing = self._program.run(self._ctx.harness, Selection(listing=True), stage="listing the tests")
        return replace(early, tests=replace(early.tests, listed=lost_tests.names(listing.tests))) if listing else early

    def _hangs_since_the_task(self, run: Finished) -> bool:
        """Whether what took the whole time took under half of it before. A suite that moves on is only slow."""
        standing = run.standing
        if standing.finished and not standing.is_stuck:
            return False
        if self._earlier.lacks(standing.stuck_at):
            return True
        suspect = selecting(self._ctx.harness, [standing.stuck_at]) if standing.stuck_at else None
        with suppress(UnknownError):
            before = self._earlier.run(suspect or run.selection, timeout=standing.seconds / 2)
            return not before.timed_out and (before.ok or bool(before.tests.passed))
        return False

    def _questions(self, listing: Finished) -> tuple[Question, ...]:
        known = self._memory.skipped
        found = lost_tests.questions(self._ctx, self._program.runner, self._earlier, listing, known)
        if not listing.selection:
            skipped = listing.tests.skipped
            self._memory.skipped = sorted(skipped.intersection(known) if found else skipped)
        if self._may_test:
            if self._stages.way is Way.WAIT:
                self._earlier_tests.timeout = 2 * listing.standing.seconds
            shown = {question.path for question in found}
            found += self._earlier_tests.questions(listing, shown)
            suite = self._program.command.suite
            found += verdict_givers.questions(self._ctx, self._project.survey, suite, is_a_script=not listing.counted)
        return tuple(found)

    def _with_lost_cases(self, result: CheckResult, run: Finished) -> CheckResult:
        cases = Cases(self._ctx, self._project.survey, self._program, run)
        cases.remember()
        losses = shorter_lists.find(self._ctx, self._project.survey) if self._may_test else []
        questions = list(result.questions)
        try:
            questions += cases.questions(self._earlier, self._earlier_tests.whole) if self._may_test else []
        except UnknownError as error:
            caveat = one_line(f"its generated tests could not be compared with those before the task: {error}")
            result = replace(result, caveats=(*result.caveats, caveat))
        found = shorter_lists.questions(losses, self._program.command.suite.cwd)
        named = "\n".join(question.reason for question in questions)
        return replace(result, questions=(*questions, *(each for test, each in found if f"{test}::" not in named)))


def _failure(run: Finished, failed: Mapping[str, str], blame: Blame) -> CheckResult:
    """The output of the whole run would show the model failures that are not its own."""
    is_all = len(failed) == len(run.tests.failed)
    output = run.output if is_all else explain_tests(failed)
    return CheckResult(False, output, code=run.code, failed=failed, passed=run.tests.passed, excused=len(blame.old))
