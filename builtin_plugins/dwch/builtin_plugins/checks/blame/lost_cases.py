"""Noticing generated tests that vanish although no test was edited, as when a list in the source gets shorter."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import msgspec

from dwch.builtin_plugins.checks.blame import intent
from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError
from dwch.builtin_plugins.checks.blame.lost_tests import about_tests, missing, names, risky_edits
from dwch.builtin_plugins.checks.failure_lines import without_colours
from dwch.builtin_plugins.checks.packages.folders import relative, resolve
from dwch.builtin_plugins.checks.packages.imports import SOURCE
from dwch.builtin_plugins.checks.paths import TEST_PATH
from dwch.builtin_plugins.checks.suites.detection import changes_code
from dwch.builtin_plugins.checks.suites.running import EVERYTHING, Finished, Program, selecting
from dwch.hookspecs import Cache, CheckContext, Git, Question, Selection, Survey, digest, name_some

_SPACE = "cases-1"
# The arguments of a case, as pytest, JUnit and .NET write them, or the name of a subtest in Go.
_CASE = re.compile(r"(?P<parent>Test\w*)/.*|(?P<function>[\w:]+)(?:(?:\([^()]*\))?\[.*\]|\(.+\))|\[\d+\].*", re.DOTALL)
# A test whose name is computed, in Python, JavaScript and Go.
_GENERATES = re.compile(
    r"""\bsetattr\(.*test|\bload_tests\b|\bparameterized\b|\b(?:it|test|describe)\.(?:each|for)\b
      | (?:(?<![\w.])(?:it|test|describe)|\bt\.(?:test|Run))\(\s*(?:[\w.]+\s*[,(+]|`[^`]*\$\{|(["']).*?\1\s*\+)""",
    re.VERBOSE,
)
# How programs that name no tests sum them up. A pattern with no number stands for one test. A time must not count.
_PASSED = re.compile(
    r"""(?imx) (?<![\w.])(\d{1,9})\ (?:pass(?:ed|ing)|tests?|specs?|examples?|runs|scenarios?)\b(?!/|\ failed)
      | \b(?:tests\ run|passed|pass|tests|tests\ failed\ out\ of)[:=\ ]+(\d{1,9})(?![\w%]|\.\d|\ (?:[mµn]?s|sec\w*)\b)
      | ^[ \t]*(?:ok\ \d|---\ PASS:)"""
)
_IDLE = re.compile(
    r"(?i)\b(\d{1,9}) (?:skipped|skips|pending|ignored|xfailed)\b|\bskipped[:= ]+(\d{1,9})|# (?:SKIP|TODO)\b(?!ped)"
)
_SUM = "(the summary)"
_MOST_SELECTED = 100  # keeps a command line within the limit on Windows


def family(test: str, read: Callable[[str], str]) -> str:
    """The id of what generates a test: its function if the id tells, or else its file. Nothing if it is written out."""
    place, _, name = test.partition("::")
    if case := _CASE.fullmatch(name):
        return f"{place}::{case['parent'] or case['function'] or ''}"
    text = read(place) if name and SOURCE.search(place) else ""
    return place if text and not all(part in text for part in re.split("::| > ", name)) else ""


def summed_up(run: Finished) -> int:
    """Some summaries count a test twice, so the figure serves only to compare two runs of one command."""
    output = without_colours(run.output)
    passed, idle = (sum(int("".join(each) or 1) for each in kind.findall(output)) for kind in (_PASSED, _IDLE))
    return passed - idle


class Cases:
    """The generated tests of a whole run that has passed."""

    def __init__(self, ctx: CheckContext, survey: Survey, program: Program, run: Finished) -> None:
        self._ctx = ctx
        self._survey = survey
        self._program = program
        self._run = run
        self._sizes = Counter(filter(None, map(self._family, names(run.tests))))
        if not run.counted and run.ok and self._has_a_summary():
            self._sizes[_SUM] = summed_up(run)
        self._cache = ctx.harness.find(Cache)

    def remember(self) -> None:
        """The next task is likely to begin with this content."""
        if self._cache and not self._run.tests.incomplete and (self._sizes or (self._run.counted and self._generators)):
            with suppress(UnicodeError):  # a test's name can hold a lone surrogate
                key = self._key(self._ctx.harness.get(Git).fingerprint())
                self._cache.put(_SPACE, {key: msgspec.json.encode(self._sizes)})

    def questions(self, earlier: Earlier, without_additions: Finished | None) -> list[Question]:
        """What is remembered can only spare the copy: the environment may have changed since."""
        if not self._run.counted:
            return self._lower_sum(earlier, without_additions or self._run) if self._sizes else []
        known = self._remembered()
        if not (doubtful := self._suspects(earlier) if known is None else known - self._sizes) or earlier.lacks_command:
            return []
        is_compared = bool(risky_edits(self._ctx, self._program.runner))  # then all tests have been listed
        chosen = EVERYTHING if is_compared else self._holding(doubtful)
        before = earlier.run(replace(chosen, listing=True))
        if before.timed_out:
            raise UnknownError("they reached the time limit")
        if before.tests.incomplete or (before.code and not before.counted):
            raise UnknownError("they do not run to their end in a copy of the project")
        gone = [] if is_compared else missing(before.tests, self._run.tests, lambda test: self._family(test) or test)
        paths = [file.path for file in self._ctx.change.files]
        unknown = "generated tests that dwch cannot count, as their file does not load in a copy of the project"
        return [
            *about_tests("tests that the code no longer generates", self._unasked(gone), paths),
            *about_tests(unknown, self._not_mended(earlier, before, doubtful), paths),
        ]

    def _has_a_summary(self) -> bool:
        """One that stands in the command or in its script cannot change."""
        if not (found := _PASSED.search(without_colours(self._run.output))):
            return False
        suite = self._program.command.suite
        scripts = {resolve(suite.cwd, word) for word in suite.command}.intersection(self._survey.files)
        return not any(found[0] in text for text in (*suite.command, *map(self._survey.text, scripts)))

    def _lower_sum(self, earlier: Earlier, run: Finished) -> list[Question]:
        """All that a command that names no tests can show. New tests must not make up for lost ones."""
        if not changes_code(self._ctx.change, "") or not run.ok:
            return []
        known, figure = self._remembered(), summed_up(run)
        if (known is not None and known[_SUM] <= figure) or earlier.lacks_command:
            return []
        if (before := earlier.run()).timed_out:
            raise UnknownError("they reached the time limit")
        reason = "the command's summary shows fewer tests that passed than before the task"
        return [Question(reason, path=file.path) for file in self._ctx.change.files if summed_up(before) > figure]

    def _not_mended(self, earlier: Earlier, before: Finished, doubtful: Iterable[str]) -> list[str]:
        """The files that did not load through a fault of the copy: with the task's content, they still do not."""
        places = {each.partition("::")[0] for each in doubtful}
        if not (unloaded := (places & _unloaded(before)) - _unloaded(self._run)):
            return []
        if not changes_code(self._ctx.change, ""):  # prose is not worth a question
            raise UnknownError(f"{name_some(sorted(unloaded))} does not load in a copy of the project")
        after = earlier.with_the_task.run(replace(self._holding(unloaded), listing=True))
        return sorted(unloaded - {test.partition("::")[0] for test in names(after.tests) if "::" in test})

    def _family(self, test: str) -> str:
        return family(test, self._survey.text)

    def _suspects(self, earlier: Earlier) -> list[str]:
        """A new file has lost nothing, and prose that no test reads is not worth a second run."""
        runner, change = self._program.runner, self._ctx.change
        if not (runner and runner.lists) and not changes_code(change, ""):
            suffixes = {posixpath.splitext(file.path)[1] + quote for file in change.files for quote in "'\"`"}
            if not any(suffix in text for text in self._test_files.values() for suffix in suffixes):
                return []
        return [each for each in (*self._sizes, *self._generators) if not earlier.lacks(each)]

    @cached_property
    def _generators(self) -> list[str]:
        """The files, and the functions of Go, that are written to generate tests. An empty list leaves them none."""
        files = self._test_files
        parts = (part for path, text in files.items() if path.endswith(".go") for part in text.split("\nfunc "))
        functions = {part.partition("(")[0] for part in parts if _GENERATES.search(part)}
        found = [test for test in sorted(self._run.tests.passed) if test.partition("::")[2] in functions]
        ran, runner = {test.partition("::")[0] for test in names(self._run.tests)}, self._program.runner
        # Only Python's runners pass over an empty file. To another, such a file belongs to some other suite.
        own = (path for path in files if path in ran or (runner and runner.lists and path.endswith(".py")))
        return found + [path for path in own if _GENERATES.search(files[path])]

    @cached_property
    def _test_files(self) -> dict[str, str]:
        folder, survey = self._program.command.suite.cwd, self._survey
        paths = (path for path in survey.files if SOURCE.search(path) or path.endswith(".go"))
        return {path: survey.text(path) for path in paths if TEST_PATH.search(path) and relative(path, folder)}

    def _holding(self, families: Iterable[str]) -> Selection:
        places = {place if SOURCE.search(place := each.partition("::")[0]) else each for each in families}
        is_few = len(places) <= _MOST_SELECTED
        return (is_few and selecting(self._ctx.harness, sorted(places))) or EVERYTHING

    def _unasked(self, gone: Collection[str]) -> list[str]:
        """With the goal "Remove the XML format", the case `xml` may go."""
        unwanted = intent.to_remove(self._ctx) if gone else set()
        words: dict[str, set[str]] = {}
        for test in names(self._run.tests) if unwanted else ():
            words.setdefault(self._family(test), set()).update(intent.plain_words(test))

        def is_asked_for(test: str) -> bool:
            shared = words.get(owner := self._family(test), set()) | intent.plain_words(owner)
            return bool(owner and unwanted & (intent.plain_words(test) - shared))

        return [test for test in gone if not is_asked_for(test)]

    def _remembered(self) -> Counter[str] | None:
        """The sizes on the content from before the task. Only git's index can tell which content that was."""
        git, files = self._ctx.harness.get(Git), self._ctx.change.files
        dirty = git.dirty()
        is_staged = any(dirty.pop(file.path, " ")[0] not in " ?" for file in files)
        if is_staged or not self._cache:
            return None
        key = self._key(git.fingerprint(dirty))
        with suppress(KeyError, ValueError):
            sizes = msgspec.json.decode(self._cache.get(_SPACE, [key])[key], type=dict[str, int])
            if all(git.holds(file.path, file.before.content if file.before else None) for file in files):
                return Counter(sizes)
        return None

    def _key(self, fingerprint: str) -> str:
        suite = self._program.command.suite
        return digest(repr((suite.command, suite.cwd, fingerprint)))


def _unloaded(run: Finished) -> set[str]:
    """A file that gave no tests stands under its own path."""
    return {test for test in names(run.tests) if "::" not in test}
