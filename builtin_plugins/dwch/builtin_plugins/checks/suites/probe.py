"""Whether the check commands could start, for `health` and `probe`."""

import shlex
import tempfile
from dataclasses import replace
from pathlib import Path

from dwch.builtin_plugins.checks.packages.recipes import split_variables
from dwch.builtin_plugins.checks.python.linting import locate
from dwch.builtin_plugins.checks.settings import CheckCommand
from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.hookspecs import Actor, Harness, ProbeResult, Processes, Ran

# `probe` is free for a model to call, so it starts only well-known tools, and never a script of the project.
_VERSION_ARGUMENT = {"go": "version"} | dict.fromkeys(
    ("python", "python3", "pytest", "ruff", "mypy", "uv", "node", "npm", "tsc", "cargo", "make"), "--version"
)
_SECONDS = 20


def commands_found(harness: Harness) -> ProbeResult:
    processes, entries = harness.get(Processes), _entries(harness)
    if missing := [each for each in entries if not processes.which(locate(processes, each.command[0]), each.cwd)]:
        return ProbeResult(False, "; ".join(f"{entry.name}: {entry.command[0]} is not found" for entry in missing))
    listed = "; ".join(f"{entry.name}: {shlex.join(entry.command)}" for entry in entries)
    return ProbeResult(True, listed or "no test command is configured, and none was found")


def commands_start(harness: Harness) -> ProbeResult:
    processes, details, codes = harness.get(Processes), [], []
    for entry in _entries(harness) or [CheckCommand(["ruff"], "ruff")]:
        argument = _VERSION_ARGUMENT.get(entry.command[0])
        if not argument or (harness.actor is Actor.MODEL and _in_project(harness, entry)):
            details.append(f"{entry.name}: not tried")
            continue
        # -I keeps the project's own files off the module path.
        module = ["-I", "-m", "pytest"] if entry.command[1:3] == ["-m", "pytest"] else []
        ran = _run_elsewhere(harness, [locate(processes, entry.command[0]), *module, argument])
        details.append(f"{entry.name}: {ran.output.strip()}")
        codes.append(ran.code)
    return ProbeResult(set(codes) == {0}, "; ".join(details), harmless=not codes)


def _run_elsewhere(harness: Harness, command: list[str]) -> Ran:
    """In the project, even `--version` makes pytest import a conftest, and cargo obey a toolchain file."""
    program = harness.get(Processes).which(command[0]) or command[0]
    with tempfile.TemporaryDirectory(prefix="dwch-") as empty:
        return harness.derive(root=Path(empty)).get(Processes).run([program, *command[1:]], timeout=_SECONDS)


def _entries(harness: Harness) -> list[CheckCommand]:
    entries = (command.entry for command in ProjectCommands(harness).all())
    return [replace(entry, command=list(split_variables(entry.command)[1])) for entry in entries]


def _in_project(harness: Harness, entry: CheckCommand) -> bool:
    """A reply could have edited such a program, or what it loads."""
    return Path(harness.get(Processes).which(entry.command[0]) or "").is_relative_to(harness.project)
