"""An index of outgoing lines. It quickly rules out nearly all the lines that `LineIndex` would not find there."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import itemgetter

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.lines import LONE_VALUE, SHORTEST, SHORTEST_WIDE, cut_lines

_START, _END = itemgetter(slice(SHORTEST)), itemgetter(slice(-SHORTEST, None))
_ESCAPE = lazy_regex(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}|0010[0-9a-f]{4})|(.))")
_CONTROLS = {"t": "\t", "b": "\b"}
_MOST_SEARCHES = 20


class Sieve:
    def __init__(self) -> None:
        self.lines: set[str] = set()
        self._runs: set[str] = set()
        self._starts: tuple[str, ...] = ()
        self._ends: tuple[str, ...] = ()

    def add(self, text: str) -> None:
        self.lines |= (lines := set(text.splitlines()) - self.lines)
        for line in (*lines, *(_unescaped(line) for line in lines if "\\" in line)):
            for size in range(SHORTEST if line.isascii() else SHORTEST_WIDE, SHORTEST + 1):
                self._runs.update(line[start : start + size] for start in range(len(line) - size + 1))
        self._runs.update(LONE_VALUE.findall(new := "\n".join(lines)))  # in a column, a cell may be shorter
        cut = {wanted for _, _, wanted in cut_lines(new)}
        self._starts += tuple(each[1:] for each in cut if each[0] == "\n")
        self._ends += tuple(each[:-1] for each in cut if each[0] != "\n")

    def choose(self, pieces: Sequence[str], text: str) -> set[str]:
        """Of the lines or cells of a withheld text. There may be millions, so Python looks only at the last few."""
        starts, ends = _within(self._starts, text), _within(self._ends, text)
        chosen = set(filter(self._holds, self._with(_END, list(self._with(_START, pieces)))))
        if starts or ends:
            chosen.update(each for each in pieces if each.startswith(starts) or each.endswith(ends))
        return chosen

    def _with(self, part: "itemgetter[slice]", pieces: Sequence[str]) -> Iterator[str]:
        return compress(pieces, map(self._runs.__contains__, map(part, pieces)))

    def _holds(self, piece: str) -> bool:
        return all(piece[start : start + SHORTEST] in self._runs for start in range(4, len(piece) - SHORTEST, 4))


def _within(parts: tuple[str, ...], text: str) -> tuple[str, ...]:
    return parts if len(parts) > _MOST_SEARCHES else tuple(filter(text.__contains__, parts))


def _unescaped(text: str) -> str:
    """As if all of it were a string of Python or JSON, which writes a rare character as two."""

    def character(escape: re.Match[str]) -> str:
        return _CONTROLS.get(escape[4], escape[4]) if escape[4] else chr(int(escape[1] or escape[2] or escape[3], 16))

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
