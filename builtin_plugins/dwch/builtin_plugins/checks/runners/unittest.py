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
from dwch.hookspecs import Harness, Launch, Processes, Suite, SuiteRun, Survey, TestRunner

_IMPORT = re.compile(r"^(?:from |import (?:[\w.]+, *)*)unittest\b(?!\.mock| import mock)", re.MULTILINE)
_SUBCLASS = re.compile(r"^class \w+\(\w", re.MULTILINE)
_MOST_INDIRECT = 10  # files that only inherit from another; a suite with more has a framework of its own


def _detect(survey: Survey) -> Iterator[Suite]:
    for package in beside_django(survey):
        if is_configured(survey, package.folder) or package.for_django or not (starts := _starts(survey, package)):
            continue
        # A manager's environment may have pytest, which runs all folders at once.
        if len(starts) == 1 if manager_of(survey.harness, package.folder) else not _has_pytest(survey.harness):
            step = recipes.python_step(survey, package.folder)
            for start in starts:
                command = recipes.with_variables(step, "python", "-m", "unittest", "discover", "-s", start)
                yield Suite(command, package.folder, depends_on=package.depends_on)


def _has_pytest(harness: Harness) -> bool:
    processes = harness.find(Processes)
    if not processes or not (pytest := processes.which("pytest")):
        return False
    return not processes.venv or Path(pytest).is_relative_to(processes.venv)


def _starts(survey: Survey, package: PythonPackage) -> list[str]:
    """The folders from which unittest would find and run every test file. It passes over the rest in silence."""
    starts, files, indirect = set(), set(survey.files), 0
    for path in package.tests:
        text = survey.text(posixpath.join(package.folder, path))
        if not posixpath.basename(path).startswith("test") or NEEDS_PYTEST.search(text):
            return []
        if not _IMPORT.search(text):
            indirect += 1
            if not _SUBCLASS.search(text) or indirect > _MOST_INDIRECT:
                return []
        starts.add(import_root(files, package.folder, path))
    return sorted(starts) if indirect < len(package.tests) else []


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
