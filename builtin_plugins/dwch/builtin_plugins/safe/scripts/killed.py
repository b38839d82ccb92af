"""A script whose dwch was killed. Its changes look like the person's later ones, so the person decides about them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from dwch.builtin_plugins.safe.scripts.monitor import ScriptMonitor
from dwch.builtin_plugins.safe.settings import RUNNING_SCRIPTS
from dwch.hookspecs import DwchError, Harness, RefusedError, name_some, one_line

_MARK = "DWCH_SCRIPT"
_LARGEST_RECORD = 2**28
_STOP_SECONDS = 5
_HINT = "`dwch safe recover` shows the changes and puts them back, and `dwch safe recover --keep` keeps them"


@contextmanager
def on_record(harness: Harness, monitor: ScriptMonitor) -> Iterator[Mapping[str, str]]:
    """Only a kill leaves the record behind. Give the script the variables that this yields."""
    if harness.in_worktree:  # a killed executor's work is thrown away
        yield {}
        return
    record = harness.store / RUNNING_SCRIPTS / f"{os.urandom(8).hex()}.json"
    harness.make_folder(record.parent)
    try:
        with _lock(record):
            harness.save(record, msgspec.json.encode(monitor.start))
            try:
                yield {_MARK: record.stem}
            finally:
                record.unlink(missing_ok=True)
    finally:
        _forget(record)


class KilledScript:
    def __init__(self, harness: Harness, record: Path) -> None:
        self._harness = harness
        self._record = record

    def monitor(self) -> ScriptMonitor:
        """It first ends what is left of the script, which could change more files."""
        import psutil

        from dwch._support.process_search import processes_where

        left = processes_where(lambda each: each.environ().get(_MARK) == self._record.stem)
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, timeout=_STOP_SECONDS)
        try:
            content = self._harness.load(self._record, limit=_LARGEST_RECORD) or b""
            return ScriptMonitor(self._harness, msgspec.json.decode(content, type=dict[str, Any]))
        except (msgspec.DecodeError, KeyError, TypeError):
            raise DwchError(f"{self._record} is damaged") from None

    def forget(self) -> None:
        with suppress(DwchError):  # the person has been told, and must be able to go on
            (monitor := self.monitor()).tell_masks(monitor.changed())
        _forget(self._record)


def killed_scripts(harness: Harness) -> Iterator[KilledScript]:
    for record in sorted((harness.store / RUNNING_SCRIPTS).glob("*.json")):
        try:
            with harness.lock(), _lock(record):  # or another command that looks now would pass for the script's dwch
                is_left = record.exists()
        except Timeout:  # its dwch is alive
            continue
        if is_left:
            yield KilledScript(harness, record)


def require_recovery(harness: Harness) -> None:
    """Until then a prompt could hold a private file that was moved, and a commit a forbidden edit."""
    for script in killed_scripts(harness):
        try:
            _, paths = script.monitor().forbidden()
        except DwchError as error:
            message = f"dwch was killed during a script, and cannot tell what that has changed: {error}"
            raise RefusedError(message, hint="mend that, or go on with: dwch safe recover --keep") from None
        if paths:
            names = one_line(name_some(paths, 20))
            message = f"dwch was killed during a script, and these protected files have changed since it began: {names}"
            raise RefusedError(message, hint=_HINT)
        script.forget()


def _lock(record: Path) -> AbstractContextManager[object]:
    return FileLock(record.with_suffix(".lock")).acquire(blocking=False)


def _forget(record: Path) -> None:
    record.unlink(missing_ok=True)
    with suppress(OSError):  # on Windows, another command may have it open
        record.with_suffix(".lock").unlink()
