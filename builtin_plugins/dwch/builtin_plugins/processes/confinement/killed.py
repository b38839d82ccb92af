"""A check whose dwch was killed. The next command does what that one could not."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from dwch._support import durable_files
from dwch._support.removal import delete_file
from dwch.builtin_plugins.processes.confinement import history, outside, refs
from dwch.builtin_plugins.processes.confinement.put_back import OTHERWISE, Watch
from dwch.builtin_plugins.processes.confinement.records import Records, are_mirrored
from dwch.hookspecs import DwchError, Harness, name_some, one_line

_MARK = "DWCH_CHECK"
_LARGEST_RECORD = 2**28
_STOP_SECONDS = 5


@contextmanager
def on_record(harness: Harness, watch: Watch) -> Iterator[Mapping[str, str]]:
    """It finishes the watch. Only a kill leaves the record behind. Give the program the variables that this yields."""
    record = outside.new_record(harness)
    if watch.refs:
        history.keep(harness, watch.refs.path)
    with ExitStack() as afterwards:
        with suppress(OSError):  # as inside another confinement
            durable_files.make_folder(record.parent)
            durable_files.restrict(record.parents[1])
            afterwards.enter_context(_locked(record))
            afterwards.callback(delete_file, record)
            durable_files.save(record, watch.dump(), synced=False)
        afterwards.callback(_put_back, harness, watch)
        yield {_MARK: record.name}


def _put_back(harness: Harness, watch: Watch, *, name_moved: bool = True) -> None:
    """Unlike the callbacks of an `ExitStack`, each error here keeps the earlier one as its context."""
    if not watch.refs:
        watch.finish()
        return
    try:
        if history.is_destroyed(harness, watch.refs.path):
            raise DwchError(history.put_back(harness, watch.refs.path), hint=OTHERWISE)
        if not watch.refs.may_change:
            history.put_back_objects(harness, watch.refs.path)
    finally:
        try:
            watch.finish()
        finally:
            if not watch.refs.may_change:
                refs.put_back(harness, watch.refs, name_moved=name_moved)


def recover(harness: Harness, record: Path) -> None:
    """Days may have passed, so a person at a terminal decides. Otherwise the files go back, as after any check."""
    with ExitStack() as afterwards:
        try:
            afterwards.enter_context(_locked(record))
        except OSError:  # its dwch is alive, or this command is confined
            return
        if (content := durable_files.load(record, limit=_LARGEST_RECORD)) is None:
            return
        _stop(record.name)
        watch = Watch.load(harness, content)
        if not (watch and watch.refs and watch.refs.may_change):  # a killed script has its own report
            way_back = "; `dwch checkpoint diff before-checks` shows what has changed since" * harness.in_repository
            harness.ui.note(f"dwch was killed during a check{way_back}")
        changed = list(map(str, watch.changed())) if watch else []
        is_replaced = False
        if watch and watch.refs and history.is_destroyed(harness, git := watch.refs.path):
            changed, is_replaced = [*changed, str(git)], (git / "HEAD").exists()
        elif watch and watch.refs:
            changed += refs.deleted(harness, watch.refs)
        if changed and harness.ui.interactive:
            detail = f"That program changed these, or you did afterwards: {one_line(name_some(changed, 20))}"
            watch = watch if harness.ui.confirm("Put them back?", detail=detail) else None
        elif is_replaced:
            watch = None  # the person may have made that repository, and the next `history.keep` names the old one
        afterwards.callback(delete_file, record)
        if watch:
            afterwards.callback(_put_back, harness, watch, name_moved=False)
        if are_mirrored(harness):
            Records(harness).finish()


def _stop(mark: str) -> None:
    import psutil

    from dwch._support.process_search import processes_where

    left = processes_where(lambda each: each.environ().get(_MARK) == mark and each != psutil.Process())
    for process in left:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(left, timeout=_STOP_SECONDS)


@contextmanager
def _locked(record: Path) -> Iterator[None]:
    lock: AbstractContextManager[object] = FileLock(path := record.with_suffix(".lock")).acquire(blocking=False)
    try:
        with lock:
            yield
    finally:
        with suppress(OSError):  # on Windows, another command may have it open
            path.unlink()
