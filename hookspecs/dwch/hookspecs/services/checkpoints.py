"""Snapshots of the working tree, and the one way back to them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from dwch.hookspecs.records import Record

if TYPE_CHECKING:
    from dwch.hookspecs.changes import Change, FileState
    from dwch.hookspecs.prompts import Outcome


class Snapshots(Protocol):
    """Byte-exact storage. It never writes to the project: restoring is a change like any other.

    Calls never overlap, even across processes. Equal snapshots may share an id, which is one line of text.
    `dwch.testing.backends.BackendConformance` tests all that is promised here.
    """

    def save(self, root: Path, paths: Sequence[str]) -> str:
        """Store those of the files and symlinks that exist, and return the snapshot's id. No symlink is followed.

        The snapshot is on the disk when this returns, as `Harness.save` would leave it.
        """

    def restore(self, snapshot: str, paths: Sequence[str]) -> Mapping[str, FileState]:
        """The content and `st_mode` of those of the paths that the snapshot holds.

        Damage raises `DwchError`: a file that cannot be read must not pass for one that was absent.
        """

    def diff(self, old: str, new: str) -> Sequence[str]:
        """The paths that differ between two snapshots, in content, kind or permissions."""

    def drop(self, snapshots: Collection[str]) -> None:
        """Forget snapshots and free their space. One that is not there is no error."""


@dataclass(frozen=True, eq=False, repr=False)
class CheckpointBackend(Record):
    """Opens snapshot storage in a folder that is its own."""

    hook = "dwch_checkpoint_backends"

    open: Callable[[Path], Snapshots]


class Checkpoints(Protocol):
    """Checkpoints are named by id or by label."""

    def create(self, label: str, *, note: str = "", automatic: bool = False, routine: bool = False) -> str:
        """Save the working root and return the checkpoint's id.

        An automatic one comes before a program runs, and so holds the ignored `.env` files too. It also holds
        untracked data of any size, unless the program is `routine`, as the checks are.
        """

    def unsaved(self, *, routine: bool = False) -> Mapping[str, Sequence[str]]:
        """The project's data that an automatic checkpoint would lack now. Folders end in a slash.

        Each key is a place to name to the person, and has the files and folders in it that are concerned.
        """

    def create_and_report(self, label: str, note: str = "") -> Outcome:
        """All that `dwch checkpoint create` does, for a command that offers it under another name."""

    def prepare(self) -> None:
        """Store the working tree now, so that the next checkpoint has little to do."""

    def before_program(self, label: str) -> None:
        """Create an automatic checkpoint, unless the person has switched `safe.auto_checkpoint` off."""

    def before(self, change: Change, *, whole: bool = True) -> str:
        """The checkpoint that the kernel takes before a change. Without `whole` it holds only the change's paths."""

    def read(self, checkpoint: str, paths: Sequence[str]) -> Mapping[str, FileState]:
        """Those of the paths that existed then."""

    def ignored_data(self, checkpoint: str) -> Sequence[str]:
        """The ignored files that it has copied for the sake of a script or the checks."""

    def since(self, checkpoint: str, *, only_ignored: bool = False, goes_on: bool = False) -> Change:
        """What has changed in the working root since then, even behind new lines of a `.gitignore`.

        If git has shown that no other file changed, `only_ignored` spares a look at each of them.
        Say if the program `goes_on`. Otherwise the links that save large files from it are freed.
        """

    def destroyed(self, checkpoint: str) -> Sequence[str]:
        """The data that it could not copy, and that has been deleted or has shrunk since. Folders end in a slash.

        A text also counts if it was rewritten. Logs and caches do not, nor does a SQLite file that kept half its size.
        """

    def restore(self, checkpoint: str, paths: Sequence[str] | None = None, *, ask: bool = True) -> Change:
        """Put the files, or only those paths, back as they were, and return what that changed.

        What a path policy refuses is left out, with a warning. The task position stays unless `paths` names it.
        """

    def restore_and_report(self, checkpoint: str, places: Sequence[str] = ()) -> Outcome:
        """All that `dwch checkpoint restore` does. The outcome has code 1 if any file was left out."""
