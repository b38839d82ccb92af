"""Finding the programs that a shell has left running, whether the host knows of them or not."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from dwch.builtin_plugins.hosts.gates.watch import Program, Watch


def process_ids() -> list[int]:
    return list(psutil.pids())


def still_running(project: Path, watch: Watch) -> list[Program]:
    """Those that began while a shell ran, in the project's folder. Their parents may be long gone."""
    new = set() if watch.processes is None else set(process_ids()).difference(watch.processes)
    new -= {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    found = []
    for number in sorted(new.union(program.id for program in watch.left)):
        with suppress(psutil.Error, OSError):  # it has ended, or is another user's
            process = psutil.Process(number)
            if any(Path(folder).is_relative_to(project) for folder in _folders(process)):
                found.append(Program(number, process.name()))
    return found


def _folders(process: psutil.Process) -> Iterator[str]:
    """A daemon leaves the folder in which it began, and so does `cd`. The shell's variables still name it."""
    yield process.cwd()
    variables = process.environ()
    yield from (
        os.path.realpath(variables[name]) for name in ("PWD", "OLDPWD") if os.path.isabs(variables.get(name, ""))
    )
