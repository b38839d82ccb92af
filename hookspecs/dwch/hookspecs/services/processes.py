"""Running the project's own programs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from dwch.hookspecs.records import Record

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from dwch.hookspecs.harness import Harness
    from dwch.hookspecs.runs import Ran


@dataclass(frozen=True, eq=False, repr=False)
class ToolCache(Record):
    """Folders outside the project in which confined programs may write. Each may start with `~` or `$VARIABLE`."""

    hook = "dwch_tool_caches"

    folders: tuple[str, ...]
    _: KW_ONLY
    programs: tuple[str, ...] = ()
    """Before one of these starts, dwch makes the folders that are missing."""
    read_only: tuple[str, ...] = ()
    """Names inside the folders that hold the tool's programs or settings."""


class Processes(Protocol):
    """Programs run in the working root, with the project's virtual environment and without dwch's keys."""

    @property
    def shell(self) -> str:
        """The OS and the shell that runs scripts, in words for a prompt."""

    @property
    def venv(self) -> Path | None:
        """The project's virtual environment."""

    def run(
        self,
        command: Sequence[str] | str,
        *,
        label: str = "",
        timeout: float | None = None,
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
        terminal: bool = False,
        cwd: Path | str = "",
        stdout: Path | None = None,
        follow: Callable[[bytes], None] | None = None,
        overtime: Callable[[], bool] | None = None,
        read_only: bool = False,
    ) -> Ran:
        """Run an argument list, or a string as a shell script. It raises `DwchError` if that cannot start.

        A script stops at its first failing command. `cwd` is relative to the root. With `stdout`, that stream goes
        to a file, whole and unchanged, and the output holds only stderr.
        The time limit (by default a setting), the harness's deadline, cancellation and Ctrl-C end the process tree.
        At the time limit `overtime` is called while the program runs on, and True grants as much time again.
        `follow` gets the new output about ten times a second, even if there is none. Up to 16 MB are then kept.
        With `terminal` the program can ask the person, as a signer does for a passphrase. What it leaves running
        in the background is then not ended. With `read_only`, a confined program cannot write in the project either.
        """

    def confined(self) -> Harness:
        """A harness whose programs can write only in the project, temporary folders and caches. Checks get one.

        Its `run` raises `DwchError` for a program that failed over a denied write: only the person can allow that.
        """

    def run_script(self, script: str, env: Mapping[str, str]) -> Ran:
        """Run a model's script. It is confined like a check, but can also write in `.git` and the environment.

        After a denied write, the person may let it run again with no limits. Otherwise the script has failed.
        """

    def keep_history(self, git: Path) -> None:
        """Call it with a git folder before a program that dwch does not run itself, such as a host's shell."""

    def put_back_history(self, git: Path) -> str:
        """If that program has destroyed the folder, it comes back with its checkpoints, and the text says so."""

    def git_commit(self, command: Sequence[str], index: Path, hooks: Path) -> Ran:
        """Run a `git commit` on an index that has a folder of its own. The pre-commit one of `hooks` is confined.

        If that hook passes, any script `AFTER_HOOK` in the index's folder runs next, where git has a shell for it.
        """

    def sparing(self, unsaved: Mapping[str, Sequence[str]]) -> AbstractContextManager[object]:
        """Put it around a run of checks. Confined programs then cannot change what `Checkpoints.unsaved` has named.

        Where the system cannot do that, it asks as `may_change` does, and raises `DwchError` if the answer is no.
        """

    def may_change(self, unsaved: Mapping[str, Sequence[str]]) -> bool:
        """Whether the person lets the model's code change such data. They are asked once about each place."""

    def not_allowed(self, unsaved: Mapping[str, Sequence[str]]) -> list[str]:
        """The places that `may_change` would ask about, for a caller that has its own way to ask."""

    def allow(self, places: Sequence[str]) -> None:
        """Remember that the person has agreed."""

    def environment(self, cwd: str = "", venv: Path | None = None) -> dict[str, str]:
        """The variables that a program gets in a folder. `venv` replaces the environment that is nearest to it."""

    def which(self, program: str, cwd: str = "") -> str | None:
        """Where `run` would find a program. `python` stands for `python3` where there is only that."""


class Credentials(Protocol):
    def variables(self) -> frozenset[str]:
        """The environment variables that hold keys, which no child process and no prompt may get."""
