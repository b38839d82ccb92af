"""Vitest, started directly or as the last program of a package's script."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from dwch.builtin_plugins.checks.runners import jest_report, node_scripts
from dwch.hookspecs import Launch, Ran, SuiteResult, SuiteRun, TestRunner


def _runs(words: Sequence[str]) -> bool:
    return node_scripts.program(words) == "vitest"


def _prepare(run: SuiteRun) -> Launch | None:
    files = node_scripts.selected_files(run)
    if run.selection.skip or (run.selection and not files):
        return None
    reports = ["--reporter=verbose", "--reporter=json", f"--outputFile.json={run.scratch / jest_report.REPORT}"]
    # Vitest refuses an option twice. It needs no `--run`: with no terminal for input, it watches only if it is told to.
    go_on = [] if node_scripts.has_option(run, "--bail") else ["--bail=0"]
    return Launch(node_scripts.with_arguments(run, [*reports, *go_on, *(f"./{path}" for path in files)]))


def _parse(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    """The tests that `--bail` has kept from running are reported like skipped ones."""
    tests = jest_report.parse(run, ran)
    if tests and tests.failed and node_scripts.has_option(run, "--bail"):
        return replace(tests, incomplete=True)
    return tests


RUNNER = TestRunner(
    "vitest",
    partial(node_scripts.detect, _runs),
    order=31,
    recognises=partial(node_scripts.recognises, _runs),
    prepare=_prepare,
    parse=_parse,
    related=node_scripts.related,
    neighbours=node_scripts.neighbours,
    progress=jest_report.progress,
    steered_by=("package.json", "vitest.*", "vite.config.*"),
)
