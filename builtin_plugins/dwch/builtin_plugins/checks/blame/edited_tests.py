"""Noticing tests that pass only because the task has edited the tests, or has added to them.

Any added code can alter the other tests. So the earlier tests judge the new code in a copy that has none of it.
That run follows the whole suite: two at once could share a database or a port, and dwch could not see that.
"""

import posixpath
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from dwch.builtin_plugins.checks.baseline import failure_count
from dwch.builtin_plugins.checks.blame import intent
from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError
from dwch.builtin_plugins.checks.blame.earlier_copy import written_since
from dwch.builtin_plugins.checks.blame.lost_cases import summed_up
from dwch.builtin_plugins.checks.blame.lost_tests import about_tests, names
from dwch.builtin_plugins.checks.definitions.existing_tests import (
    adds_examples,
    changes_examples,
    only_lists,
    without_additions,
)
from dwch.builtin_plugins.checks.failure_lines import mentions_failure, significant_lines
from dwch.builtin_plugins.checks.packages.folders import inside, relative
from dwch.builtin_plugins.checks.paths import CODE, TEST_PATH, is_test
from dwch.builtin_plugins.checks.suites.detection import survey_before
from dwch.builtin_plugins.checks.suites.running import EVERYTHING, Finished, Program, selecting
from dwch.hookspecs import (
    CheckContext,
    FileChange,
    FileState,
    Git,
    Masks,
    Question,
    Selection,
    Survey,
    one_line,
)
from dwch.hookspecs.events import ChangedByChecks

_STAGE = "the earlier tests on the new code"
_BENT = "tests that pass only with the task's edits or additions to the tests"
_NOT_IN_A_COPY = (
    "the earlier tests could not run without the task's additions, because they fail in a copy of the project"
)
_MISSED_COVERAGE = re.compile(r"(?i)coverage.{0,200}(?:not meet|not met|not reached|less than|below)")
_MOST_SELECTED = 20  # keeps a command line within the limit on Windows


