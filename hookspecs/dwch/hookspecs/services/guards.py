"""Guarding a model that has tools of its own, inside another agent."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from dwch.hookspecs.records import Record

if TYPE_CHECKING:
    from dwch.hookspecs.changes import FileChange
    from dwch.hookspecs.host_setup import HostFile, HostLaunch
    from dwch.hookspecs.hosts import HostTool
    from dwch.hookspecs.prompts import Outcome
    from dwch.hookspecs.runs import Ran


@dataclass(frozen=True, eq=False, repr=False)
class Host(Record):
    """Another agent, which `dwch connect NAME` makes call `dwch hook NAME`."""

    hook = "dwch_hosts"

    title: str
    tools: Mapping[str, HostTool]
    files: Callable[[HostLaunch], Sequence[HostFile]]
    _: KW_ONLY
    read_event: Callable[[dict[str, Any]], Mapping[str, Any]] = dict
    """Turns an event into the format of Claude Code's hooks."""
    write_answer: Callable[[dict[str, Any]], Mapping[str, Any]] = dict
    """Turns an answer from that format into the host's."""
    own_folders: Sequence[Path] = ()
    """Outside the project, where the host has its model keep plans and notes. The host alone judges a write there."""
    sends_changes: bool = False
    """With no hook, it sends the changed lines of a file that its model has used, and such files after a summary."""
    last_session: Callable[[float], str] | None = None
    """From the host's own logs, the id of its latest session in the project that began after a `time.time()`."""


@dataclass(frozen=True, eq=False, repr=False)
class GuardFile(Record):
    """A file that a guard obeys, and that its plugin reads and writes through the `Vault`."""

    hook = "dwch_guard_files"

    path: Path
    _: KW_ONLY
    only_person: bool = True
    """Whether it changes only by the person's decision. That is not so for a record that dwch keeps by itself."""


class UnfinishedShell(Protocol):
    """A host's shell whose changes dwch cannot tell from the person's, as it had no end or left a program running."""

    cause: str
    start: Mapping[str, Any]
    """From `Scripts.watch`."""

    def known(self) -> Mapping[str, str | None]:
        """As for `Scripts`."""

    def changed_settings(self) -> list[FileChange]:
        """Of dwch, git and the host. A checkpoint does not hold them all."""

    def put_back_settings(self) -> None: ...

    def watch_anew(self) -> Callable[[], None]:
        """Take a new start for what still runs. The result makes it count, and forgets the changes until then."""


class Vault(Protocol):
    """Reads and writes files that a host's model could alter, as it can write in the git directory.

    Once a host has worked in the project, the user's own folder holds a copy of each, and the copy decides.
    So it does while a check runs that the system cannot keep out of the git directory.
    """

    @property
    def active(self) -> bool:
        """Whether it keeps copies for this project."""

    @property
    def folder(self) -> Path | None:
        """While it is active, a place for what a guard remembers of this project. A host's shell cannot write there."""

    @property
    def journal(self) -> Path | None:
        """The folder of the journal's copy, if there is one. The kernel writes to both, and reads only the copy."""

    def load(self, path: Path, *, limit: int = ...) -> bytes | None:
        """As `Harness.load`. A file that has been altered is put back, and that is reported and recorded."""

    def save(self, path: Path, content: bytes | None) -> None:
        """As `Harness.save`, where None removes the file. It calls `require_person` if the `GuardFile` says so."""

    def append(self, path: Path, content: bytes) -> None:
        """Add to the end of a record that dwch keeps by itself."""

    def hold(self) -> Callable[[], bool]:
        """Be active until the result is called, which says whether no other hold is left. Both need the lock."""

    def repair(self) -> None:
        """Put back each altered file. Call it with the lock held."""

    def inspect(self) -> None:
        """Before evidence is shown, put back each altered file."""

    def unfinished_shell(self) -> UnfinishedShell | None: ...

    def connecting_text(self) -> str:
        """What `connect` puts in the project's files. It is no secret, although git ignores those files."""

    def account_for(self, files: Sequence[FileChange]) -> None:
        """Say that these changes are not the work of a host's shell, or of a program that one has left running."""

    def require_person(self) -> None:
        """It raises `RefusedError` if it may be a host's shell that has started this command."""


class Scripts(Protocol):
    """Holds a script that somebody else runs to the rules of a RUN block.

    `known` has the digests of files whose present content is not the script's work, with None for a deleted one.
    """

    def question(self, script: str) -> str:
        """What the open contract wants the person to be asked, if anything. It raises `RefusedError` if it says no."""

    def watch(self) -> Mapping[str, Any]:
        """Take a checkpoint. The result is plain JSON data, so another process can finish the work."""

    def finish(
        self,
        start: Mapping[str, Any],
        script: str,
        ran: Ran | None,
        *,
        known: Mapping[str, str | None],
        goes_on: bool = False,
    ) -> Outcome:
        """Put back what the path policies refuse, adopt the rest, and record the run if there was one.

        The outcome has code 1 if anything was refused. While a program `goes_on`, call it again for the same start.
        Its `error` names the commits that break a policy or change a guard. They stay, so the person must decide.
        """

    def forbidden(self, start: Mapping[str, Any], *, known: Mapping[str, str | None]) -> tuple[str, list[str]]:
        """The checkpoint, and the paths that `finish` would put back. It changes nothing."""

    def trace(self, start: Mapping[str, Any], *, known: Mapping[str, str | None]) -> None:
        """Tell the masks what a program that still runs has done so far. It changes no file."""

    def arrived(self, start: Mapping[str, Any]) -> list[str]:
        """The protected files that git has since taken from other people's commits. `finish` puts none back."""

    def require_recovery(self) -> None:
        """Raise `RefusedError` if the person must still decide about the work of a killed or unfinished script."""


class Contracts(Protocol):
    """The safe contract."""

    @property
    def is_open(self) -> bool: ...

    def verify(self) -> Outcome:
        """Run the open contract's commands as `dwch safe verify` does, unless all have passed on the present files.

        The outcome is empty if all have passed afterwards. It has a text with code 0 if the commands changed files.
        """

    def after_checks(self, checkpoint: str, files: Sequence[FileChange], *, since: str) -> Mapping[str, str]:
        """Under a contract, put back the protected ones among the files that checks have changed since a checkpoint.

        It gives the reason for each. If there is one, no run of a command `since` that time counts as a pass.
        """
