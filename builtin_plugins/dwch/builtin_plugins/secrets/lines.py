"""The distinctive lines of a text, and finding any number of them in another text in one pass."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import groupby

from dwch._support.lazy_regex import lazy_regex

Place = tuple[int, int, str]
"""A start and an end in a text, and the line or cell that stands there."""

SHORTEST = 8  # in bytes of UTF-8, so that three Chinese characters are enough
SHORTEST_WIDE = 3
LONGEST = 120
_PIECE = lazy_regex(r"(?m)\S.{0,79}(?:.{0,39}$)?")  # a program may print only the start of a long line
_WORDY = lazy_regex(r"(?:[^\W_][\W_]*+){3}")
_DISTINCT = 12  # a value this long is no part of an ordinary word
_ESCAPED = lazy_regex(r"""[^ -~]|["'\\]""")
# What a test runner leaves of a long string, as in `'the start\\nof i...ts end'`.
_ELLIPSIS = lazy_regex(r"\.\.\.|…")
_EDGE = lazy_regex(r"""["'\n]|\\[nr]""")
_MARGIN = lazy_regex(r"\A(?:(?:\S+?[:-]|\s*)\d+[-:\t]|[E>] |[-+])")
_LINE = lazy_regex(r"[^\r\n]+")
_LONGEST_AROUND = 300
_MOST_ELLIPSES, _MOST_SEARCHES = 200, 200
LONE_VALUE = lazy_regex(r"""(?m)^[ \t"']*+([^\n]*[^\s"',])""")
_SHORTEST_COLUMN = 3
_ESCAPE = lazy_regex(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}|0010[0-9a-f]{4})|(.))")
_CONTROLS = {"t": "\t", "b": "\b"}


def line_list(text: str) -> list[str]:
    """Without their margins, and with the long ones in pieces."""
    lines = list(map(str.strip, text.splitlines()))
    if max(map(len, lines), default=0) > LONGEST:
        long = "\n".join(line for line in lines if len(line) > LONGEST)
        lines = [line for line in lines if len(line) <= LONGEST] + list(map(str.rstrip, _PIECE.findall(long)))
    return lines


def stripped_lines(text: str) -> set[str]:
    return set(line_list(text))


def distinctive_lines(text: str) -> set[str]:
    return set(filter(is_distinctive, stripped_lines(text)))


def is_distinctive(line: str) -> bool:
    """It must be long enough, and must be more than a rule or a bracket."""
    return (len(line) >= SHORTEST or len(line.encode(errors="replace")) >= SHORTEST) and bool(_WORDY.search(line))


def lines_around(text: str, places: Iterable[Place]) -> list[str]:
    """For each place, the line of the text on which it stands, without a margin such as grep's."""
    found = []
    for start, end, _ in places:
        before = text[max(start - _LONGEST_AROUND, 0) : start].rpartition("\n")[2]
        after = text[end : end + _LONGEST_AROUND].partition("\n")[0]
        found.append(f"{_MARGIN.sub('', before)}{text[start:end]}{after}".strip())
    return found


def every_line(text: str) -> list[Place]:
    """The distinctive ones, without their margins."""
    bodies = ((line.start() + len(line[0].rstrip()), _MARGIN.sub("", line[0]).strip()) for line in _LINE.finditer(text))
    return [(end - len(body), end, body) for end, body in bodies if is_distinctive(body)]


def columns(text: str, tables: Collection[set[str]]) -> Iterator[Place]:
    """Several lines in a row that each hold just one cell, as `cut` prints them. Such a cell may be of any length."""
    values = [(*match.span(1), match[1]) for match in LONE_VALUE.finditer(text)]
    printed = {value for _, _, value in values}
    cells = set[str]().union(*(printed & table for table in tables))
    for are_cells, group in groupby(values, lambda place: place[2] in cells):
        if are_cells and len(run := list(group)) >= _SHORTEST_COLUMN:
            yield from run


