"""The mask that stands in for a secret, and the text of the files in which secrets are looked for."""

import re
from collections.abc import Iterable

from msgspec import Struct

from dwch._support.conventions import ProjectConventions
from dwch._support.encodings import settled
from dwch.hookspecs import Harness, Text, read_text
from dwch.hookspecs.constants import MASK_PATTERN

WITHHELD_LINE = "withheld-line"
"""The kind of mask for a line of a file that no model may read."""
MASK = re.compile(MASK_PATTERN)
ADVICE = (
    "Text like [dwch-masked:…] hides a credential; the real value is in place. An EDIT may FIND such a line, "
    "and repeat it unchanged or remove it. To change another part of it, FIND only that part. "
    "Never put a mask elsewhere, or other text in its place."
)


class Found(Struct, frozen=True):
    start: int
    end: int
    kind: str


class Findings(Struct):
    """What must be masked because of one file. Both tables give the kind of mask for a value."""

    secret: dict[str, str] = {}
    unless_public: dict[str, str] = {}
    """Values that could be mere names, such as that of a database. Masking those in the code would ruin it."""
    lines: list[str] = []

    def add(self, other: "Findings") -> None:
        self.secret |= other.secret
        self.unless_public |= other.unless_public
        self.lines += other.lines


def masked(text: str, secrets: Iterable[Found]) -> str:
    """Line breaks stay, so that line numbers hold."""
    pieces, position = [], 0
    for found in secrets:
        line_breaks = "\n" * text.count("\n", found.start, found.end)
        pieces += [text[position : found.start], f"[dwch-masked:{found.kind}]", line_breaks]
        position = found.end
    return "".join(pieces) + text[position:]


def text_of(content: bytes) -> str:
    """Nothing, if it is binary."""
    text = _read(content)
    return text.string if text else ""


def readings_of(harness: Harness, path: str, content: bytes) -> set[str]:
    """Each text that a model could get: a program's output is read by a guess, and a file by its named encoding."""
    if not (text := _read(content)):
        return set()
    named = settled(text, content, lambda: ProjectConventions(harness, [path]).encoding_to_read(path))
    return {text.string, named.string}


def _read(content: bytes) -> Text | None:
    """ASCII is the same text in any encoding, so a host's hook need not import the reader's library (15 ms) for it."""
    return Text(content.decode(), "utf-8") if content.isascii() and b"\0" not in content else read_text(content)
