"""The journal's chats as spending: what a server reported where it did, and otherwise what dwch counted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dwch.hookspecs import WEB, Entry, Harness, Tokens

BUCKETS = ("uncached", "cache_read", "cache_write", "output")
_KINDS = ("chat.opened", "phase.opened", "sent", "usage", "reply", "turn", "verify")


@dataclass(frozen=True, kw_only=True)
class Item:
    """The figures of one entry, and what they are to be filed under."""

    at: str
    chat: str
    task: str
    role: str
    model: str
    figures: Counter[str]
    basis: str
    """Of the token figures, if there are any: `reported`, `counted` or `estimated`."""


class Ledger:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self.phases: list[tuple[str, str]] = []
        """When each was opened, and its name."""
        self.items = [item for chat in harness.journal.chats() for item in self._items(chat)]
        self.phases.sort()

    def _items(self, chat: str) -> Iterator[Item]:
        entries = list(_without_retries(self._harness.journal.entries(*_KINDS, chat=chat)))
        reported = _covered_by_a_report(entries)
        replies = {n: str(entry.data.get("text", "")) for n, entry in enumerate(entries) if entry.kind == "reply"}
        replies = {n: text for n, text in replies.items() if n not in reported}
        tokens = self._harness.get(Tokens)
        lengths = dict(zip(replies, tokens.count(list(replies.values())), strict=True))
        role, model, task = "root", WEB, ""
        for n, entry in enumerate(entries):
            data, basis = entry.data, ""
            role, model, task = data.get("role") or role, data.get("model") or model, entry.task or task
            figures = _events(entry)
            if entry.kind == "phase.opened":
                self.phases.append((entry.at, str(data.get("name", ""))))
            elif entry.kind == "usage":
                figures.update({bucket: self._figure(entry, bucket) for bucket in BUCKETS})
                basis = "reported"
            elif entry.kind == "sent" and n not in reported:
                figures["uncached"], basis = self._figure(entry, "tokens"), _own_basis(bool(data.get("exact")))
            elif n in lengths:
                figures["output"], basis = lengths[n], _own_basis(tokens.exact)
            if figures:
                yield Item(at=entry.at, chat=chat, task=task, role=role, model=model, figures=figures, basis=basis)

    def _figure(self, entry: Entry, name: str) -> int:
        value = entry.data.get(name) or 0
        if type(value) is int and value >= 0:
            return value
        self._harness.ui.warn(f"skipped a corrupt figure ({name}) in the journal of chat {entry.chat}")
        return 0


def _without_retries(entries: Sequence[Entry]) -> Iterator[Entry]:
    """A reply that is applied again, say with `--yes`, cost no second round. Its ticket shows that it is the same."""
    last = None
    for entry in entries:
        if entry.kind == "reply":
            if entry.data.get("ticket") and entry.data == last:
                continue
            last = entry.data
        yield entry


def _covered_by_a_report(entries: Sequence[Entry]) -> set[int]:
    """The prompts and replies whose tokens are in a server's figures, which come between the two."""
    covered: set[int] = set()
    prompt, reported = -1, False
    for n, entry in enumerate(entries):
        if entry.kind == "sent":
            prompt, reported = n, False
        elif entry.kind == "usage":
            covered.add(prompt)
            reported = True
        elif entry.kind == "reply" and reported:
            covered.add(n)
            reported = False
    return covered


def _events(entry: Entry) -> Counter[str]:
    if entry.kind == "reply":
        return Counter(rounds=1)
    if entry.data.get("ok", True):
        return Counter()
    return Counter(failures=1) if entry.kind == "verify" else Counter(refusals=1)


def _own_basis(exact: bool) -> str:
    return "counted" if exact else "estimated"
