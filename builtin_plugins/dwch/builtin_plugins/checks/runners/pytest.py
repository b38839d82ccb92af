"""pytest. Its command stays as it is, and an injected plugin selects and reports."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from dwch.builtin_plugins.checks.packages.python import PYTEST_TABLES, PythonPackage, is_configured, python_packages
from dwch.builtin_plugins.checks.packages.python_managers import manager_of
from dwch.builtin_plugins.checks.runners import python_events
from dwch.builtin_plugins.checks.runners.python_related import related
from dwch.hookspecs import Harness, Launch, Processes, Suite, SuiteRun, Survey, TestRunner


def _detect(survey: Survey) -> Iterator[Suite]:
    taken = {suite.cwd for suite in survey.found if suite.arguments_after("unittest") is not None}
    for package in python_packages(survey):
        folder = package.folder
        if folder not in taken and (package.tests or (is_configured(survey, folder) and not package.apart)):
            others = (f"--ignore={path}" for path in package.apart)
            yield Suite((*_command(survey.harness, package), *others), folder, depends_on=package.depends_on)


def _command(harness: Harness, package: PythonPackage) -> tuple[str, ...]:
    """`python -m` also makes a project importable that is not installed; but pytest may live apart from Python."""
    processes = harness.find(Processes)
    if processes and not processes.venv and not manager_of(harness, package.folder):
        pytest, python = (processes.which(program, package.folder) for program in ("pytest", "python"))
        if pytest and (not python or os.path.dirname(python) != os.path.dirname(pytest)):
            return "pytest", "-q"
    return "python", "-m", "pytest", "-q"


def _prepare(run: SuiteRun) -> Launch | None:
    command = run.suite.command
    if python_events.is_isolated(command):
        return None if run.selection else Launch(command)
    command = (*_interpreter(run.harness, command[0]), *command[1:])
    return python_events.launch(run, command, {"PYTEST_PLUGINS": "dwch_injected.pytest_plugin"})


def _interpreter(harness: Harness, program: str) -> Sequence[str]:
    """pipx puts `-E` in the first line of a script, which would hide the plugin."""
    if Path(program).name == "pytest" and (script := harness.get(Processes).which(program)):
        with suppress(OSError, ValueError), open(script, "rb") as file:
            first = os.fsdecode(file.readline(1000))
            if first.startswith("#!") and first.rstrip().endswith(" -E"):
                return shlex.split(first[2:])[0], script
    return (program,)


RUNNER = TestRunner(
    "pytest",
    _detect,
    order=20,
    recognises=lambda _, suite: suite.arguments_after("pytest") is not None,
    prepare=_prepare,
    parse=python_events.parse,
    related=related,
    neighbours=python_events.neighbours,
    progress=python_events.progress,
    steered_by=("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", *PYTEST_TABLES),
    lists=True,
)
