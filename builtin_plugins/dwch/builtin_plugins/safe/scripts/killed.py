"""A script that dwch did not see to its end. Its changes look like the person's later ones, so the person decides."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from dwch.builtin_plugins.safe.scripts.arrivals import Arrivals
from dwch.builtin_plugins.safe.scripts.commits import forbidden_commits, with_tips
from dwch.builtin_plugins.safe.scripts.monitor import ScriptMonitor
from dwch.builtin_plugins.safe.settings import RUNNING_SCRIPTS
from dwch.hookspecs import DwchError, FileChange, Harness, RefusedError, UnfinishedShell, Vault, name_some, one_line

_MARK = "DWCH_SCRIPT"
_ENDED = "ended"  # in a start: the files have been dealt with, and only the commits are left
_LARGEST_RECORD = 2**28
_STOP_SECONDS = 5
_HINT = "`dwch safe recover` shows the changes and puts them back, and `dwch safe recover --keep` keeps them"
COMMITS_HINT = "go back with `git reset` or `git switch`, or keep everything as it is: dwch safe recover --keep"


@contextmanager
def on_record(harness: Harness, monitor: ScriptMonitor) -> Iterator[Mapping[str, str]]:
    """Only a kill or a forbidden commit leaves the record behind. Give the script the variables that this yields."""
    if harness.in_worktree:  # a killed executor's work is thrown away
        yield {}
        return
    record = harness.store / RUNNING_SCRIPTS / f"{os.urandom(8).hex()}.json"
    harness.make_folder(record.parent)
    start, commits = with_tips(harness, monitor.start), ""
    try:
        with _lock(record):
            harness.save(record, msgspec.json.encode(start))
            try:
                yield {_MARK: record.stem}
            finally:
                with suppress(DwchError):  # the script may have broken the repository, which its caller reports
                    commits = forbidden_commits(harness.refreshed(), start)
                if commits:
                    harness.save(record, msgspec.json.encode(start | {_ENDED: True}))
                    harness.ui.warn(f"{commits}; {COMMITS_HINT}")
                else:
                    record.unlink(missing_ok=True)
    finally:
        if not commits:
            _forget(record)


class KilledScript(UnfinishedShell):
    cause = "dwch was killed during a script"

    def __init__(self, harness: Harness, record: Path) -> None:
        self._harness = harness
        self._record = record

    @cached_property
    def start(self) -> Mapping[str, Any]:  # type: ignore[override]
        """It first ends what is left of the script, which could change more files."""
        import psutil

        from dwch._support.process_search import processes_where

        left = processes_where(lambda each: each.environ().get(_MARK) == self._record.stem)
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, timeout=_STOP_SECONDS)
        with suppress(msgspec.DecodeError):
            content = self._harness.load(self._record, limit=_LARGEST_RECORD) or b""
            return msgspec.json.decode(content, type=dict[str, Any])
        raise DwchError(f"{self._record} is damaged")

    def known(self) -> Mapping[str, str | None]:
        return {}

    def changed_settings(self) -> list[FileChange]:
        return []

    def put_back_settings(self) -> None:
        pass

    def watch_anew(self) -> Callable[[], None]:
        return partial(_forget, self._record)


class Undecided:
    """What a script may have done."""

    def __init__(self, harness: Harness, script: UnfinishedShell) -> None:
        self._harness = harness
        self.script = script

    def monitor(self) -> ScriptMonitor:
        try:
            known = {**self.script.known(), **self._arrivals().protected}
            return ScriptMonitor(self._harness.refreshed(), self.script.start, known)
        except (KeyError, TypeError):
            raise DwchError("its record is damaged") from None

    def files(self) -> list[FileChange]:
        if self.script.start.get(_ENDED):
            return []
        files = self.monitor().forbidden_changes()
        if settings := self.script.changed_settings():
            arrived = self._arrivals().protected
            files = [*(file for file in settings if file.path not in arrived), *files]
        return list({file.path: file for file in files}.values())

    def commits(self) -> str:
        arrivals = self._arrivals()
        return forbidden_commits(self._harness, self.script.start, arrivals.paths) or arrivals.objection()

    def tell_masks(self) -> None:
        with suppress(DwchError):  # the person has been told, and must be able to go on
            if not self.script.start.get(_ENDED):
                (monitor := self.monitor()).tell_masks(monitor.changed())

    def _arrivals(self) -> Arrivals:
        return Arrivals(self._harness.refreshed(), self.script.start)


def killed_scripts(harness: Harness) -> Iterator[KilledScript]:
    for record in sorted((harness.store / RUNNING_SCRIPTS).glob("*.json")):
        try:
            with harness.lock(), _lock(record):  # or another command that looks now would pass for the script's dwch
                is_left = record.exists()
        except Timeout:  # its dwch is alive
            continue
        if is_left:
            yield KilledScript(harness, record)


def undecided(harness: Harness) -> Iterator[Undecided]:
    yield from (Undecided(harness, script) for script in killed_scripts(harness))
    if (vault := harness.find(Vault)) and (shell := vault.unfinished_shell()):
        yield Undecided(harness, shell)


def require_recovery(harness: Harness) -> None:
    """Until then a prompt could hold a private file that was moved, and a commit a forbidden edit."""
    with harness.lock():  # so that no shell begins between the look and its result
        for work in undecided(harness):
            forget = work.script.watch_anew()  # first, so that no change falls between the two
            try:
                files, commits = work.files(), work.commits()
            except (DwchError, OSError) as error:
                message = f"{work.script.cause}, and dwch cannot tell what has changed: {error}"
                raise RefusedError(message, hint="mend that, or go on with: dwch safe recover --keep") from None
            if files:
                names = one_line(name_some([file.path for file in files], 20))
                message = f"{work.script.cause}, and these protected files have changed since it began: {names}"
                raise RefusedError(message, hint=_HINT)
            if commits:
                raise RefusedError(commits, hint=COMMITS_HINT)
            work.tell_masks()
            forget()


def _lock(record: Path) -> AbstractContextManager[object]:
    return FileLock(record.with_suffix(".lock")).acquire(blocking=False)


def _forget(record: Path) -> None:
    record.unlink(missing_ok=True)
    with suppress(OSError):  # on Windows, another command may have it open
        record.with_suffix(".lock").unlink()
