"""pytest. Its command stays as it is, and an injected plugin selects and reports."""

import os
import posixpath
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from dwch.builtin_plugins.checks.packages import recipes
from dwch.builtin_plugins.checks.packages.django import beside_django
from dwch.builtin_plugins.checks.packages.folders import folders_with, inside, resolve, upwards
from dwch.builtin_plugins.checks.packages.pytest_options import DOCTESTS, sort_arguments
from dwch.builtin_plugins.checks.packages.python import (
    PLAIN_NAMES,
    PYTEST_TABLES,
    PythonPackage,
    is_a_script,
    is_configured,
    pytest_settings,
)
from dwch.builtin_plugins.checks.packages.python_managers import manager_of
from dwch.builtin_plugins.checks.runners import python_events
from dwch.builtin_plugins.checks.runners.python_related import related
from dwch.hookspecs import Harness, Launch, Processes, Suite, SuiteRun, Survey, TestRunner


def _detect(survey: Survey) -> Iterator[Suite]:
    taken = {suite.cwd for suite in survey.found if suite.arguments_after("unittest") is not None}
    for package in beside_django(survey):
        folder = package.folder
        if folder not in taken and (package.tests or (is_configured(survey, folder) and not package.apart)):
            step = recipes.python_step(survey, folder)
            if step.words and recipes.read(survey, folder).compiles:
                continue  # without make, these tests would load an old build
            others = (f"--ignore={path}" for path in (*package.apart, *package.for_django))
            words = (*_command(survey.harness, package), *_names(survey, package), *_options(survey, package, step))
            yield Suite(recipes.with_variables(step, *words, *others), folder, depends_on=package.depends_on)


def _names(survey: Survey, package: PythonPackage) -> tuple[str, ...]:
    names = sorted(set(map(posixpath.basename, package.tests)).intersection(PLAIN_NAMES))
    if not names or "python_files" in pytest_settings(survey, package.folder):
        return ()
    paths = (posixpath.join(each, name) for name in names for each in folders_with(survey, name, anywhere=True))
    namesakes = inside(sorted(paths), package.folder)
    scripts = (path for path in namesakes if is_a_script(survey, posixpath.join(package.folder, path)))
    return "-o", f"python_files=test_*.py *_test.py {' '.join(names)}", *(f"--ignore={path}" for path in scripts)


def _options(survey: Survey, package: PythonPackage, step: recipes.Step) -> list[str]:
    """Those of the Makefile. Its paths could leave tests out, so they serve only to say where the doctests are."""
    given = sort_arguments(Suite(step.words).arguments_after("pytest") or ())
    if given.unknown != [DOCTESTS]:
        return given.taken
    known = {above for path in inside(survey.files, package.folder) for above in upwards(path)}
    places = {resolve("", word) for word in given.free} or {""}
    is_plain = places <= known and not any(places.isdisjoint(upwards(path)) for path in package.tests)
    return [*given.taken, DOCTESTS, *given.free] if is_plain else given.taken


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
    start = len(command) - len(recipes.split_variables(command)[1])
    command = (*command[:start], *_interpreter(run.harness, command[start]), *command[start + 1 :])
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
    recognises=lambda _, suite: (
        Suite(tuple(recipes.split_variables(suite.command)[1])).arguments_after("pytest") is not None
    ),
    prepare=_prepare,
    parse=python_events.parse,
    related=related,
    neighbours=python_events.neighbours,
    progress=python_events.progress,
    steered_by=("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", *PYTEST_TABLES),
    lists=True,
)