class EarlierTests:
    def __init__(self, ctx: CheckContext, survey: Survey, program: Program, earlier: Earlier) -> None:
        self.caveats: list[str] = []
        self.whole: Finished | None = None
        """Their run on the new code, if all of them had to run."""
        self.timeout: float | None = None
        """It takes the place of the command's, if the person has let the whole suite go past that."""
        self._ctx = ctx
        self._survey = survey
        self._program = program
        self._earlier = earlier
        self._folder = program.command.suite.cwd
        self._files = [file for file in ctx.change.files if relative(file.path, self._folder)]

    def questions(self, run: Finished, shown: Collection[str]) -> list[Question]:
        """`shown` are the files whose diff the person must approve anyway."""
        files, passed = [file for file in self._files if file.path not in shown], "\n".join(run.tests.passed)
        documented = [file for file in files if file.path.removeprefix(f"{self._folder}/") in passed]
        found = [
            Question(one_line(f"a doctest in {file.path} expects something else now"), path=file.path)
            for file in documented
            if changes_examples(file, self._goal)
        ]
        found += [
            Question(one_line(f"the checks rewrote {file.path}, which belongs to the tests"))
            for file in self._overwritten
            if is_test(file.path) and relative(file.path, self._folder) and file.before != file.after
        ]
        doctests = [file.path for file in documented if not is_test(file.path) and adds_examples(file)]
        paths = [path for path in self._edits if path not in shown] + doctests
        if paths and not all(map(self._earlier.lacks, names(run.tests) or [""])):
            skip = tuple(sorted(test for test in run.tests.passed if test.partition("::")[0] in doctests))
            found += self._on_the_new_code(run, paths, shown, skip)
        return found or self._before_the_task(run, [file for file in files if self._is_asked_for(file)])

    def _on_the_new_code(
        self, run: Finished, paths: list[str], shown: Collection[str], skip: tuple[str, ...]
    ) -> list[Question]:
        def attempt(selection: Selection) -> tuple[list[str], list[Question]]:
            """Each has a fresh copy, because a test that fails may write what it will expect the next time."""
            if (copy := self._copy(self._edits, _STAGE)).lacks_command:
                return [], []
            before = _without_the_gate(self._within_time(copy, selection))
            self.whole = self.whole if before.selection else before
            idle = sorted(before.tests.skipped & run.tests.passed)
            failed = [test for test in (*_failed(before, run), *idle) if test.partition("::")[0] not in shown]
            return failed, self._about(before, run, failed, paths)

        if (selection := run.selection or (Selection(skip=skip) if skip else self._selection())) is None:
            return []
        try:
            failed, found = attempt(selection)
            if not found or (not failed and self._has_its_first_tests()):
                return []
            if self._fail_in_any_copy(failed, paths, selection):
                return []
            # A test that passes alone is flaky, or fails only after another test.
            return found if (some := self._few(failed)) and attempt(some)[1] else attempt(selection)[1]
        except UnknownError as error:
            is_excused = self._has_its_first_tests() or self._fail_in_any_copy([], paths, selection)
            return [] if is_excused else _unknown(error, paths)

    def _before_the_task(self, run: Finished, files: Sequence[FileChange]) -> list[Question]:
        """The goal excuses another value only in a test that passed with the earlier one."""
        if not (paths := tuple(file.path for file in files)) or self._earlier.lacks_command:
            return []
        are_tests = all(CODE.search(path) and TEST_PATH.search(posixpath.basename(path)) for path in paths)
        try:
            before = self._within_time(self._earlier, Selection(files=paths) if are_tests else EVERYTHING)
        except UnknownError as error:
            return _unknown(error, paths)
        return self._about(before, run, _failed(before, run), list(paths))

    @cached_property
    def _goal(self) -> str:
        return intent.words(self._ctx)

    @cached_property
    def _edits(self) -> dict[str, FileState | None]:
        """What the files that hold the task's additions would hold without them."""
        states = ((file, without_additions(file, self._goal)) for file in self._files)
        edits = {file.path: state for file, state in states if state != file.after}
        added = [path for path, state in edits.items() if not state]
        return edits | {file.path: file.before for file in self._files if only_lists(file, added)}

    def _is_asked_for(self, file: FileChange) -> bool:
        return without_additions(file, self._goal) != without_additions(file, "")

    def _selection(self) -> Selection | None:
        """Tests in other processes can meet the additions only through files. None if no test could meet them."""
        runner, suite = self._program.runner, self._program.command.suite
        if not runner or not runner.neighbours:
            return EVERYTHING
        near = runner.neighbours(survey_before(self._survey, self._ctx.change), suite, list(self._edits))
        written = written_since(self._ctx.harness, self._earlier.began)
        if near is None or any(path not in self._ctx.changed for path in written):
            return EVERYTHING
        return Selection(files=tuple(near)) if near else None

    def _copy(self, states: dict[str, FileState | None], stage: str) -> Earlier:
        """It has the task's content, except for `states`."""
        change = self._ctx.change
        files = [replace(file, before=states.get(file.path, file.after)) for file in change.files]
        return self._earlier.with_content(replace(change, files=(*files, *self._overwritten)), stage)

    @cached_property
    def _overwritten(self) -> list[FileChange]:
        """A new test may have rewritten a tracked file that the others read. The commit will not hold that."""
        ctx, git = self._ctx, self._ctx.harness.get(Git)
        paths = {file.path for event in intent.task_events(ctx, ChangedByChecks) for file in event.files}
        paths -= {file.path for file in ctx.change.files}
        found = []
        for path in sorted(paths) if paths and git.head() else ():
            if (content := git.content(path)) is not None:
                now = ctx.harness.read(path)
                found.append(FileChange(path, FileState(content, now.mode if now else 0), now))
        return found

    def _few(self, tests: list[str]) -> Selection | None:
        return selecting(self._ctx.harness, tests) if len(tests) <= _MOST_SELECTED else None

    def _within_time(self, copy: Earlier, selection: Selection) -> Finished:
        if (before := copy.run(selection, timeout=self.timeout)).timed_out:
            raise UnknownError("they reached the time limit")
        return before

    def _has_its_first_tests(self) -> bool:
        """A program that finds no test may fail for that."""
        files = inside(survey_before(self._survey, self._ctx.change).files, self._folder)
        if any(is_test(path) and CODE.search(path) for path in files):
            return False
        with suppress(UnknownError):
            return not self._earlier.run().ok
        return False

    def _fail_in_any_copy(self, failed: list[str], paths: list[str], selection: Selection) -> bool:
        """Whether they also fail with the task's content, as for want of a file that no copy gets. It is a caveat."""
        if some := self._few(failed):
            selection = replace(some, files=(*some.files, *filter(CODE.search, paths)))
        with suppress(UnknownError):
            after = self._within_time(self._copy({}, "the task's content in a copy"), selection)
            unrun = after.tests.skipped.union(after.tests.failed)
            if not unrun.issuperset(failed) or (not failed and (after.ok or after.tests.passed)):
                return False
        self.caveats.append(_NOT_IN_A_COPY)
        return True

    def _about(self, before: Finished, run: Finished, failed: list[str], paths: list[str]) -> list[Question]:
        if not (before.ok or before.tests.failed) and run.ok:
            failed = paths
        shown = _error_line(self._ctx, before.tests.failed.get(failed[0], before.output)) if failed else ""
        return [replace(question, reason=question.reason + shown) for question in about_tests(_BENT, failed, paths)]


def _unknown(error: UnknownError, paths: Sequence[str]) -> list[Question]:
    reason = one_line(f"dwch could not run the tests in their earlier text: {error}")
    return [Question(reason, path=path) for path in paths]


def _without_the_gate(run: Finished) -> Finished:
    """Only the output shows that a command that names no tests has missed nothing but its goal for coverage."""
    is_gated = not run.counted and _MISSED_COVERAGE.search(run.output)
    return replace(run, code=0) if is_gated and summed_up(run) > 0 and not failure_count(run.output) else run


def _failed(before: Finished, run: Finished) -> list[str]:
    """The earlier tests need not reach a goal for the coverage of the new code."""
    failed = (test for test in before.tests.failed if test not in run.tests.failed)
    return [test for test in failed if not test.startswith("(") or before.tests.incomplete]


def _error_line(ctx: CheckContext, output: str) -> str:
    """pytest marks the error, and others print it last. Secrets are masked before a line is cut."""
    masks = ctx.harness.find(Masks)
    lines = list(filter(mentions_failure, significant_lines(masks.output(output) if masks else output)))
    lines = [line for line in lines if line.strip() != "+ expected - actual"]  # the heading of Mocha's diff
    stated = [line for line in lines if line.startswith("E   ")][:1] or lines[-1:]
    return "".join(f" (in the earlier text: {one_line(line.removeprefix('E   ').strip())})" for line in stated)
