"""The terminal during a loop: a question takes one key, and rings the bell."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from dwch.builtin_plugins.loop.keys import Keyboard
from dwch.hookspecs import Terminal, printable

if TYPE_CHECKING:
    from rich.console import Console

_DIFF_STYLES = (("+++ ", "bold"), ("--- ", "bold"), ("@@", "cyan"), ("+", "green"), ("-", "red"))


class Screen(Terminal):
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self.keyboard = Keyboard(self.console.file) if terminal.interactive and Keyboard.present() else None  # type: ignore[arg-type]

    @property
    def interactive(self) -> bool:
        return self._terminal.interactive

    @property
    def console(self) -> Console:
        return self._terminal.console

    def note(self, text: str) -> None:
        self._terminal.note(text)

    def warn(self, text: str) -> None:
        self._terminal.warn(text)

    def progress(self, label: str, total: int | None = None) -> AbstractContextManager[Callable[[int], None]]:
        return self._terminal.progress(label, total)

    def stdin(self, limit: int) -> bytes:
        return self._terminal.stdin(limit)

    def listening(self) -> AbstractContextManager[None]:
        return self.keyboard.listening() if self.keyboard else nullcontext()

    def confirm(self, question: str, *, detail: str = "", diff: str = "") -> bool:
        if not self.keyboard:
            return self._terminal.confirm(question, detail=detail, diff=diff)
        with self.keyboard.listening():
            while self.keyboard.key(0):  # what was typed before the question cannot answer it
                pass
            for line in printable(diff).splitlines():
                style = next((style for start, style in _DIFF_STYLES if line.startswith(start)), "")
                self.console.print(line, style=style, soft_wrap=True)
            if detail:
                self.note(detail.removesuffix("\n"))
            self.console.bell()
            self.console.print(f"{printable(question)} [y/n] ", style="bold", end="", soft_wrap=True)
            while (key := self.keyboard.key(1)) not in ("y", "Y", "n", "N"):
                pass
        agreed = key in ("y", "Y")
        self.note("yes" if agreed else "no")
        return agreed

    def ask(self, question: str) -> str:
        """A line of text, or nothing if there is no one to type it."""
        if not self.keyboard:
            return ""
        self.console.print(f"{question} ", style="bold", end="", soft_wrap=True)
        return self.keyboard.line()
