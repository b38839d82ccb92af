"""Finding the programs that a shell has left running, whether the host knows of them or not."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from dwch.builtin_plugins.hosts.gates.watch import Program, Watch


def process_ids() -> list[tuple[int, float]]:
    """Windows soon gives a free id to another process, so there each has the time of its start."""
    if sys.platform != "win32":
        return [(number, 0.0) for number in psutil.pids()]
    return [(each.pid, each.info["create_time"]) for each in psutil.process_iter(["create_time"], ad_value=0.0)]


def still_running(project: Path, watch: Watch) -> list[Program]:
    """Those that began while a shell ran, in the project's folder. Their parents may be long gone."""
    begun = set() if watch.processes is None else set(process_ids()).difference(watch.processes)
    new = {number for number, _ in begun}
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
    yield os.path.realpath(process.cwd())
    variables = process.environ()
    yield from (
        os.path.realpath(variables[name]) for name in ("PWD", "OLDPWD") if os.path.isabs(variables.get(name, ""))
    )
