"""Finding the newest messages that hold a text, without parsing the others."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from dwch.builtin_plugins.recall.query import Query
from dwch.hookspecs import Entry, Harness

_ROLES = {"sent": "user", "reply": "assistant"}
_HEAD = re.compile(rb'\{"v":1,"kind":"([\w.]*)","at":"([\w:.+-]*)"')
_TASK_LAYER = 5
_PERSONS_WORDS = ("said", "session", "team-goal")  # outside that layer; the session holds the goal of a phase
_ECHOES = ("call:", "conversation")  # inside it: what a command printed, and an earlier chat that a rewind quotes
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
                for line in chain(_damaged(chunk), self._query.candidates(chunk)):
                    if self._may_count(line) and (entry := self._harness.journal.parse(line, chat)):
                        self._consider(chat, entry)
        return sorted(self._newest, reverse=True)

    def _may_count(self, line: bytes) -> bool:
        """A glance that spares most parsing. The journal judges any line that looks unusual."""
        if not (head := _HEAD.match(line)) or not line.endswith(b"}}\n"):
            return True
        too_old = len(self._newest) == self._limit and head[2].decode() < self._newest[0].at
        return head[1].decode() in _ROLES and not too_old

    def _consider(self, chat: str, entry: Entry) -> None:
        try:
            text = next(filter(None, map(self._query.snippet, _conversation(entry))), "")
        except (KeyError, TypeError, AttributeError):
            self._harness.ui.warn(f"skipped a corrupt message in the journal of chat {chat}")
            return
        if text and (hit := Hit(entry.at, chat, _ROLES[entry.kind], text)) not in self._seen:
            self._seen.add(hit)
            (heapq.heappushpop if len(self._newest) == self._limit else heapq.heappush)(self._newest, hit)


def _conversation(entry: Entry) -> list[str]:
    """What was said: not the contract, background and files that prompts repeat, nor a call to search."""
    if entry.kind == "reply":
        prose, marker, calls = entry.data["text"].partition("<<<CALL")
        return [prose + marker + _OWN_CALL.sub("", calls)]
    sections = entry.data["sections"] if entry.kind == "sent" else ()
    asked = [each for each in sections if each["layer"] == _TASK_LAYER and not each["source"]]
    asked += (each for each in reversed(sections) if each["key"] in _PERSONS_WORDS)
    return [each["text"] for each in asked if not each["key"].startswith(_ECHOES)]


def _damaged(chunk: bytes) -> Iterator[bytes]:
    """The lines that do not begin and end as an entry does."""
    start = 0
    while (end := chunk.find(b"\n", start)) >= 0:
        if end > start and not (chunk.startswith(b'{"v":', start) and chunk.startswith(b"}}", end - 2)):
            yield chunk[start:end]
        start = end + 1
