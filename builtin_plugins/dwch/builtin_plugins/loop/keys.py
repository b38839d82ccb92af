"""Single keys from the person's terminal, and text that is pasted into it."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from dwch.hookspecs import Terminal

_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_SEQUENCE_GAP = 0.05
_PASTE_GAP = 5.0


@dataclass(frozen=True)
class Pasted:
    text: str


class Keyboard:
    def __init__(self, terminal: Terminal) -> None:
        self._stdin = terminal.stdin
        self._screen = terminal.console.file

    @classmethod
    def of(cls, terminal: Terminal) -> Keyboard | None:
        if not terminal.interactive or not terminal.stdin.isatty():
            return None
        if sys.platform != "win32":
            with suppress(OSError):  # a background job would be stopped as soon as it touched the terminal
                if os.tcgetpgrp(terminal.stdin.fileno()) != os.getpgrp():
                    return None
        return cls(terminal)

    if sys.platform == "win32":

        @contextmanager
        def listening(self) -> Iterator[None]:
            yield

        def key(self, seconds: float) -> str | Pasted:
            import msvcrt

            end = time.monotonic() + seconds
            while not msvcrt.kbhit() and time.monotonic() < end:
                time.sleep(_SEQUENCE_GAP)
            typed = ""
            while msvcrt.kbhit():  # the console does not mark a paste, but nobody types this fast
                typed += msvcrt.getwch()
                time.sleep(0 if msvcrt.kbhit() else _SEQUENCE_GAP)
            return typed if len(typed) == 1 else ""

    else:

        @contextmanager
        def listening(self) -> Iterator[None]:
            """Keys arrive at once and unechoed, and a paste is marked, so that its letters are not taken for keys."""
            import termios
            import tty

            before = termios.tcgetattr(self._stdin)
            try:
                tty.setcbreak(self._stdin, termios.TCSANOW)
                print("\x1b[?2004h", end="", file=self._screen, flush=True)
                yield
            finally:
                print("\x1b[?2004l", end="", file=self._screen, flush=True)
                termios.tcsetattr(self._stdin, termios.TCSANOW, before)

        def key(self, seconds: float) -> str | Pasted:
            """A key, a paste, or "" once the time is up."""
            typed = self._read(1, seconds)
            if typed != b"\x1b":
                return typed.decode(errors="ignore")
            if typed + self._read(len(_PASTE_START) - 1, _SEQUENCE_GAP) != _PASTE_START:
                return ""
            text = bytearray()
            while _PASTE_END not in text[-2 * 4096 :]:
                if not (more := self._read(4096, _PASTE_GAP)):
                    return ""
                text += more
            return Pasted(text.partition(_PASTE_END)[0].decode(errors="replace"))

        def _read(self, size: int, seconds: float) -> bytes:
            import select

            if not select.select([self._stdin], [], [], seconds)[0]:
                return b""
            if not (typed := os.read(self._stdin.fileno(), size)):
                raise KeyboardInterrupt  # the terminal has gone
            return typed
