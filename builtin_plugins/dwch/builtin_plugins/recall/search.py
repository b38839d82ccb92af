"""Finding the newest messages that hold a text, without parsing the others."""

from __future__ import annotations

import heapq
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dwch.builtin_plugins.recall.query import Query
from dwch.hookspecs import DwchError, Harness

_FORMAT = 1
_ROLES = {"sent": "user", "reply": "assistant"}
_HEAD = re.compile(rb'\{"v":(\d+),"kind":"([^"]*)","at":"([^"]*)"')
_TASK_LAYER = 5
_PERSONS_WORDS = ("said", "session")  # outside that layer; the session holds the goal of a phase
_OWN_CALL = re.compile(r"^[ \t$]*(dwch )?recall .*", re.MULTILINE)


@dataclass(frozen=True, order=True)
class Hit:
    at: str
    chat: str
    role: str
    text: str


class Search:
    def __init__(self, harness: Harness, query: Query, limit: int) -> None:
        self._harness = harness
        self._query = query
        self._limit = limit
        self._newest: list[Hit] = []  # a heap, with the oldest on top
        self._seen: set[Hit] = set()  # a kill can leave a chat in both of its files

    def run(self, chats: Sequence[str]) -> list[Hit]:
        """Up to `limit` hits, newest first. Chats can overlap in time, so each is looked at."""
        for chat in reversed(chats):
            for chunk in self._harness.journal.stream(chat):
                if not _is_sound(chunk):
                    self._report(chat)
                for line in self._query.candidates(chunk):
                    self._consider(chat, line)
        return sorted(self._newest, reverse=True)

    def _consider(self, chat: str, line: bytes) -> None:
        try:
            if head := _HEAD.match(line):
                if int(head[1]) > _FORMAT:
                    raise DwchError(f"the journal of chat {chat} was written by a newer dwch", hint="upgrade dwch")
                too_old = len(self._newest) == self._limit and head[3].decode() < self._newest[0].at
                if too_old or head[2].decode() not in _ROLES:
                    return
            entry = json.loads(line)
            text = next(filter(None, map(self._query.snippet, _conversation(entry))), "")
            hit = Hit(str(entry["at"]), chat, _ROLES.get(entry["kind"], ""), text)
        except (ValueError, KeyError, TypeError, AttributeError):
            self._report(chat)
            return
        if text and hit not in self._seen:
            self._seen.add(hit)
            (heapq.heappushpop if len(self._newest) == self._limit else heapq.heappush)(self._newest, hit)

    def _report(self, chat: str) -> None:
        self._harness.ui.warn(f"skipped a torn or corrupt line in the journal of chat {chat}")


def _conversation(entry: dict[str, Any]) -> list[str]:
    """What was said: not the contract, background and files that prompts repeat, nor the echo of a search."""
    if entry["kind"] == "reply":
        prose, marker, calls = entry["data"]["text"].partition("<<<CALL")
        return [prose + marker + _OWN_CALL.sub("", calls)]
    sections = entry["data"]["sections"] if entry["kind"] == "sent" else ()
    asked = [section["text"] for section in sections if section["layer"] == _TASK_LAYER and not section["source"]]
    asked += (section["text"] for section in reversed(sections) if section["key"] in _PERSONS_WORDS)
    return [text for text in asked if not text.startswith("$ recall ")]


def _is_sound(chunk: bytes) -> bool:
    """Whether each line begins and ends as an entry does."""
    start = 0
    while (end := chunk.find(b"\n", start)) >= 0:
        if end > start and not (chunk.startswith(b'{"v":', start) and chunk.startswith(b"}}", end - 2)):
            return False
        start = end + 1
    return True
