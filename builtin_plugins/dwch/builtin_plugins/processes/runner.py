"""Starting a program, waiting for it within its time, and collecting what it printed."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from dwch._support.listings import program_ended
from dwch._support.programs import programs_in
from dwch._support.stdio import ignore_progress
from dwch.builtin_plugins.processes import shells
from dwch.builtin_plugins.processes.capture import Capture
from dwch.builtin_plugins.processes.confinement import git_hooks
from dwch.builtin_plugins.processes.environment import build_environment, find_venv
from dwch.builtin_plugins.processes.plugin import CONFINE, TIMEOUT
from dwch.builtin_plugins.processes.tree import Tree, new_tree
from dwch.builtin_plugins.processes.windows import batch_files
from dwch.hookspecs import DwchError, Harness, Processes, Ran, Service
from dwch.hookspecs.harness import Advance

TIMED_OUT = 124
SCRIPT = "the model's script"
_POLL_SECONDS = 0.1
_DRAIN_SECONDS = 1.0
_PYTHONS = ("python", "python3")
# On Windows a virtual environment has no `python3`, and the one on PATH may only open the Store.
_PYTHON_ALIASES = _PYTHONS if sys.platform == "win32" else ("python",)


class Runner(Processes):
    """The environment is worked out for each program, since the one before may have created it."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @property
    def shell(self) -> str:
        return shells.describe(self._harness.env)

    @property
    def venv(self) -> Path | None:
        return find_venv(self._harness)

    def confined(self) -> Harness:
        if not self._harness.setting(CONFINE):
            return self._harness
        service = Service(Processes, "dwch.builtin_plugins.processes.confinement.runner:ConfinedRunner", order=0)
        return self._harness.derive(add=[service])

    def run_script(self, script: str, env: Mapping[str, str]) -> Ran:
        if not self._harness.setting(CONFINE):
            return self.run(script, label=SCRIPT, env=env)
        from dwch.builtin_plugins.processes.confinement.scripts import ScriptRunner

        return ScriptRunner(self._harness, script).run_or_ask(env)

    def keep_history(self, git: Path) -> None:
        from dwch.builtin_plugins.processes.confinement import history

        history.keep(self._harness, git, with_checkpoints=True)

    def put_back_history(self, git: Path) -> str:
        from dwch.builtin_plugins.processes.confinement import history

        return history.put_back(self._harness, git) if history.is_destroyed(self._harness, git) else ""

    def git_commit(self, command: Sequence[str], index: Path, hooks: Path) -> Ran:
        def commit(*options: str) -> Ran:
            line, variables = [command[0], *options, *command[1:]], {"GIT_INDEX_FILE": str(index)}
            return self.run(line, label="git commit", env=variables, terminal=True)

        if not git_hooks.is_hook(hooks / git_hooks.HOOK):
            return commit()
        if not self._harness.setting(CONFINE):
            return commit(*git_hooks.stand_ins(hooks, index.parent, [], self.environment()))
        from dwch.builtin_plugins.processes.confinement.runner import ConfinedRunner

        return ConfinedRunner(self._harness).with_confined_hook(commit, hooks, index.parent)

    def sparing(self, unsaved: Mapping[str, Sequence[str]]) -> AbstractContextManager[object]:
        return self.confined().get(Processes).sparing(unsaved) if self._harness.setting(CONFINE) else nullcontext()

    def may_change(self, unsaved: Mapping[str, Sequence[str]]) -> bool:
        from dwch.builtin_plugins.processes.confinement import data

        places = self.not_allowed(unsaved)
        return not places or data.ask(self._harness, places, "dwch cannot close it to the program that is to run.")

    def not_allowed(self, unsaved: Mapping[str, Sequence[str]]) -> list[str]:
        from dwch.builtin_plugins.processes.confinement import data
        from dwch.builtin_plugins.processes.confinement.places import Places

        return list(data.not_allowed(self._harness, unsaved, Places(self._harness).widened))

    def allow(self, places: Sequence[str]) -> None:
        from dwch.builtin_plugins.processes.confinement import data

        data.allow(self._harness, places)

    def environment(self, cwd: str = "", venv: Path | None = None) -> dict[str, str]:
        return build_environment(self._harness, cwd, venv)

    def which(self, program: str, cwd: str = "") -> str | None:
        return self._locate(program, build_environment(self._harness, cwd), self._harness.root / cwd)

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
        limit = self._harness.setting(TIMEOUT) if timeout is None else timeout
        environment = {**build_environment(self._harness, cwd), **(env or {})}
        folder = self._harness.root / cwd
        label = label or (command.strip().partition("\n")[0] if isinstance(command, str) else shlex.join(command))
        with tempfile.TemporaryDirectory(prefix="dwch-", ignore_cleanup_errors=True) as scratch:
            argv = (
                shells.command_for(command, Path(scratch), self._harness.env) if isinstance(command, str) else command
            )
            program, source = self._program(argv, environment, folder), Path(scratch, "stdin")
            source.write_bytes(stdin)
            # A spinner would hide a question.
            progress = nullcontext(ignore_progress) if terminal else self._harness.ui.progress(label)
            with self._guard() as variables, progress as advance:
                tree, environment = new_tree(terminal=terminal), {**environment, **variables}
                process = self._start(tree, [program, *argv[1:]], environment, source, folder, stdout, read_only)
                return self._supervise(process, tree, limit, follow, overtime, advance)

    def _guard(self) -> AbstractContextManager[Mapping[str, str]]:
        """What surrounds a program while it runs. It gives more variables for the program."""
        return nullcontext({})

    def _program(self, argv: Sequence[str], env: Mapping[str, str], cwd: Path) -> str:
        if not argv:
            raise DwchError("cannot start an empty command")
        if not (program := self._locate(argv[0], env, cwd)):
            raise DwchError(
                f"cannot start '{argv[0]}': there is no such program, or it is not executable",
                hint="install it in the project's environment, or correct the command",
            )
        return program

    def _start(
        self,
        tree: Tree,
        argv: Sequence[str],
        env: Mapping[str, str],
        source: Path,
        cwd: Path,
        sink: Path | None,
        read_only: bool,
    ) -> subprocess.Popen[bytes]:
        try:
            line: Sequence[str] | str = self._command_line(argv, read_only=read_only)
            if sys.platform == "win32" and argv[0].lower().endswith(batch_files.SUFFIXES):
                line, env = batch_files.through_cmd(line, env)
            with source.open("rb") as stdin, sink.open("wb") if sink else nullcontext() as stdout:
                errors = subprocess.PIPE if stdout else subprocess.STDOUT
                return tree.start(line, env, cwd=cwd, stdin=stdin, stdout=stdout or subprocess.PIPE, stderr=errors)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise DwchError(f"cannot start '{argv[0]}': {cause}", hint="check the command and its #! line") from None

    def _command_line(self, argv: Sequence[str], *, read_only: bool) -> Sequence[str]:
        return argv

    def _supervise(
        self,
        process: subprocess.Popen[bytes],
        tree: Tree,
        limit: float,
        follow: Callable[[bytes], None] | None,
        overtime: Callable[[], bool] | None,
        advance: Advance,
    ) -> Ran:
        pipe = process.stdout or process.stderr
        assert pipe
        started, extended = time.monotonic(), False
        try:
            capture, end = Capture(pipe, whole=bool(follow)), started + limit
            while process.poll() is None:
                if (left := self._seconds_left(end)) <= 0:
                    if not overtime or not self._harness.seconds_left() or not overtime():
                        break
                    end, extended = time.monotonic() + limit, True
                    continue
                # The end of the output is noticed at once, whereas `wait` sleeps for up to 50 ms at a time.
                with suppress(subprocess.TimeoutExpired):
                    wait = capture.join if capture.is_alive() else process.wait
                    wait(min(left, _POLL_SECONDS))
                if follow:
                    follow(capture.take())
                advance(0)  # the person may have asked to stop
        finally:
            cut_short = process.poll() is None
            tree.end(process)
            code = process.wait()
            program_ended()
        seconds = time.monotonic() - started
        capture.join(_DRAIN_SECONDS)  # a daemon that it started may hold the pipe open for ever
        output = capture.text()
        if cut_short:
            seconds = seconds if extended else min(seconds, limit)
            output = f"{output.rstrip()}\n[timed out after {round(seconds, 1):g} s]\n".lstrip("\n")
        return Ran(
            code=TIMED_OUT if cut_short else code, output=output, timed_out=cut_short, shortened=capture.is_shortened
        )

    def _seconds_left(self, end: float) -> float:
        return min(end - time.monotonic(), self._harness.seconds_left())

    def _locate(self, program: str, env: Mapping[str, str], cwd: Path) -> str | None:
        if os.path.dirname(program):  # a worktree lacks the project's ignored files, such as `.venv/bin/pytest`
            folders = [str(cwd), str(self._harness.root), str(self._harness.project)]
        else:
            folders = [folder for folder in env["PATH"].split(os.pathsep) if folder]
        places = [os.path.join(self._harness.root, folder) for folder in folders]
        names = _PYTHONS if program in _PYTHON_ALIASES else [program]
        return next((path for name in names for path in programs_in(places, name)), None)
