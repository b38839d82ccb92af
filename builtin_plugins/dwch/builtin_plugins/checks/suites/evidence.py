"""Whether a command that passed has run a test. An exit code of 0 does not tell."""

import os
import re
from collections.abc import Callable

from dwch.builtin_plugins.checks.definitions.reach import program_name
from dwch.builtin_plugins.checks.failure_lines import without_colours
from dwch.builtin_plugins.checks.packages.folders import resolve
from dwch.builtin_plugins.checks.paths import TEST_PATH
from dwch.builtin_plugins.checks.suites.static_tools import steps
from dwch.hookspecs import CheckResult, Suite

# How test programs sum up a run in which something passed.
_SUMMARY = re.compile(
    r"""\b[1-9]\d{0,9}\ (?:pass(?:ed|ing)?\b(?!\ checks)
                        | (?:tests?|specs?|examples?|runs|scenarios?)(?:[,)]|\ in\ |\ \(|\ ok))
      | \b(?:tests\ run|passed)[:=\ ]+[1-9] | \bpass[:=\ ]+[1-9]\d*+[ \t\r]*(?:$|[,|]) | ^result:\ pass
      | (?<!\b0\ )(?<!\bno\ )\btests?\ (?:passed|successful)\b
      | ^ok\ \d | ^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no\ tests) | ^(?-i:---\ PASS:)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_ALL_SKIPPED = re.compile(r"^Ran (\d+) tests? in .*\s+OK \(skipped=\1\)", re.MULTILINE)
# An assertion in a function or a loop may never have run.
_ASSERTS = re.compile(r"^(?:assert\b|(?:diff|cmp) )", re.MULTILINE)
_INTERPRETER = re.compile(r"(?:ba|z|da)?sh|pwsh|python[\d.]*|py|node|tsx|ts-node|deno|bun|ruby|perl|php|lua|Rscript")


def ran_a_test(suite: Suite, result: CheckResult, text: Callable[[str], str]) -> bool:
    """A runner counted one, the output sums some up, or the command starts a file of tests that surely asserts."""
    if result.counted or result.passed:
        return bool(result.passed)
    if _SUMMARY.search(_ALL_SKIPPED.sub("", without_colours(result.output))):
        return True
    started = steps(suite.command, suite.cwd, text)
    return any(_starts_tests(words, lambda path: text(resolve(suite.cwd, path))) for words, _ in started)


def _starts_tests(words: list[str], text: Callable[[str], str]) -> bool:
    is_interpreted = _INTERPRETER.fullmatch(program_name(words[0])) and not {"-c", "-e"}.intersection(words)
    file = next((word for word in words[1:] if word[:1] != "-"), "") if is_interpreted else words[0]
    if file == "doctest":
        return any(">>> " in text(word) for word in words[words.index(file) + 1 :])
    return bool(TEST_PATH.search(program_name(file) if os.path.isabs(file) else file) and _ASSERTS.search(text(file)))
