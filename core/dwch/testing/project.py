"""A throw-away project, with real git and real files, in which dwch runs in-process."""

from __future__ import annotations

import io
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dwch._support.stdio import StdioTerminal
    from dwch.hookspecs import Harness

Files = Mapping[str, str | bytes]

_GIT_CONFIG = (
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
)


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)

    def expect(self, code: int, *texts: str) -> Result:
        """Assert the exit code, and that each text was printed."""
        __tracebackhide__ = True
        output = self.stdout + self.stderr
        assert self.code == code, f"exit code {self.code}, not {code}:\n{output}"
        for text in texts:
            assert text in output, f"{text!r} was not printed:\n{output}"
        return self


class Project:
    """A repository whose first commit holds `files`, with a user folder and a clipboard of its own.

    `plugins` are modules or objects with `dwch_*` functions. They are loaded beside the installed ones.
    With `git=False` the folder is no repository.
    """

    def __init__(
        self, folder: Path, files: Files | None = None, *, plugins: Sequence[object] = (), git: bool = True
    ) -> None:
        folder = folder.resolve()
        self.root = folder / "project"
        self.home = folder / "home"
        self.plugins = list(plugins)
        self._clipboard = folder / "clipboard"
        self.env = dict(os.environ) | {
            "DWCH_HOME": str(self.home),
            "DWCH_CLIPBOARD": f"file:{self._clipboard}",
            "DWCH_DEBUG": "1",
            "HF_HUB_OFFLINE": "1",
            "NO_COLOR": "1",
            "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.root.mkdir()
        self.home.mkdir()
        self._clipboard.touch()
        (folder / "gitconfig").write_text(_GIT_CONFIG, encoding="utf-8")
        self.write(files or {})
        if git:
            self.git("init", "--quiet", "--template=")
            self.commit()

    @property
    def clipboard(self) -> str:
        return self._clipboard.read_bytes().decode()

    @clipboard.setter
    def clipboard(self, text: str) -> None:
        self._clipboard.write_bytes(text.encode())

    def write(self, files: Files) -> None:
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name: str) -> str:
        return (self.root / name).read_bytes().decode()

    def git(self, *args: str) -> str:
        done = subprocess.run(["git", *args], cwd=self.root, env=self.env, check=True, capture_output=True)
        return done.stdout.decode(errors="replace")

    def commit(self, subject: str = "by hand") -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", subject)

    def run(self, *args: str, cwd: str = "", stdin: bytes = b"", answers: Sequence[str] | None = None) -> Result:
        """Run a command line. With `answers` there is a terminal, at which they are typed in turn."""
        from dwch.core.program import cli

        ui, stdout, stderr = self._streams(stdin, answers)
        with redirect_stdout(stdout):  # typer prints help there
            code = cli.run(args, self.root / cwd, self.env, ui, self._inline())
        return Result(code, stdout.getvalue(), stderr.getvalue())

    def apply(self, reply: str | bytes, *flags: str, answers: Sequence[str] | None = None) -> Result:
        """Copy a reply and run `dwch apply`."""
        self._clipboard.write_bytes(reply if isinstance(reply, bytes) else reply.encode())
        return self.run("apply", *flags, answers=answers)

    def harness(self, *, answers: Sequence[str] | None = None) -> Harness:
        """A harness as a command would get it, to try services and pipelines directly."""
        from dwch.core.harness import HarnessImpl
        from dwch.core.plugins.loader import Switches

        return HarnessImpl(self.root, self.env, self._streams(b"", answers)[0], Switches(inline=self._inline()))

    def _inline(self) -> dict[str, object]:
        names = (getattr(plugin, "__name__", type(plugin).__name__) for plugin in self.plugins)
        return {f"{name}-{n}": plugin for n, (name, plugin) in enumerate(zip(names, self.plugins, strict=True), 1)}

    def _streams(self, stdin: bytes, answers: Sequence[str] | None) -> tuple[StdioTerminal, io.StringIO, io.StringIO]:
        from dwch._support.stdio import StdioTerminal

        class Scripted(StdioTerminal):
            @property
            def interactive(self) -> bool:
                return answers is not None

        typed = "".join(f"{answer}\n" for answer in answers or ()).encode()
        stdout, stderr = io.StringIO(), io.StringIO()
        source = io.TextIOWrapper(io.BytesIO(stdin + typed), encoding="utf-8")
        return Scripted(source, stdout, stderr, self.env), stdout, stderr
