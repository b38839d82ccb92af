"""A placeholder inside a line: the model has begun a long line, and has written an ellipsis for the rest."""

import re
from bisect import bisect_left
from collections.abc import Collection

from dwch.builtin_plugins.replies.text.syntax import ELLIPSIS

_SHORTEST_START, _SHORTEST_REST = 16, 16  # in bytes, since a Chinese character says more than a letter
_SPREAD = re.compile(r"[A-Za-z_$(\[{]")  # as in `...args`
_IN_A_LIST = re.compile(r" *[\],)]| \w+[,)]")  # as in `tuple[int, ...]` and `String... args)`


def shortened_line(removed: Collection[str], added: Collection[str]) -> str:
    """The first added line that is the start of a removed one, then an ellipsis, then less than followed before."""
    cuts = [(line, cut) for line in added if (cut := ELLIPSIS.search(line)) and not _is_syntax(line, cut)]
    ordered = sorted(removed) if cuts else []
    for line, cut in sorted(cuts, key=lambda each: each[0]):
        start = line[: cut.start()].rstrip()
        if _size(start) < _SHORTEST_START:
            continue
        for old in ordered[(first := bisect_left(ordered, start)) : first + 1]:
            rest = old[len(start) :] if old.startswith(start) else ""
            if not ELLIPSIS.search(rest) and _size(rest) >= max(_SHORTEST_REST, _size(line[cut.end() :])):
                return line
    return ""


def _is_syntax(line: str, cut: re.Match[str]) -> bool:
    spreads = _SPREAD.match(line, cut.end()) and not line[: cut.start()][-1:].isalnum()
    return cut[0] == "..." and bool(spreads or _IN_A_LIST.match(line, cut.end()))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
