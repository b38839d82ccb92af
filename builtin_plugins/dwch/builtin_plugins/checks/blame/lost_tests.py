"""Noticing tests that a task has removed, deselected or skipped. Only the person can say that this is right."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatch

from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError
from dwch.builtin_plugins.checks.paths import TEST_PATH
from dwch.builtin_plugins.checks.suites.running import Finished, selecting
from dwch.hookspecs import CheckContext, FileChange, Question, Selection, SuiteResult, TestRunner, name_some, one_line

# Tests can be in the same file as the code, as in Rust or in a doctest.
_INLINE_TEST = re.compile(
    rb"#\[[\w:(]*test|>>> |^\s*(?:pub )?mod \w+;|^\s*//[/!] ?```|import\.meta\.vitest", re.MULTILINE
)
# What can take a test away although no line is removed.
_HIDES = re.compile(
    rb"""/\*|\"{3}|'{3}|cfg(?!\(test\))|:build|__test__|\b(?:del|only|mark|class|Tag|Category)\b|^if """
)
_CASE = re.compile(r"\[.*\]$| #\d+$", re.DOTALL)
_NAMED = 5


def questions(
    ctx: CheckContext, runner: TestRunner | None, earlier: Earlier, run: Finished, skipped_before: Collection[str]
) -> list[Question]:
    """`run` is of the whole suite, or lists it. `skipped_before` are tests that are known to have been skipped."""
    edits = risky_edits(ctx, runner)
    if not run.counted:
        return list(_deleted_files(ctx))
    skipped = sorted(test for test in run.tests.skipped.difference(skipped_before) if not earlier.lacks(test))
    try:
        if not (edits or skipped) or earlier.lacks_command:
            return []
        before = earlier.run(Selection(listing=True)) if edits else None
        gone = missing(before.tests, run.tests, _name) if before else []
        idle = _newly_skipped(earlier.run(selecting(ctx.harness, skipped) or Selection()), skipped) if skipped else []
    except UnknownError as error:
        reason = one_line(f"dwch could not compare the tests with those before the task: {error}")
        return [Question(reason, path=path) for path in [file.path for file in edits] or [""]]
    if before and not gone and not idle and (not before.counted or before.tests.incomplete):
        return list(_deleted_files(ctx))
    paths = [file.path for file in edits] or [file.path for file in ctx.change.files]
    return [
        *about_tests("tests that are gone or deselected", gone, paths),
        *about_tests("tests that are skipped now", idle, paths),
    ]


def risky_edits(ctx: CheckContext, runner: TestRunner | None) -> list[FileChange]:
    """Those that could have removed a test."""
    return [file for file in ctx.change.files if _may_lose_tests(file, runner.steered_by if runner else ())]


def _may_lose_tests(file: FileChange, steering: Collection[str]) -> bool:
    if any(fnmatch(posixpath.basename(file.path), pattern) for pattern in steering):
        return True
    if not file.before:
        return False
    old, new = (Counter(state.content.splitlines() if state else ()) for state in (file.before, file.after))
    is_for_tests = TEST_PATH.search(file.path)
    if (is_for_tests and old - new) or any(map(_INLINE_TEST.search, old - new)):
        return True
    return bool(is_for_tests or _INLINE_TEST.search(file.before.content)) and any(map(_HIDES.search, new - old))


def missing(before: SuiteResult, now: SuiteResult, name: Callable[[str], str]) -> list[str]:
    """A new test that runs takes the place of a lost one for which `name` gives the same."""
    present, earlier = names(now), names(before)
    holders = {test.partition("::")[0] for test in present if "::" in test}
    unloaded = {test for test in now.failed if "::" not in test}
    arrived, gone = Counter(map(name, present - earlier - now.skipped)), []
    for test in sorted(earlier - present):
        if test in holders or test.startswith("(") or test.partition("::")[0] in unloaded:
            continue
        arrived[name(test)] -= 1
        if arrived[name(test)] < 0:
            gone.append(test)
    return gone


def _newly_skipped(before: Finished, skipped: list[str]) -> list[str]:
    """A file that is skipped whole stands for its tests."""
    ran = {*before.tests.passed, *before.tests.failed}
    ran |= {test.partition("::")[0] for test in ran}
    return [test for test in skipped if test in ran]


def names(tests: SuiteResult) -> frozenset[str]:
    return tests.listed.union(tests.passed, tests.skipped, tests.failed)


def _name(test: str) -> str:
    """A test may move to another file, and its cases may get other values."""
    return _CASE.sub("", test.partition("::")[2] or test)


def about_tests(what: str, tests: list[str], paths: list[str]) -> list[Question]:
    """One reason, with the files whose diff shows it."""
    if not tests:
        return []
    files = {test.partition("::")[0] for test in tests}
    reason = one_line(f"{what}: {name_some(tests, _NAMED)}")
    return [Question(reason, path=path) for path in sorted(files.intersection(paths)) or paths]


def _deleted_files(ctx: CheckContext) -> Iterator[Question]:
    """All that can be seen without a list of the tests."""
    moved = {file.moved_from for file in ctx.change.files if TEST_PATH.search(file.path)}
    for file in ctx.change.files:
        if not file.after and file.path not in moved and TEST_PATH.search(file.path):
            yield Question(one_line(f"the task deleted {file.path}, which may hold tests"), path=file.path)
