"""Reading the JSON report of Jest, which Vitest also writes."""

import re

import msgspec

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.failure_lines import without_colours
from dwch.builtin_plugins.checks.packages.node_modules import refuse_missing_modules
from dwch.builtin_plugins.checks.runners.node_scripts import file_id, has_posttest, missed_coverage
from dwch.builtin_plugins.checks.runners.outcomes import Outcomes
from dwch.hookspecs import Progress, Ran, SuiteResult, SuiteRun

REPORT = "report.json"
_MOST_BYTES = 256 * 2**20  # with coverage, the report holds a map of every file
_TEST_LINE = lazy_regex(r"\s+([✓√✕×○↓]) (.+?)(?: \(?\d+ ?m?s\)?)?")
# Such an error fails a run although the report does not name it.
_UNHANDLED = lazy_regex(r"(?m)^⎯+ (?:Unhandled (?:\w+ )?(?:Error|Rejection)|Uncaught Exception) ⎯+\n((?:.*\n){1,8})")
# Jest's message for a file lists its failed tests, and then what failed outside them. Vitest's holds only the latter.
_OUTSIDE_THE_TESTS = lazy_regex(r"● Test suite failed to run.*|\A[^●]+\Z", re.DOTALL)


class _Test(msgspec.Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []
    failure_messages: list[str] | None = None


class _File(msgspec.Struct, rename="camel"):
    name: str
    status: str
    assertion_results: list[_Test]
    message: str = ""


class _Report(msgspec.Struct, rename="camel"):
    test_results: list[_File]


def progress(line: str) -> Progress | None:
    found = _TEST_LINE.fullmatch(without_colours(line))
    return Progress(finished=1, failed=found[1] in "✕×", test=found[2]) if found else None


def parse(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    tests = _read(run, ran)
    refuse_missing_modules(run, ran, none_passes=not tests or not (run.selection or tests.passed))
    return tests


def _read(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    content = run.harness.load(run.scratch / REPORT, limit=_MOST_BYTES) or b""
    try:
        report = msgspec.json.decode(content, type=_Report)
    except msgspec.DecodeError:
        return SuiteResult(empty=True) if re.search(r"^No test(?:s| files) found", ran.output, re.MULTILINE) else None
    outcomes = Outcomes()
    for file in report.test_results:
        _add_file(outcomes, file_id(run, file.name), file)
    output = without_colours(ran.output)
    missed = missed_coverage(output)
    for line in () if run.selection else missed:
        outcomes.failed[outcomes.unused("(coverage)")] = line
    for lines in _UNHANDLED.findall(output):
        outcomes.failed[outcomes.unused("(an error outside the tests)")] = lines
    outcomes.incomplete = bool(outcomes.failed) and has_posttest(run)
    # With no test, the exit code is 1. So it is if some tests miss a goal for coverage.
    return outcomes.result(ran.code if report.test_results and not missed else 0)


def _add_file(outcomes: Outcomes, path: str, file: _File) -> None:
    for test in file.assertion_results:
        name = outcomes.unused(f"{path}::{' > '.join(filter(None, [*test.ancestor_titles, test.title]))}")
        if test.status == "failed":
            outcomes.failed[name] = without_colours("\n".join(test.failure_messages or ()))
        else:
            (outcomes.passed if test.status == "passed" else outcomes.skipped).add(name)
    message = without_colours(file.message).strip()
    if file.status == "failed" and not any(test.status == "failed" for test in file.assertion_results):
        outcomes.failed[outcomes.unused(path)] = message
    elif file.status == "failed" and (found := _OUTSIDE_THE_TESTS.search(message)):
        outcomes.failed[outcomes.unused(path)] = found[0]
