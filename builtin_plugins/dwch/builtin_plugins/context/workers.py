"""Spreading cold work over every core."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

from dwch.hookspecs import Terminal

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_A_PROCESS = 150  # files; starting one takes about as long as reading that many
_BATCH = 32


def spread(ui: Terminal, label: str, work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """The result of each job, in order. `work` and the jobs must be picklable."""
    if len(jobs) < _WORTH_A_PROCESS:
        yield from map(work, jobs)
        return
    done = 0
    with ui.progress(label, len(jobs)) as advance:
        for result in _in_processes(work, jobs):
            done += 1
            advance(1)
            yield result
        for job in jobs[done:]:
            advance(1)
            yield work(job)


def _in_processes(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """It stops early where processes cannot be had, and leaves the rest to the caller."""
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, len(jobs) // _WORTH_A_PROCESS, 61)  # Windows can wait for no more than 61
    if count < 2:
        return
    with suppress(BrokenExecutor, NotImplementedError, OSError), ExitStack() as stack:
        with _without_the_current_folder():
            # Forking is unsafe once threads run. Ctrl-C is the parent's to handle.
            pool = ProcessPoolExecutor(count, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(work, jobs, chunksize=_BATCH)  # this starts all the processes
        yield from results


@contextmanager
def _without_the_current_folder() -> Iterator[None]:
    """A new Python would import the project's own `pickle.py`, say, and multiprocessing takes no flags."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop("PYTHONSAFEPATH", None)
        else:
            os.environ["PYTHONSAFEPATH"] = before
