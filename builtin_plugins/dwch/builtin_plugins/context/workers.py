"""Spreading cold work over every core."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

from dwch.hookspecs import Credentials, Harness

if TYPE_CHECKING:
    from concurrent.futures import Future

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_A_PROCESS = 150  # files; starting one takes about as long as reading that many
_BATCH = 32
_QUEUED = 4  # batches for each worker, so that none runs dry while this process does one
_STARTING = Lock()


def spread(
    harness: Harness, label: str, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> list[tuple[Job, Result]]:
    """Each job with its result, in no order. `work` and the jobs must be picklable."""
    if len(jobs) < _WORTH_A_PROCESS:
        return _do(work, jobs)
    batches = {start: jobs[start : start + _BATCH] for start in range(0, len(jobs), _BATCH)}
    results: list[tuple[Job, Result]] = []
    credentials = harness.find(Credentials)
    keys = credentials.variables() if credentials else ()
    with harness.ui.progress(label, len(jobs)) as advance:
        for start, done in _with_workers(work, dict(batches), keys):
            del batches[start]
            results += done
            advance(len(done))
        for batch in batches.values():
            results += _do(work, batch)
            advance(len(batch))
    return results


def _do(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[tuple[Job, Result]]:
    return [(job, work(job)) for job in jobs]


def _with_workers(
    work: Callable[[Job], Result], batches: dict[int, Sequence[Job]], keys: Collection[str]
) -> Iterator[tuple[int, list[tuple[Job, Result]]]]:
    """This process works too. It stops early where others cannot be had, and leaves the rest to the caller."""
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(batches) * _BATCH // _WORTH_A_PROCESS, 61) - 1  # Windows can wait for no more than 61
    if workers < 1:
        return
    waiting = deque(batches)
    running: dict[Future[list[tuple[Job, Result]]], int] = {}

    def start_pool() -> ProcessPoolExecutor:
        # Forking is unsafe once threads run. Ctrl-C is the parent's to handle.
        with _STARTING, _isolated(keys):  # making the pool starts a process too, the resource tracker
            return ProcessPoolExecutor(workers, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))

    with suppress(BrokenExecutor, NotImplementedError, OSError), start_pool() as pool:
        while waiting:
            own = waiting.pop()  # from the far end, so that neighbouring files, with their like words, stay together
            with _STARTING, _isolated(keys):  # any submission may start a process
                while waiting and len(running) < _QUEUED * workers:
                    start = waiting.popleft()
                    running[pool.submit(_do, work, batches[start])] = start
            yield own, _do(work, batches[own])
            for future in [future for future in running if future.done()]:
                yield running.pop(future), future.result()
        for future in as_completed(running):
            yield running[future], future.result()


@contextmanager
def _isolated(keys: Collection[str]) -> Iterator[None]:
    """A new Python would import the project's own `pickle.py`, say, rerun the main script, and inherit the keys."""
    before = {name: os.environ.pop(name) for name in (*keys, "PYTHONSAFEPATH") if name in os.environ}
    main = sys.modules["__main__"]
    os.environ["PYTHONSAFEPATH"] = "1"  # multiprocessing takes no flags and no environment
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        del os.environ["PYTHONSAFEPATH"]
        os.environ.update(before)
