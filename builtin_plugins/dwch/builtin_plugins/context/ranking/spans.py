"""Cutting a file into spans: whole definitions, and passages of what lies between them."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from dwch.hookspecs import Symbol


class Kind(IntEnum):
    PASSAGE = 0
    IMPORTS = 1
    DEFINITION = 2
    HEADER = 3
    """A class, up to its first method."""
    PIECE = 4
    """Some statements of a definition that is too long for any prompt to spare the room."""


class Span(NamedTuple):
    first: int
    last: int
    """Counted from 1. Only empty lines lie between one span and the next."""
    size: int
    """In bytes."""
    kind: Kind
    name: str
    """Of the definition that it is, or is a piece of."""
    within: str
    """The name of the definition that began in an earlier span and holds this one."""
    manual: tuple[int, int, int, int] | None = None
    """A long docstring, without which the code is still whole: its first and last line, the bytes above it, its own."""

    @property
    def code_size(self) -> int:
        return self.size - (self.manual[3] if self.manual else 0)


class _Start(NamedTuple):
    line: int  # counted from 0
    kind: Kind
    name: str = ""
    within: str = ""


_LONGEST_DEFINITION = 300  # lines, as are the next four
_LONGEST_PASSAGE = 80
_SMALL_CLASS = 30
_SHORT_PASSAGE = 20
_SHORT_VALUE = 3
_BYTES_A_LINE = 60  # a few very long lines count as many
_LONG_MANUAL = 600  # bytes
_DEEPEST = 8
_MOST_SYMBOLS = 20_000
_LINES_AMONG_IMPORTS = 8

_CALLABLE = ("function", "method")
_PREAMBLE = re.compile(rb"\s*(#(?!\s*include)|//|/\*|\*|@|--|\[\w)")  # a comment, a decorator or an attribute
_CLOSER = re.compile(rb"\s*([)\]}]|end\b|else\b|elif\b|except\b|finally\b|</)")
_FILLER = re.compile(rb"[\s)\]};,]*(end)?\s*")
_IMPORT = re.compile(
    rb"(import|from|use|using|package|require|require_relative|extern crate|#\s*include)\b|.{0,80}= require\("
)
_COMMENT_ABOVE = re.compile(rb"(?P<manual>(?>[ \t]*(?:// |//\n|///|/\*|\*).*\n)++)(?=.)")
_DOCSTRING = re.compile(
    rb"(?:.*\n){0,60}?.*:[ \t\r]*\n(?P<manual>[ \t]*r?(?P<quotes>\"\"\"|''')(?s:.*?)(?P=quotes).*\n)"
)
_HEADING = re.compile(rb"(#{1,6}|={1,6}) +\S")
_UNDERLINE = re.compile(rb"([-=~^*\"+])\1\1+\s*")


def cut(lines: Sequence[bytes], symbols: Sequence[Symbol], *, is_prose: bool = False) -> list[Span]:
    """In order. Together they hold every line that is not empty."""
    text = _Lines(lines, is_prose)
    starts = list(_by_definitions(text, symbols[:_MOST_SYMBOLS])) or [_Start(0, Kind.PASSAGE)]
    if not is_prose and starts[0].kind is Kind.PASSAGE:
        starts[:1] = _around_imports(text, starts[1].line if len(starts) > 1 else len(lines))
    spans = []
    for start, end in zip(starts, [*(each.line for each in starts[1:]), len(lines)], strict=True):
        longest = _LONGEST_PASSAGE if start.kind is Kind.PASSAGE else _LONGEST_DEFINITION
        edges = [start.line, end] if text.fits(start.line, end, longest) else text.passages(start.line, end)
        kind = Kind.PIECE if start.kind is Kind.DEFINITION and len(edges) > 2 else start.kind
        for first, after in pairwise(edges):
            within = start.name if start.name and first > start.line else start.within
            if filled := [number for number in range(first, after) if lines[number].strip()]:
                manual = text.manual(filled[0], filled[-1] + 1) if start.name and first == start.line else None
                size = text.size(first, after)
                spans.append(Span(filled[0] + 1, filled[-1] + 1, size, kind, start.name, within, manual))
    return spans


class _Lines:
    """Lines are counted from 0 here, and a range leaves out its end."""

    def __init__(self, lines: Sequence[bytes], is_prose: bool) -> None:
        self.lines = lines
        self._is_prose = is_prose
        self._offsets = [0, *accumulate(len(line) + 1 for line in lines)]

    def size(self, start: int, end: int) -> int:
        return self._offsets[end] - self._offsets[start]

    def fits(self, start: int, end: int, lines: int) -> bool:
        return end - start <= lines and self.size(start, end) <= lines * _BYTES_A_LINE

    def manual(self, start: int, end: int) -> tuple[int, int, int, int] | None:
        """The docstring of a definition, or the comment above it, if that is long."""
        if self.size(start, end) < _LONG_MANUAL:
            return None
        text = b"\n".join(self.lines[start:end]) + b"\n"
        found = _COMMENT_ABOVE.match(text) or _DOCSTRING.match(text)
        if not found or (size := len(found["manual"])) < _LONG_MANUAL:
            return None
        first = start + text.count(b"\n", 0, found.start("manual"))
        return first + 1, first + found["manual"].count(b"\n"), found.start("manual"), size

    def passages(self, start: int, end: int, depth: int = 0) -> list[int]:
        """The edges of the passages of a range, from `start` to `end`. Short neighbours stay together."""
        breaks = self._breaks(start, end) if depth < _DEEPEST else []
        edges = [start]
        for first, after in pairwise([start, *(breaks or range(start + 1, end)), end]):
            if first > edges[-1] and not self.fits(edges[-1], after, _SHORT_PASSAGE):
                edges.append(first)
            if after - first > 1 and not self.fits(first, after, _LONGEST_PASSAGE):
                edges += self.passages(first, after, depth + 1)[1:]
        return edges if edges[-1] == end else [*edges, end]

    def _breaks(self, start: int, end: int) -> list[int]:
        """The best places to cut: headings, or else the least indented of the lines that begin something."""
        lines = self.lines
        filled = [n for n in range(start + 1, end) if lines[n].strip() and not _CLOSER.match(lines[n])]
        openings = [n for n in filled if not lines[n - 1].strip()]
        if self._is_prose and (headings := [n for n in openings if self._is_heading(n)]):
            return headings
        # A comment or a decorator stays with the statement below it.
        starts = openings or [n for n in filled if self._is_prose or not _PREAMBLE.match(lines[n - 1])]
        indents = {n: len(lines[n]) - len(lines[n].lstrip()) for n in starts}
        least = min(indents.values(), default=0)
        return [n for n, indent in indents.items() if indent == least]

    def _is_heading(self, number: int) -> bool:
        below = self.lines[number + 1 : number + 2]
        return bool(_HEADING.match(self.lines[number])) or any(map(_UNDERLINE.fullmatch, below))


def _by_definitions(text: _Lines, symbols: Sequence[Symbol]) -> Iterator[_Start]:
    """Where each definition starts, and where the passages between them do."""
    lines, reached = text.lines, 0
    holders: list[Symbol] = []
    in_header = False

    def between(end: int) -> Iterator[_Start]:
        """What follows a definition, if that is more than the brackets that close it."""
        first = next((n for n in range(reached, end) if not _FILLER.fullmatch(lines[n])), end)
        if first < end and not in_header:
            within = next((each.name for each in reversed(holders) if first < each.lines[1]), "")
            yield _Start(first if reached else 0, Kind.PASSAGE, within=within)

    owners = {each.name.rpartition(".")[0] for each in symbols if each.kind in _CALLABLE}
    ordered = sorted(symbols, key=lambda each: (each.lines[0], -each.lines[1]))
    for symbol, following in zip(ordered, [*ordered[1:], None], strict=False):
        first, end = symbol.lines[0] - 1, min(symbol.lines[1], len(lines))
        is_value = symbol.kind not in (*_CALLABLE, "class")
        if not reached <= first < end or (is_value and end - first <= _SHORT_VALUE):
            continue
        while first > reached and _PREAMBLE.match(lines[first - 1]):
            first -= 1
        yield from between(first)
        holders[:] = [each for each in holders if first < each.lines[1]]
        has_methods = symbol.name in owners and following is not None and following.lines[0] <= end
        in_header = has_methods and end - first > _SMALL_CLASS
        kind = Kind.HEADER if in_header else Kind.DEFINITION
        yield _Start(first, kind, symbol.name, holders[-1].name if holders else "")
        holders += [symbol] if in_header else []
        reached = symbol.lines[0] if in_header else end
    yield from between(len(lines))


def _around_imports(text: _Lines, end: int) -> list[_Start]:
    """The head of a file: what stands before the imports, the imports, and what follows them."""
    lines = text.lines
    margin = [n for n in range(end) if lines[n][:1].strip() and not _PREAMBLE.match(lines[n])]
    places = [place for place, n in enumerate(margin) if _IMPORT.match(lines[n])]
    if not places:
        return [_Start(0, Kind.PASSAGE)]
    last = next((one for one, other in pairwise(places) if other - one > _LINES_AMONG_IMPORTS), places[-1])
    first = margin[places[0]]
    after = next((n for n in margin[last + 1 :] if not _CLOSER.match(lines[n])), end)
    while margin[last] + 1 < after < end and _PREAMBLE.match(lines[after - 1]):
        after -= 1
    before = [_Start(0, Kind.PASSAGE)] if first > _SHORT_VALUE else []
    rest = [_Start(after, Kind.PASSAGE)] if after < end else []
    return [*before, _Start(first if before else 0, Kind.IMPORTS), *rest]
