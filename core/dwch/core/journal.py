"""The journal on disk: JSON Lines, a file for each chat, compressed once the chat is closed."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from dwch._support import json_lines
from dwch._support.clock import precise_now, timestamp
from dwch._support.durable_files import make_folder, save
from dwch._support.failures import describe_failure
from dwch._support.removal import delete_file
from dwch.core.plugins.manager import call
from dwch.hookspecs import DwchError, Entry, Journal, Vault
from dwch.hookspecs.constants import JOURNAL_FOLDER, ROOT_ROLE

if TYPE_CHECKING:
    from dwch.core.harness import HarnessImpl
    from dwch.hookspecs.events import Event

E = TypeVar("E", bound="Event")

FORMAT = 1
BEFORE_ANY_CHAT = "0-workspace"
_CHUNK = 2**20
_CLOCK_SLACK = 3  # seconds; some file systems round modification times
_THREAD = threading.local()


class FileJournal(Journal):
    def __init__(self, harness: HarnessImpl) -> None:
        self._harness = harness

    @property
    def _folders(self) -> list[Path]:
        """Each is written, and the first is read."""
        own, vault = self._harness.store / JOURNAL_FOLDER, self._harness.find(Vault)
        return [copy, own] if vault and (copy := vault.journal) else [own]

    @property
    def _folder(self) -> Path:
        return self._folders[0]

    def current(self) -> str:
        try:
            return (self._folder / "current").read_text(encoding="utf-8").strip() or BEFORE_ANY_CHAT
        except (FileNotFoundError, UnicodeError):
            return BEFORE_ANY_CHAT

    def record(self, event: E, /) -> E:
        return event.of(self.announce(self.append(event)))

    def read(self, *kinds: type[E], chat: str | None = None, since: str = "") -> list[E]:
        from msgspec import ValidationError

        by_name, events = {kind.kind: kind for kind in kinds}, []
        for entry in self.entries(*by_name, chat=chat, since=since):
            try:
                events.append(by_name[entry.kind].of(entry))
            except ValidationError as error:
                self._harness.ui.warn(f"skipped a damaged '{entry.kind}' in the journal of chat {entry.chat}: {error}")
        return events

    def add(self, kind: str, /, **data: Any) -> Entry:
        return self.announce(self._write(kind, data, "", "", sync=False))

    def append(self, event: Event, *, chat: str = "", task: str = "", sync: bool = False) -> Entry:
        """It tells no observer. With `sync` the entry is on the disk if this returns, and absent if this raises."""
        return self._write(event.kind, event.data(), chat, task, sync=sync)

    def _write(self, kind: str, data: dict[str, Any], chat: str, task: str, *, sync: bool) -> Entry:
        harness = self._harness
        with harness.lock():
            at = timestamp()
            chat, task = chat or harness.chat, task or harness.task
            entry = Entry(kind=kind, at=at, chat=chat, task=task, actor=harness.actor, data=data)
            line = json.dumps({"v": FORMAT, **vars(entry)}, ensure_ascii=False, separators=(",", ":"))
            for folder in (folders := self._folders):
                make_folder(folder)
            files = [_files(folder, chat)[0] for folder in folders]
            json_lines.add_line(files, line.encode(errors="backslashreplace"), sync=sync)
        return entry

    def announce(self, entry: Entry) -> Entry:
        """An entry that an observer records waits its turn, so that every observer sees the journal's order."""
        waiting = vars(_THREAD).setdefault("waiting", [])
        waiting.append((self, entry))
        if len(waiting) == 1:
            try:
                for journal, each in waiting:  # the list grows while observers record
                    journal._tell_observers(each)
            finally:
                waiting.clear()
        return entry

    def _tell_observers(self, entry: Entry) -> None:
        for observer in self._harness.loader.manager.implementations("dwch_observe"):
            try:
                call(observer, harness=self._harness, entry=entry)
            except (Exception, SystemExit) as error:
                cause = describe_failure(error, self._harness.env)
                self._harness.ui.warn(f"plugin '{observer.plugin_name}' failed on the event '{entry.kind}': {cause}")

    def entries(self, *kinds: str, chat: str | None = None, since: str = "") -> list[Entry]:
        found, folder = [], self._folder
        for name in self._chats_in(folder, since) if chat is None else [chat]:
            # A kill in `close` leaves a chat in both of its files, so equal lines count once.
            for line in dict.fromkeys(json_lines.of_kinds(self._stream(folder, name), kinds)):
                entry = self._parse(line, name)
                if entry and entry.at >= since and (not kinds or entry.kind in kinds):
                    found.append(entry)
        return sorted(found, key=lambda entry: entry.at)

    def search(self, text: str, *kinds: str, chat: str, since: str = "", any_case: bool = False) -> list[Entry]:
        wanted = json_lines.LineFilter(text, kinds, since=since, any_case=any_case)
        lines = dict.fromkeys(line for chunk in self._stream(self._folder, chat) for line in wanted.lines(chunk))
        entries = (self._parse(line, chat) for line in lines)
        return [entry for entry in entries if entry and entry.kind in kinds and entry.at >= since]

    def chats(self, since: str = "") -> list[str]:
        return self._chats_in(self._folder, since)

    def _chats_in(self, folder: Path, since: str) -> list[str]:
        if not folder.is_dir():
            return []
        oldest = datetime.fromisoformat(since).timestamp() - _CLOCK_SLACK if since else 0
        with self._harness.lock():
            files = (file for file in os.scandir(folder) if file.name.endswith((".jsonl", ".jsonl.zst")))
            recent = (file for file in files if not since or file.stat().st_mtime >= oldest)
            return sorted({file.name.partition(".")[0] for file in recent})

    def stamp(self) -> str:
        with self._harness.lock():
            return repr(sorted((file.name, file.stat().st_size) for file in self._folder.glob("*.jsonl")))

    def _stream(self, folder: Path, chat: str) -> Iterator[bytes]:
        return json_lines.in_whole_lines(self._chunks(folder, chat))

    def open(self, role: str, model: str) -> str:
        from dwch.hookspecs.events import ChatOpened

        with self._harness.lock():
            chat = precise_now().strftime("%Y%m%d-%H%M%S-%f")
            entry = self.append(ChatOpened(role, model, parent=self._harness.chat), chat=chat)
        return self.announce(entry).chat

    def switch(self, model: str) -> str:
        """Open the project's next chat, and close the one before."""
        before, chat = self.current(), self.open(ROOT_ROLE, model)
        with self._harness.lock():
            for folder in self._folders:
                save(folder / "current", chat.encode())
        if before != BEFORE_ANY_CHAT:
            self.close(before)
        return chat

    def close(self, chat: str) -> None:
        from dwch.core.events import ChatClosed

        with self._harness.lock():
            entry = self.append(ChatClosed(), chat=chat)
            for plain, packed in (_files(folder, chat) for folder in self._folders):
                earlier = packed.read_bytes() if packed.exists() else b""
                save(packed, earlier + json_lines.pack(plain.read_bytes()))
                delete_file(plain)
        self.announce(entry)

    def _chunks(self, folder: Path, chat: str) -> Iterator[bytes]:
        plain_path, packed_path = _files(folder, chat)
        plain: BinaryIO = BytesIO()
        # Windows cannot open a file while `close` replaces or deletes it. Elsewhere a reader waits for no lock.
        with self._harness.lock() if os.name == "nt" and plain_path.exists() else nullcontext():
            with suppress(FileNotFoundError):  # first, as `close` packs its lines before it deletes it
                plain = plain_path.open("rb")
            packed = packed_path.read_bytes() if packed_path.exists() else b""
            if not json_lines.ends_a_line(plain, size := plain.seek(0, os.SEEK_END)):
                with self._harness.lock():  # a writer may be in the middle of that line
                    size = plain.seek(0, os.SEEK_END)
        with plain:
            try:
                yield from json_lines.unpack(packed)
            except ValueError as error:
                self._harness.ui.warn(f"skipped the corrupt part of {packed_path}: {error}")
                yield b"\n"
            plain.seek(0)
            for offset in range(0, size, _CHUNK):
                yield plain.read(min(_CHUNK, size - offset))

    def _parse(self, line: bytes, chat: str) -> Entry | None:
        try:
            entry = next((decode for size, decode in _DECODERS if len(line) <= size), _decode)(line)
        except (ValueError, KeyError, TypeError, AttributeError):
            self._harness.ui.warn(f"skipped a torn or corrupt line in the journal of chat {chat} ({self._folder})")
            return None
        if entry is None:
            raise DwchError(f"the journal of chat {chat} was written by a newer dwch", hint="upgrade dwch")
        return entry


def _files(folder: Path, chat: str) -> tuple[Path, Path]:
    """A chat's plain file, and its compressed one."""
    if not chat.replace("-", "").isalnum():
        raise DwchError(f"'{chat}' is not the id of a chat")
    return folder / f"{chat}.jsonl", folder / f"{chat}.jsonl.zst"


def _decode(line: bytes) -> Entry | None:
    """None for a newer format."""
    fields = json.loads(line)
    if fields.pop("v") > FORMAT:
        return None
    entry = Entry(**fields)
    if not isinstance(entry.at, str) or not isinstance(entry.data, dict):
        raise TypeError
    return entry


# One turn reads the same entries some twenty times. These remember many short lines, and a few long ones.
_DECODERS = ((2**13, lru_cache(maxsize=1024)(_decode)), (2**18, lru_cache(maxsize=32)(_decode)))
