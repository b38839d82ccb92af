"""Running tests beside the whole suite, on a core that the suite leaves idle."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

from dwch.builtin_plugins.checks.failure_lines import varied
from dwch.builtin_plugins.checks.suites.running import Finished, selecting
from dwch.hookspecs import Harness, Selection

_LOOK_SECONDS = 2.0  # a suite that ends sooner gets no company
_POLL_SECONDS = 0.1
_IDLE_CORES = 0.7
_FULL_MEMORY = 80  # per cent
_MOST_CONFIRMED = 20


class Beside:
    """It begins its work once a core is idle. `work` must end when the event that it gets is set."""

    def __init__(self, work: Callable[[threading.Event], Finished | None]) -> None:
        self.has_begun = False
        self._too_late, self._cancellation = threading.Event(), threading.Event()
        pool = ThreadPoolExecutor(1)
        self._future = pool.submit(self._when_idle, work)
        pool.shutdown(wait=False)

    def result(self, harness: Harness) -> Finished | None:
        """It waits only for work that has begun."""
        self._too_late.set()
        with harness.ui.progress("waiting for the run in a copy") as advance:
            while not wait([self._future], _POLL_SECONDS).done:
                advance(0)  # the person may have asked to stop
        return self._future.result()

    def stop(self) -> None:
        self._too_late.set()
        self._cancellation.set()
        wait([self._future])

    def _when_idle(self, work: Callable[[threading.Event], Finished | None]) -> Finished | None:
        if not _finds_room(self._too_late):
            return None
        self.has_begun = True
        return work(self._cancellation)


def _finds_room(too_late: threading.Event) -> bool:
    import psutil

    while True:
        idle, since = psutil.cpu_times().idle, time.monotonic()
        if too_late.wait(_LOOK_SECONDS):
            return False
        cores = (psutil.cpu_times().idle - idle) / (time.monotonic() - since)
        if cores >= _IDLE_CORES and psutil.virtual_memory().percent < _FULL_MEMORY:
            return True


def confirmed(
    harness: Harness, run: Finished, tests: list[str], again: Callable[[Selection], Finished | None]
) -> Finished | None:
    """The run, unless its failed `tests` may come from the other run, as when both want one port or one database."""
    if not (selection := selecting(harness, varied([test for test in tests if test[0] != "("])[:_MOST_CONFIRMED])):
        return run if run.ok or (run.tests.failed and not run.tests.incomplete) else None
    if not (alone := again(selection)) or not alone.tests.failed.keys() >= {*selection.tests, *selection.files}:
        return None
    failed = {test: alone.tests.failed.get(test, why) for test, why in run.tests.failed.items()}
    return replace(run, tests=replace(run.tests, failed=failed, causes={**run.tests.causes, **alone.tests.causes}))
