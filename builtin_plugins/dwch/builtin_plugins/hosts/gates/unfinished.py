"""A watch that outlasts its shells, because a program still runs or a call had no end.

Nothing is put back then: the person has had time for edits of their own, which look just the same. They decide, as
they do after a kill.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dwch.builtin_plugins.hosts.gates import leftovers, settings_files
from dwch.builtin_plugins.hosts.gates.session import shell_is_running
from dwch.builtin_plugins.hosts.gates.watch import Program, Watch
from dwch.builtin_plugins.hosts.vault.accounted import ACCOUNTED, accounted
from dwch.builtin_plugins.hosts.vault.restoring import keep_reports
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import LATE_WATCH, STOPPED, WATCH, Shelf
from dwch.hookspecs import DwchError, FileChange, Harness, Processes, Scripts, UnfinishedShell, name_some, one_line
from dwch.hookspecs.events import Refused


class _Stopped(Struct):
    """Only its name counts."""


class LateWatch(UnfinishedShell):
    def __init__(self, harness: Harness, watch: Watch) -> None:
        self._harness = harness
        self._watch = watch
        names = name_some([f"{one_line(program.name)} (process {program.id})" for program in watch.left])
        self.cause = f"a shell left {names} running" if watch.left else "dwch did not see a shell to its end"
        self.start = watch.start

    def known(self) -> dict[str, str | None]:
        return known(self._harness, self._watch)

    def changed_settings(self) -> list[FileChange]:
        return settings_files.changes(self._harness, self._watch)

    def put_back_settings(self) -> None:
        settings_files.put_back(self._harness, LATE_WATCH)

    def watch_anew(self) -> Callable[[], None]:
        harness, shelf = self._harness, Shelf(self._harness)
        left = leftovers.still_running(harness.project, self._watch)
        new = _watch(harness, left) if left or shell_is_running(shelf) else None

        def finish() -> None:
            with harness.lock():
                if shelf.has(LATE_WATCH):
                    _replace_watch(shelf, new)

        return finish


def find(harness: Harness) -> LateWatch | None:
    """A call that seems to run may have been interrupted. That counts once the person goes on at a terminal."""
    shelf = Shelf(harness)
    with harness.lock():
        if harness.ui.interactive and (watch := shelf.read(WATCH, Watch)) and _has_broken_a_rule(harness, watch):
            hand_over(harness)
        watch = shelf.read(LATE_WATCH, Watch)
        return LateWatch(harness, watch) if watch else None


def hand_over(harness: Harness) -> None:
    """Leave the changes of the present shells to the person. Call it with the lock held."""
    shelf = Shelf(harness)
    if watch := shelf.read(WATCH, Watch):
        shelf.write(STOPPED, _Stopped())
        shelf.write(LATE_WATCH, replace(watch, processes=None, left=leftovers.still_running(harness.project, watch)))
        shelf.remove(WATCH)


def require_decision(harness: Harness) -> None:
    """Once it has refused, each call is refused until the person has decided."""
    try:
        harness.get(Scripts).require_recovery()
    except DwchError:
        Shelf(harness).write(STOPPED, _Stopped())
        raise
    Shelf(harness).remove(STOPPED)


def begin_watch(harness: Harness) -> None:
    """For a shell whose call is on record. Call it with the lock held."""
    shelf = Shelf(harness)
    if shelf.has(LATE_WATCH):
        require_decision(harness)
    if not shelf.has(WATCH):
        _replace_watch(shelf, _watch(harness, []))
    harness.get(Processes).keep_history(settings_files.git_directory(harness))


def put_back_history(harness: Harness) -> None:
    """It comes before all else, as even the lock is in the git folder."""
    watch = (shelf := Shelf(harness)).read(WATCH, Watch) or shelf.read(LATE_WATCH, Watch)
    if watch and (note := harness.get(Processes).put_back_history(Path(watch.git))):
        with harness.lock():
            keep_reports(harness, [note])
            harness.journal.record(Refused("tool", (note,)))


def trace(harness: Harness) -> None:
    """A program that still runs may have copied a withheld file, and then destroyed the original."""
    shelf = Shelf(harness)
    with harness.lock():
        if watch := shelf.read(WATCH, Watch) or shelf.read(LATE_WATCH, Watch):
            harness.get(Scripts).trace(watch.start, known=known(harness, watch))


def known(harness: Harness, watch: Watch) -> dict[str, str | None]:
    return accounted(harness) | settings_files.changed_by_host(harness, watch)


def _watch(harness: Harness, left: list[Program]) -> Watch:
    HomeVault(harness).activate()
    start, git = dict(harness.get(Scripts).watch()), settings_files.git_directory(harness)
    processes = leftovers.process_ids() if shell_is_running(Shelf(harness)) else None
    return Watch(start, str(git), settings_files.saved(harness, git), processes, left)


def _replace_watch(shelf: Shelf, watch: Watch | None) -> None:
    for name in (LATE_WATCH, ACCOUNTED, STOPPED):
        shelf.remove(name)
    if watch:
        shelf.write(LATE_WATCH if watch.processes is None else WATCH, watch)


def _has_broken_a_rule(harness: Harness, watch: Watch) -> bool:
    with suppress(DwchError, OSError):
        _, paths = harness.get(Scripts).forbidden(watch.start, known=known(harness, watch))
        return bool(paths or settings_files.changes(harness, watch))
    return True
