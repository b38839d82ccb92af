"""Single keys from the person's terminal, and text that is pasted into it."""

import os
import select
import signal
import sys
import time
from contextlib import ExitStack

from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import clear_typeahead, get_typeahead
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output

from dwch.hookspecs import Terminal
from dwch.hookspecs.front_end import Pasted

_QUIET_SECONDS = 0.02


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Keyboard:
    def __init__(self, terminal: Terminal) -> None:
        self.input = create_input(terminal.stdin)
        self.output = create_output(terminal.console.file)  # type: ignore[arg-type]
        if isinstance(self.output, Vt100_Output):  # a late report of the cursor's position would pass for keys
            self.output.enable_cpr = False
        self._modes: ExitStack | None = None

    def listen(self, on: bool) -> None:
        """While it listens, keys are not echoed, and the terminal marks a paste so that it is not taken for keys."""
        if on and not self._modes:
            self._modes = ExitStack()
            self._modes.enter_context(self.input.raw_mode())
            self.output.enable_bracketed_paste()
        elif self._modes and not on:
            self.output.disable_bracketed_paste()
            self._modes.close()
            self._modes = None
        self.output.flush()

    def read(self, seconds: float) -> str | Pasted | None:
        """A key in lower case, "" for Enter, a text, or None once the time is up.

        Keys that arrive together are a text: a paste that the terminal did not mark, or a word from an input method.
        """
        presses = self._presses(seconds)
        while len(presses) > 1 and (more := self._presses(_QUIET_SECONDS)):
            presses += more
        keys = [press.key for press in presses]
        if Keys.ControlC in keys or self.input.closed:  # in raw mode the terminal sends no signals
            raise KeyboardInterrupt
        if Keys.ControlZ in keys:
            self.suspend()
            self.listen(True)
        if Keys.BracketedPaste in keys:
            return Pasted(plain_newlines(presses[keys.index(Keys.BracketedPaste)].data))
        text = "".join(press.data for press in presses if press.data.isprintable() or press.data in "\r\n\t")
        if len(key := text.strip()) > 1 or not key.isascii():
            return Pasted(plain_newlines(text))
        return key.lower() if text.strip(" \t") else None

    def suspend(self) -> None:
        self.listen(False)
        if sys.platform != "win32":
            os.kill(0, signal.SIGTSTP)

    def discard(self) -> None:
        """Drop what has been typed so far, and go on listening."""
        self.listen(True)
        clear_typeahead(self.input)
        while self.read(_QUIET_SECONDS) is not None:
            pass

    def _presses(self, seconds: float) -> list[KeyPress]:
        if presses := get_typeahead(self.input):  # what the editor has read beyond its line
            return presses
        end = time.monotonic() + seconds
        while self._has_input(max(end - time.monotonic(), 0)):
            if (presses := self.input.read_keys()) or self.input.closed:
                return presses
        self.input.flush_keys()  # a lone Escape would otherwise join the next key
        return []

    def _has_input(self, seconds: float) -> bool:
        """A waiting loop asks many times a second, so an event loop would cost too much."""
        if sys.platform == "win32":
            from prompt_toolkit.eventloop.win32 import wait_for_handles

            return wait_for_handles([self.input.handle], int(seconds * 1000)) is not None  # type: ignore[attr-defined]
        return bool(select.select([self.input.fileno()], [], [], seconds)[0])
