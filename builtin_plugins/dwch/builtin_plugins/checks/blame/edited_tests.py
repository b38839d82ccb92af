"""Noticing tests that pass only because the task has edited them. Only the person can say that this is right."""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import replace

from dwch.builtin_plugins.checks.blame import intent
from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError
from dwch.builtin_plugins.checks.blame.lost_tests import about_tests
from dwch.builtin_plugins.checks.definitions.existing_tests import Edit, changes_examples, doubt, with_earlier_tests
from dwch.builtin_plugins.checks.failure_lines import mentions_failure, significant_lines
from dwch.builtin_plugins.checks.paths import CODE, TEST_PATH
from dwch.builtin_plugins.checks.suites.running import EVERYTHING, Finished
from dwch.hookspecs import CheckContext, FileChange, Masks, Question, Selection, one_line


def questions(
    ctx: CheckContext, earlier: Earlier, run: Finished, folder: str, shown: Collection[str]
) -> list[Question]:
    """`shown` are the files whose diff the person must approve anyway."""
    files = [file for file in ctx.change.files if not folder or file.path.startswith(f"{folder}/")]
    files = [file for file in files if file.path not in shown]
    goal, passed = intent.words(ctx), "\n".join(run.tests.passed)
    examples = [
        Question(one_line(f"a doctest in {file.path} expects something else now"), path=file.path)
        for file in files
        if changes_examples(file, goal) and file.path.removeprefix(f"{folder}/") in passed
    ]
    doubts = [(file, edit) for file in files if (edit := doubt(file, goal)) is not Edit.NEW_TEST]
    is_asked_for = all(edit is Edit.ASKED_FOR for _, edit in doubts)
    return examples + _in_their_earlier_text(ctx, earlier, run, [file for file, _ in doubts], is_asked_for=is_asked_for)


def _in_their_earlier_text(
    ctx: CheckContext, earlier: Earlier, run: Finished, edits: list[FileChange], *, is_asked_for: bool
) -> list[Question]:
    """The earlier tests judge the new code. If the goal names the edits, they need only have passed before the task."""
    if not (paths := [file.path for file in edits]) or earlier.lacks_command:
        return []
    if not is_asked_for:
        kept = tuple(replace(file, before=with_earlier_tests(file)) for file in ctx.change.files)
        earlier = earlier.with_content(replace(ctx.change, files=kept), "the earlier tests on the new code")
    try:
        before = earlier.run(_holding(edits))
        if before.timed_out:
            raise UnknownError("they reached the time limit")
    except UnknownError as error:
        reason = one_line(f"dwch could not run the edited tests in their earlier text: {error}")
        return [Question(reason, path=path) for path in paths]
    failed = [test for test in before.tests.failed if test not in run.tests.failed and not _is_gate(before, test)]
    if not (before.ok or before.tests.failed) and run.ok:
        failed = paths
    shown = _error_line(ctx, before.tests.failed.get(failed[0], before.output)) if failed else ""
    found = about_tests("tests that pass only as the task has edited them", failed, paths)
    return [replace(question, reason=question.reason + shown) for question in found]


def _error_line(ctx: CheckContext, output: str) -> str:
    """pytest marks the error, and others print it last. Secrets are masked before a line is cut."""
    masks = ctx.harness.find(Masks)
    lines = list(filter(mentions_failure, significant_lines(masks.output(output) if masks else output)))
    stated = [line for line in lines if line.startswith("E   ")][:1] or lines[-1:]
    return "".join(f" (in the earlier text: {one_line(line.removeprefix('E   ').strip())})" for line in stated)


def _holding(edits: Sequence[FileChange]) -> Selection:
    """Any test may depend on a helper, a snapshot or other data, and on what a new file does when it loads."""
    are_tests = (
        file.before and CODE.search(file.path) and TEST_PATH.search(posixpath.basename(file.path)) for file in edits
    )
    return Selection(files=tuple(file.path for file in edits)) if all(are_tests) else EVERYTHING


def _is_gate(run: Finished, test: str) -> bool:
    """The earlier tests need not reach a goal for the coverage of the new code."""
    return test.startswith("(") and not run.tests.incomplete