def cut_lines(text: str) -> Iterator[Place]:
    """What could be the start or the end of a line. A line break stands on the side where the line is whole."""
    for gap in _ELLIPSIS.finditer(text):
        if is_distinctive(before := _EDGE.split(text[max(gap.start() - LONGEST, 0) : gap.start()])[-1].lstrip()):
            yield gap.start() - len(before), gap.start(), f"\n{before}"
        if is_distinctive(after := _EDGE.split(text[gap.end() : gap.end() + LONGEST])[0].rstrip()):
            yield gap.end(), gap.end() + len(after), f"{after}\n"


class LineIndex:
    def __init__(self, lines: Collection[str]) -> None:
        self._lines = lines

    def places(self, text: str) -> Iterator[Place]:
        """Each place where a line stands. It may be escaped, or cut short."""
        if self._lines:
            yield from self._plain.places(text)
            yield from self._escaped.places(text) if "\\" in text else ()
            yield from self._beside_ellipses(text)

    @cached_property
    def _plain(self) -> "_Spellings":
        return _Spellings({line: line for line in self._lines})

    @cached_property
    def _escaped(self) -> "_Spellings":
        lines = filter(_ESCAPED.search, self._lines)
        return _Spellings({spelling: line for line in lines for spelling in _in_strings(line) if spelling != line})

    @cached_property
    def _joined(self) -> str:
        return "\n" + "\n".join(self._lines) + "\n"

    def _beside_ellipses(self, text: str) -> Iterator[Place]:
        lines: dict[str, str] = {}
        for start, end, wanted in cut_lines(text):
            if wanted not in lines and len(lines) < _MOST_ELLIPSES:
                lines[wanted] = self._line_with(wanted)
            if line := lines.get(wanted):
                yield start, end, line

    def _line_with(self, part: str) -> str:
        if (place := self._joined.find(part)) < 0:
            return ""
        return self._joined[self._joined.rfind("\n", 0, place + 1) + 1 : self._joined.find("\n", place + 1)]


class _Spellings:
    """At each place of a text, it tries only the lengths of the spellings that begin as the text does there."""

    def __init__(self, lines: dict[str, str]) -> None:
        self._lines = lines
        self._lengths: dict[int, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for spelling in lines:
            size = SHORTEST if len(spelling) >= SHORTEST else SHORTEST_WIDE
            self._lengths[size][spelling[:size]].add(len(spelling))

    def places(self, text: str) -> Iterator[Place]:
        for size, lengths in self._lengths.items():
            for start in _starts(text, lengths, size):
                for length in lengths[text[start : start + size]]:
                    end = start + length
                    if end <= len(text) and (line := self._lines.get(text[start:end])) and is_apart(text, start, end):
                        yield start, end, line


def _starts(text: str, beginnings: Collection[str], size: int) -> Iterator[int]:
    """Up to a point, a search for each is faster than a look at every place."""
    if len(beginnings) > _MOST_SEARCHES:
        yield from (start for start in range(len(text)) if text[start : start + size] in beginnings)
        return
    for beginning in beginnings:
        start = -1
        while (start := text.find(beginning, start + 1)) >= 0:
            yield start


def _in_strings(line: str) -> set[str]:
    """As Python and JSON write it. Python escapes `'` only in a string that holds `"` too."""
    return {
        repr(line)[1:-1],
        repr(f'{line}"')[1:-2],
        json.dumps(line)[1:-1],
        json.dumps(line, ensure_ascii=False)[1:-1],
    }


def is_apart(text: str, start: int, end: int) -> bool:
    """A short value must be a word of its own. An escape such as `\\n`, `%3D` or a colour may come right before it."""
    if end - start >= _DISTINCT:
        return True
    joined_before = re.search(r"[A-Za-z0-9]\Z", before := text[max(start - 12, 0) : start])
    escaped = re.search(r"(?:\\[nrt]|%[0-9A-F]{2}|\[[\d;]*m)\Z", before)
    return (not joined_before or bool(escaped)) and not re.match(r"[A-Za-z0-9]", text[end : end + 1])


def unescaped(text: str) -> str:
    """As if all of it were a string of Python or JSON, which writes a rare character as two."""

    def character(escape: re.Match[str]) -> str:
        return _CONTROLS.get(escape[4], escape[4]) if escape[4] else chr(int(escape[1] or escape[2] or escape[3], 16))

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
