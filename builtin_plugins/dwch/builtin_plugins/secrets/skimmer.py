"""Telling at the speed of a disk that a block of withheld text holds nothing that `Sieve` could choose.

Both texts lose their spaces and quotes, and each mark that can end a cell becomes a line break. A line or a cell then
ends at a line break, and begins after one or after a colon. Only a piece of a long line may begin and end anywhere.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import filterfalse

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from dwch.builtin_plugins.secrets.lines import LONGEST, SHORTEST, is_distinctive, unescaped

# These are bytes, so the rarer spaces and line breaks take a part of other characters with them, in both texts alike.
_SPACES = b" \x1f\xa0\xc2\xe1\x9a\xe2\x9f\xe3\xaf\x80\x81\x82\x83\x84\x86\x87\x88\x89\x8a"
_ENDS = b"\r\v\f\x1c\x1d\x1e\x85\xa8\xa9\t,;|]}"
_DROPPED = _SPACES + b'"/[{'
_TO_BREAKS = bytes.maketrans(_ENDS, b"\n" * len(_ENDS))
_TO_SPACES = bytes.maketrans(_SPACES + b"\t", b" " * (len(_SPACES) + 1))
# A piece of a long line has 32 characters or more, unless it lies beside such a gap. So it holds one of these runs.
_GAP, _RUN, _STEP = b" " * 9, 28, 5
_FEWEST_LENGTHS, _MOST_LENGTHS = 2, 24
_FEW_PATTERNS = 50_000  # the fastest form takes some kilobytes for each
_STRETCH = re.compile(r"(?s:.){1,2000}.*\n?")


class Skimmer:
    def __init__(self, lines: Collection[str], whole: Collection[str], parts: Collection[str], room: int) -> None:
        """A cell may be any part of the `lines`, be one of the `whole` values, or hold one of the `parts`.

        With more `room` for patterns, it compares more of each cell, and so passes over more blocks.
        """
        lengths = min(room // (2 * sum(map(len, lines)) + 1), _MOST_LENGTHS)
        patterns = {b"\n"}  # with too little room, it rules out nothing
        runs = set[bytes]()
        if lengths >= _FEWEST_LENGTHS:
            patterns = {pattern for line in lines for pattern in _cells(line, SHORTEST + lengths)}
            patterns.update(each for value in map(_plain, whole) if value.strip(b"\n:") for each in _as_cell(value))
            patterns.update(_plain(part) or b"\n" for part in parts)
            runs = {run for line in lines for run in _runs(line) if run}
        self._is_of_use = b"\n" not in patterns
        self._in_short_lines, self._in_any_lines = _search_for(patterns), _search_for(patterns | runs)

    def rules_out(self, text: str) -> bool:
        return self._is_of_use and self._lacks(text) and ("\\" not in text or self._lacks(_unescaped(text)))

    def narrowed(self, text: str) -> str:
        """Without the stretches of lines that it rules out. A quote that spans two of them keeps all."""
        stretches = _STRETCH.findall(text)
        if any(each.count('"') % 2 for each in stretches):
            return text
        return "".join(filterfalse(self.rules_out, stretches))

    def _lacks(self, text: str) -> bool:
        content = text.encode(errors="surrogatepass")
        plain = b"\n%b\n" % content.translate(_TO_BREAKS, _DROPPED)
        if not self._in_any_lines.find_matches_as_indexes(plain) and _GAP not in content.translate(_TO_SPACES):
            return True
        return not self._in_short_lines.find_matches_as_indexes(plain) and max(map(len, text.split("\n"))) <= LONGEST


def _search_for(patterns: set[bytes]) -> BytesAhoCorasick:
    form = Implementation.DFA if len(patterns) <= _FEW_PATTERNS else Implementation.ContiguousNFA
    return BytesAhoCorasick(patterns, MatchKind.Standard, form)


def _plain(text: str) -> bytes:
    return text.encode(errors="surrogatepass").translate(_TO_BREAKS, _DROPPED)


def _as_cell(value: bytes) -> tuple[bytes, bytes]:
    return b"\n%b\n" % value, b":%b\n" % value


def _runs(line: str) -> Iterator[bytes]:
    runs = (line[start : start + _RUN] for start in range(0, len(line) - _RUN + 1, _STEP))
    return (_plain(run) for run in runs if _GAP.decode() not in run)


def _cells(line: str, size: int) -> Iterator[bytes]:
    """Each cell of under `size` bytes that the line could hold, and the end of each longer one."""
    plain = _plain(line)
    yield from (plain[start : start + size] + b"\n" for start in range(len(plain) - size + 1))
    for start in (start for start, character in enumerate(line) if not character.isspace()):
        for end in range(start + 1, min(start + LONGEST, len(line)) + 1):
            if len(value := _plain(cell := line[start:end])) >= size:
                break
            if not cell[-1].isspace() and is_distinctive(cell):
                yield from _as_cell(value)


def _unescaped(text: str) -> str:
    """As if it were one string of JSON. A slash stands in for a quote, as it may follow a backslash too."""
    with suppress(ValueError):
        return str(json.loads('"{}"'.format(text.replace('"', "/")), strict=False))
    return unescaped(text)  # slower, but it takes any text
