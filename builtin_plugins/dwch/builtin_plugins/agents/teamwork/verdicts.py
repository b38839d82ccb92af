"""Reading a verdict out of a model's words. It must be explicit, and the gravest one counts."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum

_LINE_START = r"^[ \t*_#>`-]*"
# In capitals and set apart, or in any case after a bracket or a label: a sentence that starts with "Pass" is none.
_VERDICT = re.compile(
    rf"{_LINE_START}(?:(?i:(?:verdict[ *_]*:[ *_`]*\[?|\[)(?P<tagged>pass|accept|fail|reject|concern)(?:ed)?)\b"
    r"|(?P<bare>PASS|ACCEPT|FAIL|REJECT|CONCERN)(?:ED)?(?=[*_`]*(?:[ \t]*$|[.:]| [-–—] )))",
    re.MULTILINE,
)
_LEVEL = re.compile(r"(?:\A|\b(?:level|severity))\W*(info|warn|block)(?:ing|er)?\b", re.IGNORECASE)


class Level(IntEnum):
    PASS = 0
    INFO = 1
    WARN = 2
    BLOCK = 3


@dataclass(frozen=True)
class Ruling:
    level: Level
    text: str


def read(text: str) -> Ruling | None:
    matches = list(_VERDICT.finditer(text))
    if not matches:
        return None
    ends = [*(match.start() for match in matches[1:]), len(text)]
    levels = (
        _level((match["tagged"] or match["bare"]).upper(), text[match.end() : end])
        for match, end in zip(matches, ends, strict=True)
    )
    return Ruling(max(levels), text)


def _level(word: str, rest: str) -> Level:
    if word in ("PASS", "ACCEPT"):
        return Level.PASS
    named = _LEVEL.findall(rest) if word == "CONCERN" else []
    return max((Level[name.upper()] for name in named), default=Level.BLOCK)
