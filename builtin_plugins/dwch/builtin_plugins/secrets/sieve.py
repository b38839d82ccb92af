"""An index of one outgoing text. It quickly rules out nearly all the lines that `LineIndex` would not find there."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress
from operator import itemgetter

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.lines import LONE_VALUE, cut_lines

_SIZE = 8  # no distinctive line has fewer bytes
_START, _END = itemgetter(slice(_SIZE)), itemgetter(slice(-_SIZE, None))
_ESCAPE = lazy_regex(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}|0010[0-9a-f]{4})|(.))")
_CONTROLS = {"t": "\t", "b": "\b"}


def marks(lines: Iterable[str], *, at_end: bool = False) -> Iterator[int]:
    """For each, a number for its first bytes or its last."""
    return map(hash, map(_END if at_end else _START, map(str.encode, lines)))


class Sieve:
    def __init__(self, text: str) -> None:
        text = text.encode(errors="replace").decode()
        spelled = f"{text}\n{_unescaped(text)}" if "\\" in text else text
        content = b"\n".join(set(spelled.encode().split(b"\n")))
        self._runs = {hash(content[start : start + _SIZE]) for start in range(len(content))}
        self._runs.update(marks(LONE_VALUE.findall(text)))  # in a column, a cell may be shorter
        cut = {wanted for _, _, wanted in cut_lines(text)}
        self._starts = tuple(each[1:] for each in cut if each[0] == "\n")
        self._ends = tuple(each[:-1] for each in cut if each[0] != "\n")
        self.marks = {False: self._runs} | ({True: set(marks(self._ends, at_end=True))} if self._ends else {})
        """A line can stand in the text only if it has one of these, by `at_end`."""

    def choose(self, lines: set[str]) -> Iterator[str]:
        begun = compress(lines, map(self._runs.__contains__, marks(lines)))
        yield from (line for line in begun if self._holds(line.encode()) or line.startswith(self._starts))
        if self._ends:
            yield from (line for line in lines if line.endswith(self._ends))

    def _holds(self, line: bytes) -> bool:
        runs = self._runs
        if hash(line[-_SIZE:]) not in runs:
            return False
        return all(hash(line[start : start + _SIZE]) in runs for start in range(_SIZE, len(line) - _SIZE, _SIZE))


def _unescaped(text: str) -> str:
    """As if all of it were a string of Python or JSON, which writes a rare character as two."""

    def character(escape: re.Match[str]) -> str:
        return _CONTROLS.get(escape[4], escape[4]) if escape[4] else chr(int(escape[1] or escape[2] or escape[3], 16))

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
