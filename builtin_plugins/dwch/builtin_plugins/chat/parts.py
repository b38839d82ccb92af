"""Cutting a long prompt into pastes."""

from __future__ import annotations

import re
from collections.abc import Iterator

HEAD = "<!-- part {number} of {total} -->\n"
_WAIT = (
    "\n<!-- end of part {number} -->\nThat was part {number} of {total} of one message. Wait for the last part: "
    "do nothing yet, and answer with only this line, inside a code fence: <<<REPLY:{ticket}p{number}>>>\n"
)
_LAST = "This is the last part. Read all {total} parts as one message, and answer it.\n"
_RECEIPT = re.compile(r"(\w+)p(\d{1,6})")


def split(text: str, limit: int, ticket: str) -> list[str]:
    """Numbered parts of at most `limit` characters, or the text itself if it fits."""
    if not limit or len(text) <= limit:
        return [text]
    frame = (HEAD + _WAIT).format(number=len(text), total=len(text), ticket=ticket)
    *early, last = _pieces(text, limit - len(frame))
    total = len(early) + 1
    parts = [
        HEAD.format(number=number, total=total) + piece + _WAIT.format(number=number, total=total, ticket=ticket)
        for number, piece in enumerate(early, 1)
    ]
    return [*parts, (HEAD + _LAST).format(number=total, total=total) + last]


def receipt(ticket: str) -> tuple[str, int] | None:
    """The prompt's ticket and the part's number, if this is the ticket of a part."""
    match = _RECEIPT.fullmatch(ticket)
    return (match[1], int(match[2])) if match else None


def _pieces(text: str, room: int) -> Iterator[str]:
    """Cut between lines, and within one only if it is too long for a part."""
    start = 0
    while len(text.rstrip()) - start > room:
        end = text.rfind("\n", start, start + room) + 1 or start + room
        yield text[start:end]
        start = end
    yield text[start:].rstrip() + "\n"
