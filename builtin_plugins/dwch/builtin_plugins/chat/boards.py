"""The clipboards of each platform, and the choice among them."""

from __future__ import annotations

import base64
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from dwch.builtin_plugins.chat import keeper
from dwch.hookspecs import MAX_REPLY_BYTES, Credentials, DwchError, Harness

BY_FILE = "save the reply, then run: dwch apply --from-file PATH (or - to paste it into the terminal)"
TIME_LIMIT = 10  # seconds

# What the programs say, with a failing exit code, when the clipboard is empty or holds an image.
_NO_TEXT = ("not available", "no owner", "nothing is copied", "no selection", "no suitable type")


class Board(Protocol):
    """Both methods raise `DwchError` when they fail."""

    name: str

    def read(self) -> bytes:
        """The text, cut one byte past the limit of a reply."""

    def write(self, text: bytes) -> bool:
        """False if the text went out, but nothing can confirm that it arrived."""


def find_boards(harness: Harness) -> list[Board]:
    """The clipboards to try, best first."""
    choice = harness.env.get("DWCH_CLIPBOARD") or "auto"
    if choice == "auto":
        return list(_detected(harness))
    if choice == "none":
        return []
    if choice.startswith("file:") and choice != "file:":
        return [FileBoard(harness.cwd / os.path.expanduser(choice.removeprefix("file:")))]
    raise DwchError(f"DWCH_CLIPBOARD is '{choice}'", hint="set it to auto, none or file:PATH")


def why_none(harness: Harness) -> str:
    if harness.env.get("DWCH_CLIPBOARD") == "none":
        return "DWCH_CLIPBOARD is none"
    if harness.env.get("WAYLAND_DISPLAY"):
        return "there is no clipboard program; install wl-clipboard"
    if harness.env.get("DISPLAY"):
        return "there is no clipboard program; install xclip or xsel"
    return "there is no display, and so no clipboard"


def _detected(harness: Harness) -> Iterator[Board]:
    credentials = harness.find(Credentials)
    keys = credentials.variables() if credentials else ()
    env = {name: value for name, value in harness.env.items() if name not in keys}

    def installed(program: str) -> str | None:
        return shutil.which(program, path=env.get("PATH"))

    remote = bool(env.get("SSH_CONNECTION") or env.get("SSH_TTY"))  # this machine's own clipboard is no use then
    if not remote and (shell := installed("powershell.exe")):  # Windows, and WSL
        from dwch.builtin_plugins.chat.windows import PowerShellBoard

        yield PowerShellBoard(shell, env)
    if not remote and sys.platform == "darwin":
        yield ProgramBoard("pbcopy", ["pbcopy"], ["pbpaste"], {**env, "LC_ALL": "en_US.UTF-8"})
    if env.get("WAYLAND_DISPLAY") and installed("wl-copy"):
        copy = ["wl-copy", "--type", "text/plain;charset=utf-8"]
        yield ProgramBoard("wl-copy", copy, ["wl-paste", "--no-newline", "--type", "text"], env)
    if env.get("DISPLAY") and installed("xclip"):
        xclip = ["xclip", "-selection", "clipboard"]
        yield ProgramBoard("xclip", [*xclip, "-in"], [*xclip, "-out"], env)
    elif env.get("DISPLAY") and installed("xsel"):
        yield ProgramBoard("xsel", ["xsel", "--clipboard", "--input"], ["xsel", "--clipboard", "--output"], env)
    if remote or env.get("TMUX"):
        yield TerminalBoard(harness)


@dataclass
class FileBoard(Board):
    path: Path
    name: str = "file"

    def read(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(min(os.fstat(file.fileno()).st_size, MAX_REPLY_BYTES + 1))
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise DwchError(f"{self.path}: {error.strerror}") from None

    def write(self, text: bytes) -> bool:
        draft = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        try:
            if self.path.is_symlink() or (self.path.exists() and not self.path.is_file()):
                self.path.write_bytes(text)
            else:  # whoever follows the file must never see half a prompt
                draft.write_bytes(text)
                draft.replace(self.path)
        except OSError as error:
            raise DwchError(f"{self.path}: {error.strerror}") from None
        return True


@dataclass
class ProgramBoard(Board):
    name: str
    copy: Sequence[str]
    paste: Sequence[str]
    env: Mapping[str, str]

    def read(self) -> bytes:
        try:
            return self._run(self.paste)
        except DwchError as error:
            if any(words in str(error).lower() for words in _NO_TEXT):
                return b""
            raise

    def write(self, text: bytes) -> bool:
        with keeper.lifeline() as descriptor:
            self._run(self.copy, text, inherit=[descriptor])
        return True

    def _run(self, command: Sequence[str], text: bytes = b"", inherit: Sequence[int] = ()) -> bytes:
        # A program that copies stays behind to serve the text. It would hold a pipe open, so its output goes
        # to files; and it has a session of its own, so that Ctrl-C does not empty the clipboard.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                code = subprocess.run(
                    command,
                    input=text,
                    stdout=output,
                    stderr=errors,
                    env=self.env,
                    timeout=TIME_LIMIT,
                    start_new_session=True,
                    pass_fds=inherit,
                ).returncode
            except subprocess.TimeoutExpired:
                raise DwchError(f"{command[0]} did not answer within {TIME_LIMIT} s") from None
            except OSError as error:
                raise DwchError(f"{command[0]}: {error.strerror}") from None
            stream = errors if code else output
            size = stream.seek(0, os.SEEK_END)
            stream.seek(0)
            said = stream.read(min(size, MAX_REPLY_BYTES + 1))
        if code:
            raise DwchError(f"{command[0]} failed: {said.decode(errors='replace').strip() or f'exit code {code}'}")
        return said


@dataclass
class TerminalBoard(Board):
    """OSC 52: the terminal sets the clipboard of the machine that it runs on."""

    harness: Harness
    name: str = "OSC 52"

    def read(self) -> bytes:
        raise DwchError("a terminal's clipboard can only be written")

    def write(self, text: bytes) -> bool:
        screen = self.harness.ui.console.file
        if not screen.isatty():
            raise DwchError("there is no terminal to take it")
        screen.write(f"\x1b]52;c;{base64.b64encode(text).decode()}\a")
        screen.flush()
        return False
