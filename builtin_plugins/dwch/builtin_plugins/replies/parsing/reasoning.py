"""The tags around a model's reasoning, whose drafts are not part of its answer."""

import re
from enum import Enum, auto

from dwch._support.lazy_regex import lazy_regex

AFTER_BRACKET = r"/?(?i:think|thinking|thought|thoughts|reasoning)[>▷]"
TAG = f"[<◁]{AFTER_BRACKET}"

_OPENING = lazy_regex(rf"\s*(?!./){TAG}")
CLOSING = lazy_regex(rf"(?<![`'\"])(?=./){TAG}(?![`'\"](?!``))")


class Tag(Enum):
    OPENS = auto()
    CLOSES = auto()
    MAY_CLOSE = auto()
    """It stands in a sentence, which may only be about the tag, or in what may be a line of a broken diff."""


def find_tag(line: str, *, reasoning: bool) -> tuple[Tag, int] | None:
    """The tag in a line of prose, and where it ends. Some chats drop the opening tag, so a closing one can be alone."""
    if not reasoning and (opening := _OPENING.match(line)):
        return Tag.OPENS, opening.end()
    closing = CLOSING.search(line)
    if not closing:
        return None
    before, after = line[: closing.start()], line[closing.end() :]
    if not reasoning and line.startswith((" ", "+", "-")):
        return Tag.MAY_CLOSE, closing.end()
    if reasoning or (not before.strip() and not re.match(" +[a-z]", after)):
        return Tag.CLOSES, closing.end()
    if re.search(TAG, before):
        return None
    return Tag.CLOSES if before.endswith((".", "!", "?", "。")) else Tag.MAY_CLOSE, closing.end()
