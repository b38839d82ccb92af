"""`python -m unittest`, for a project that has no pytest. An injected module stands in for unittest's own."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from dwch.builtin_plugins.checks.packages import recipes
from dwch.builtin_plugins.checks.packages.django import beside_django
from dwch.builtin_plugins.checks.packages.python import NEEDS_PYTEST, PythonPackage, import_root, is_configured
from dwch.builtin_plugins.checks.packages.python_managers import manager_of
from dwch.builtin_plugins.checks.runners import python_events
from dwch.builtin_plugins.checks.runners.python_related import related
from dwch.hookspecs import Git, Harness, Launch, Processes, Suite, SuiteRun, Survey, TestRunner

_IMPORT = re.compile(r"^(?:from |import (?:[\w.]+, *)*)unittest\b(?!\.mock| import mock)", re.MULTILINE)


def _detect(survey: Survey) -> Iterator[Suite]:
    harness = survey.harness
    for package in beside_django(survey):
        if is_configured(survey, package.folder) or package.for_django or not (tests := _own_tests(survey, package)):
            continue
        files = set(survey.files)
        # unittest passes in silence over a folder that it cannot import, so each such folder needs its own start.
        starts = sorted({import_root(files, package.folder, path) for path in tests})
        if manager_of(harness, package.folder):  # its environment may have pytest
            starts = starts if len(starts) == 1 and tests == package.tests else []
        elif _has_pytest(harness):
            continue
        for start in starts:
            command = ("python", "-m", "unittest", "discover", "-s", start)
            step = recipes.python_step(survey, package.folder)
            yield Suite(recipes.with_variables(step, *command), package.folder, depends_on=package.depends_on)


def _has_pytest(harness: Harness) -> bool:
    processes = harness.find(Processes)
    if not processes or not (pytest := processes.which("pytest")):
        return False
    return not processes.venv or Path(pytest).is_relative_to(processes.venv)


def _own_tests(survey: Survey, package: PythonPackage) -> list[str]:
    """The test files that unittest can run. There are none if git tracks one that needs pytest.

    A new file must not change the runner, as the prompt has named that.
    """
    harness, own, is_in_use = survey.harness, [], False
    for path in package.tests:
        text = survey.text(full := posixpath.join(package.folder, path))
        if posixpath.basename(path).startswith("test") and not NEEDS_PYTEST.search(text):
            own.append(path)
            is_in_use |= bool(_IMPORT.search(text))
        elif not harness.in_repository or full in harness.get(Git).tracked(harness.root):
            return []
    return own if is_in_use else []


def _recognises(_: Survey, suite: Suite) -> bool:
    arguments = suite.arguments_after("unittest")
    return arguments is not None and suite.command[-len(arguments) - 2 :][:2] == ("-m", "unittest")


def _prepare(run: SuiteRun) -> Launch | None:
    command = list(run.suite.command)
    if python_events.is_isolated(command):
        return None if run.selection else Launch(command)
    command[command.index("unittest")] = "dwch_injected.unittest_main"
    return python_events.launch(run, command)


RUNNER = TestRunner(
    "unittest",
    _detect,
    order=10,
    recognises=_recognises,
    prepare=_prepare,
    parse=python_events.parse,
    related=related,
    neighbours=python_events.neighbours,
    progress=python_events.progress,
    lists=True,
    steered_by=("__init__.py",),
)
