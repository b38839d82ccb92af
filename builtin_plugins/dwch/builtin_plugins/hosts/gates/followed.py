"""Claude Code sends a used file's changed lines, and after a compaction the latest files. No hook sees either."""

import os
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dwch._support.project_files import content_of
from dwch._support.removal import delete
from dwch._support.stamps import stamp
from dwch.builtin_plugins.hosts.gates.protocol import HostEvent, texts_in
from dwch.builtin_plugins.hosts.vault.shelf import Shelf, key, projects_folder
from dwch.hookspecs import MAX_FILE_BYTES, DwchError, Harness, Masks
from dwch.hookspecs.events import ToolCalled

_CONTEXT = 8  # the lines that it sends on each side of a change
_LATEST = 10  # it sends five files, but passes over some that dwch cannot know
_KEPT_SECONDS = 30 * 24 * 3600  # as long as Claude Code keeps a conversation by default
_WORD = re.compile(r"\w+")


class _File(Struct):
    """It has only checksums of the text."""

    place: str
    call: str
    """The host's id of the first call that used the file."""
    stamp: str = ""
    lines: str = ""
    own_words: str = ""
    """Those that the model has written."""
    used: float = 0


class Followed:
    """The files of one agent's conversation that the model has read or written."""

    def __init__(self, harness: Harness, event: HostEvent) -> None:
        self._harness, self._event = harness, event
        self._shelf = Shelf(harness, projects_folder(harness) / "followed")
        self._group = key(event.session_id, event.agent_id)

    def remember(self, place: Path, expected: str, *, written: bool) -> None:
        """The host has the present version, or the one with the `expected` outline if a formatter was faster."""
        name, event = f"{self._group}/{key(str(place))}", self._event
        file = self._shelf.read(name, _File) or _File(str(place), event.tool_use_id)
        words = _WORD.findall(" ".join(texts_in(event.arguments))) if written else []
        own = " ".join(sorted({*file.own_words.split(), *_sums(set(words))}))
        now, content = _stamp(file.place), content_of(place, MAX_FILE_BYTES)
        now, lines = (
            ("", expected) if expected and expected != outline(content) else (now, " ".join(_sums(_lines(content))))
        )
        self._shelf.write(name, replace(file, stamp=now, lines=lines, own_words=own, used=time.time()))

    def leaks(self) -> Iterator[tuple[str, str]]:
        """The call and the name of each file whose change would bring a secret. Each change is told once."""
        for name, file in self._shelf.all(self._group, _File).items():
            if (now := _stamp(file.place)) and now != file.stamp:
                if self._would_leak(file, lines := _present_lines(file)):
                    yield file.call, self._path(file) or file.place
                self._shelf.write(name, replace(file, stamp=now, lines=" ".join(_sums(lines)), used=time.time()))

    def latest_with_secrets(self) -> list[str]:
        """The names of those that a compaction may send whole."""
        latest = sorted(self._shelf.all(self._group, _File).values(), key=lambda file: file.used)[-_LATEST:]
        unseen = (replace(file, lines="") for file in latest)
        leaking = (file for file in unseen if self._would_leak(file, _present_lines(file)))
        return [self._path(file) or file.place for file in leaking]

    def inherit(self) -> None:
        """A fork has a new id, and no event names its origin. It also forgets the files of old conversations."""
        transcript = b""
        with suppress(OSError, ValueError):
            if self._event.source == "fork":
                transcript = Path(self._event.transcript_path).expanduser().read_bytes()
        for folder in list(self._shelf.folder.glob("*")):
            with suppress(FileNotFoundError):  # another hook was faster
                if folder.name != self._group and folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    delete(folder)
            for name, file in self._shelf.all(folder.name, _File).items() if transcript else ():
                if file.call and file.call.encode() in transcript:
                    self._shelf.write(f"{self._group}/{name.partition('/')[2]}", file)

    def _path(self, file: _File) -> str:
        with suppress(DwchError):  # outside the project
            return self._harness.relative(file.place)
        return ""

    def _would_leak(self, file: _File, lines: list[str]) -> bool:
        from difflib import SequenceMatcher

        masks, before, now, path = self._harness.find(Masks), file.lines.split(), _sums(lines), self._path(file)
        if not masks or before == now or (shown := masks.text("\n".join(lines), path).split("\n")) == lines:
            return False
        hunks = SequenceMatcher(None, before, now).get_grouped_opcodes(_CONTEXT)
        sent = (number for hunk in hunks for number in range(hunk[0][3], hunk[-1][4]))
        hidden = [_hidden_words(lines[number], shown[number]) for number in sent if lines[number] != shown[number]]
        own = self._own_words(file) if hidden else set()
        return not all(words and own.issuperset(_sums(words)) for words in hidden)

    def _own_words(self, file: _File) -> set[str]:
        """A sample password that the model has written, with a tool or in a script, is no secret from it."""
        harness = self._harness
        calls = harness.journal.read(ToolCalled, chat=harness.chat) if harness.in_repository else []
        return {*file.own_words.split(), *_sums({word for call in calls for word in _WORD.findall(call.subject)})}


def outline(content: bytes) -> str:
    """The checksums of its lines. Claude Code drops spaces at the end of a line that it writes."""
    return " ".join(_sums(map(str.rstrip, _lines(content))))


def _hidden_words(line: str, shown: str) -> list[str]:
    return list(Counter(_WORD.findall(line)) - Counter(_WORD.findall(shown)))


def _sums(texts: Iterable[str]) -> list[str]:
    return [f"{zlib.crc32(text.encode(errors='replace')):x}" for text in texts]


def _stamp(place: str) -> str:
    try:
        return stamp(os.stat(place))
    except OSError:
        return ""


def _present_lines(file: _File) -> list[str]:
    return _lines(content_of(Path(file.place), MAX_FILE_BYTES))


def _lines(content: bytes) -> list[str]:
    """As UTF-8, which the host assumes too, unless it has the mark of UTF-16."""
    encoding = "utf-16" if content.startswith(b"\xff\xfe") else "utf-8-sig"
    return content.decode(encoding, "replace").replace("\r\n", "\n").split("\n")
