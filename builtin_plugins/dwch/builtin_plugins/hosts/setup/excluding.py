"""Keeping a host's files out of commits and stashes, as they name this machine's Python."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from dwch.hookspecs import Git, Harness


class Exclusion:
    """One block in git's `info/exclude`. All worktrees and all projects of a repository share that file."""

    def __init__(self, harness: Harness, host: str) -> None:
        self._project, self._git = harness.project, harness.get(Git)
        self.path = self._project / self._ask("--git-path", "info/exclude")
        self._prefix, folder = self._ask("--show-prefix"), Path(self._ask("--absolute-git-dir"))
        worktree = folder.name if (folder / "commondir").exists() else ""
        self._name = os.fsencode(f"dwch connect {host} ({worktree}/{self._prefix})".replace("\n", " "))

    def added(self, content: bytes, files: Sequence[Path]) -> bytes:
        """For those of the files that are in the project, and that git does not track."""
        names = [file.relative_to(self._project).as_posix() for file in files if file.is_relative_to(self._project)]
        tracked = self._git.tracked(self._project)
        rules = [re.sub(r"[][*?\\\n]", _escaped, f"/{self._prefix}{name}") for name in names if name not in tracked]
        lines = [b"", b"# " + self._name, *map(os.fsencode, rules), b"# end of " + self._name, b""]
        block = b"\n".join(lines) if rules else b""
        return content if block and block in content else self.removed(content) + block

    def removed(self, content: bytes) -> bytes:
        name = re.escape(self._name)
        found = re.search(rb"(?s)(?:\r?\n)?# " + name + rb"\r?\n.*?# end of " + name + rb"(?:\r?\n)?", content)
        if not found:
            return content
        before, after = content[: found.start()], content[found.end() :]
        return before + (b"\n" if before and after and not before.endswith(b"\n") else b"") + after

    def _ask(self, *options: str) -> str:
        return os.fsdecode(self._git.run("rev-parse", *options, cwd=self._project)).removesuffix("\n")


def _escaped(found: re.Match[str]) -> str:
    return "?" if found[0] == "\n" else f"\\{found[0]}"
