"""Marks that keep a folder of copies in use while programs run. Change them with the project's lock held."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from dwch._support.durable_files import make_folder, save
from dwch._support.mirrors import mirror
from dwch._support.removal import delete_file, delete_folder

_TEMPORARY = "only-while-held"
"""If this file exists, the copies count only while they are held. It names their project."""


class Holds:
    """Each is a locked file. One that a kill has left behind still counts, until the next program has ended."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._marks = folder / "holds"
        self._temporary = folder / _TEMPORARY

    @property
    def are_over(self) -> bool:
        return self._temporary.exists() and not self._all()

    @property
    def are_running(self) -> bool:
        return any(map(_is_locked, self._all()))

    def make_lasting(self) -> None:
        delete_file(self._temporary)

    def catch_up(self, source: Path, copy: Path, stale: Iterable[Path]) -> None:
        """Copies fall behind between two holds. `copy` is that of the folder `source`, and `stale` are single files."""
        if copy.is_dir():
            mirror(source, copy)
        for file in stale:
            delete_file(file)

    def take(self, project: Path, catch_up: Callable[[], None], *, is_active: bool) -> Callable[[], bool]:
        """It returns the function that lets go, which says whether this was the last hold.

        The copies count only from the last step, so a kill before it leaves no stale or lasting ones in use.
        """
        from filelock import FileLock

        if not is_active:
            save(self._temporary, os.fsencode(project), synced=False)
            catch_up()
        make_folder(self._marks)
        (lock := FileLock(self._marks / os.urandom(8).hex())).acquire()
        self._delete_orphans()

        def release() -> bool:
            lock.release()
            for mark in self._all():
                if not _is_locked(mark):
                    delete_file(mark)
            return not self._all()

        return release

    def _delete_orphans(self) -> None:
        """Nothing else would ever remove the copies of a project that is gone."""
        for mark in self._folder.parents[1].glob(f"*/{self._folder.name}/{_TEMPORARY}"):
            with suppress(OSError):
                if not os.path.exists(mark.read_bytes()) and not Holds(mark.parent).are_running:
                    delete_folder(mark.parent)

    def _all(self) -> list[Path]:
        return list(self._marks.glob("*"))


def _is_locked(mark: Path) -> bool:
    from filelock import FileLock, Timeout

    with suppress(Timeout), FileLock(mark).acquire(blocking=False):
        return False
    return True
