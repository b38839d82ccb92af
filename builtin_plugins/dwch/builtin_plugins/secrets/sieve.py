"""An index of outgoing lines. It quickly rules out nearly all the lines that `LineIndex` would not find there."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import itemgetter
from typing import TYPE_CHECKING

from dwch.builtin_plugins.secrets.lines import LONE_VALUE, SHORTEST, SHORTEST_WIDE, cut_lines, unescaped

if TYPE_CHECKING:
    from dwch.builtin_plugins.secrets.skimmer import Skimmer

_START, _END = itemgetter(slice(SHORTEST)), itemgetter(slice(-SHORTEST, None))
_MOST_SEARCHES = 20


class Sieve:
    def __init__(self) -> None:
        self.lines: set[str] = set()
        self._spellings: set[str] = set()
        self._values: set[str] = set()
        self._runs: set[str] = set()
        self._starts: tuple[str, ...] = ()
        self._ends: tuple[str, ...] = ()

    def add(self, text: str) -> None:
        self.lines |= (lines := set(text.splitlines()) - self.lines)
        self._spellings |= (spellings := lines | {unescaped(line) for line in lines if "\\" in line})
        for line in spellings:
            for size in range(SHORTEST if line.isascii() else SHORTEST_WIDE, SHORTEST + 1):
                self._runs.update(line[start : start + size] for start in range(len(line) - size + 1))
        self._values.update(LONE_VALUE.findall(new := "\n".join(lines)))  # in a column, a cell may be shorter
        self._runs |= self._values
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

    def skimmer(self, room: int) -> "Skimmer":
        from dwch.builtin_plugins.secrets.skimmer import Skimmer

        return Skimmer(self._spellings, self._values, self._starts + self._ends, room)

    def _with(self, part: "itemgetter[slice]", pieces: Sequence[str]) -> Iterator[str]:
        return compress(pieces, map(self._runs.__contains__, map(part, pieces)))

    def _holds(self, piece: str) -> bool:
        return all(piece[start : start + SHORTEST] in self._runs for start in range(4, len(piece) - SHORTEST, 4))


def _within(parts: tuple[str, ...], text: str) -> tuple[str, ...]:
    return parts if len(parts) > _MOST_SEARCHES else tuple(filter(text.__contains__, parts))
