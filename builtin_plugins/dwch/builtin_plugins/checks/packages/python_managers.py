"""Finding the environment that a Python package's manager has made. dwch never makes or changes one itself."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dwch.builtin_plugins.checks.packages.folders import upwards
from dwch.hookspecs import DwchError, Harness, Processes, Ran, SuiteRun, decode

_CONDA_PROGRAMS = ("conda", "mamba", "micromamba")
_MISSING_MODULE = re.compile(r"No module named '?(\w+)")
_FOUND = "environment-found"
_SECONDS = 60


@dataclass(frozen=True)
class Manager:
    name: str
    files: tuple[str, ...]
    install: str
    locate: tuple[str, ...] = ()
    """A command that prints the environment's folder, if that can be outside the project."""
    update: str = ""
    """The command for a new dependency, if `install` does not take that."""


_CONDA = Manager("conda", ("environment.yml", "environment.yaml"), "conda env create", update="conda env update")
_MANAGERS = (
    Manager("uv", ("uv.lock",), "uv sync"),
    Manager(
        "poetry",
        ("poetry.lock",),
        "poetry install",
        ("poetry", "env", "info", "--path"),
        "poetry lock && poetry install",
    ),
    Manager("pdm", ("pdm.lock",), "pdm install", ("pdm", "info", "--python")),
    Manager("pipenv", ("Pipfile",), "pipenv install --dev", ("pipenv", "--venv")),
    _CONDA,
)


def manager_of(harness: Harness, folder: str) -> tuple[Manager, Path] | None:
    """The manager, and its file in this folder or in the nearest one above."""
    for above in upwards(folder):
        for manager in _MANAGERS:
            for file in filter(Path.is_file, (harness.project / above / name for name in manager.files)):
                return manager, file
    return None


def in_environment(run: SuiteRun, command: Sequence[str]) -> tuple[Sequence[str], dict[str, str]]:
    """The command and all its variables. An environment inside the project is used without asking the manager."""
    harness, cwd = run.harness, run.suite.cwd
    processes = harness.get(Processes)
    env = processes.environment(cwd)
    if not (managed := manager_of(harness, cwd)):
        return command, env
    manager, file = managed
    venv = env.get("VIRTUAL_ENV", "")
    is_active = Path(venv) == Path(harness.env.get("VIRTUAL_ENV", ""))  # one folder has several spellings
    if venv and (not is_active or Path(venv).is_relative_to(harness.project)):
        found = True
    elif manager is _CONDA:
        launcher = _conda_launcher(harness, file)
        found = launcher is not None
        command = (*launcher, *command) if launcher and "run" not in command else command
    elif found := bool(place := _locate(harness, manager, file.parent)):
        env = processes.environment(cwd, place)
    if found:
        (run.scratch / _FOUND).touch()
    return command, env


def refuse_missing_environment(run: SuiteRun, ran: Ran) -> None:
    """Without its environment a package may still work, as in a container. So only a missing module proves a fault."""
    managed = manager_of(run.harness, run.suite.cwd)
    if not ran.code or not managed or not (missing := _MISSING_MODULE.search(ran.output)):
        return
    manager, file = managed
    hint = f"run `{manager.install}` in {file.parent}"
    if not (run.scratch / _FOUND).exists():
        raise DwchError(f"the module {missing[1]} is missing, and {manager.name} has made no environment", hint=hint)
    if missing[1] == "pytest":
        raise DwchError(f"{manager.name}'s environment has no pytest", hint=f"{hint}, with the extras for tests")


def _locate(harness: Harness, manager: Manager, folder: Path) -> Path | None:
    if manager.name == "uv" and (named := harness.env.get("UV_PROJECT_ENVIRONMENT")):
        printed = [named]
    else:
        printed = _ask(harness, manager.locate, folder).splitlines() if manager.locate else []
    # pdm names the interpreter, which is two levels down.
    places = (place for line in printed[-1:] for path in [folder / line.strip()] for place in (path, *path.parents[:2]))
    return next((place for place in places if (place / "pyvenv.cfg").is_file()), None)


def _conda_launcher(harness: Harness, file: Path) -> tuple[str, ...] | None:
    """Only `run` activates an environment in full. The words are empty if the person has activated one."""
    named = re.search(r"""^name: *["']?([\w.-]+)""", decode(harness.load(file) or b"", file.name), re.MULTILINE)
    active = harness.env.get("CONDA_PREFIX", "")
    if active and harness.env.get("CONDA_DEFAULT_ENV") != "base":
        return ()
    for program in _CONDA_PROGRAMS if named else ():
        with suppress(ValueError, LookupError, TypeError):
            for prefix in json.loads(_ask(harness, (program, "env", "list", "--json"), file.parent))["envs"]:
                if named and Path(prefix).name == named[1]:
                    return program, "run", "--prefix", prefix
    return None


def _ask(harness: Harness, command: Sequence[str], folder: Path) -> str:
    """It asks in the project itself, as a manager names an environment after the project's path."""
    processes = harness.derive(root=harness.project).get(Processes)
    try:
        ran = processes.run(command, cwd=folder.relative_to(harness.project), timeout=_SECONDS)
    except DwchError:  # the manager is not installed, or has never been used and may not make its folders
        return ""
    return "" if ran.code else ran.output
