"""What the index knows of one file: its terms, and the terms of each of its spans. Both are kept as they are stored."""

import re
import struct
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from dwch.builtin_plugins.context.ranking import words
from dwch.builtin_plugins.context.ranking.roles import Role
from dwch.builtin_plugins.context.ranking.spans import Span, cut
from dwch.hookspecs import Symbol

REVISION = 10  # raise it with any change to terms, spans, roles or the reasons to skip a file
OPTIONS = "--"
"""The term under which `Document.defined` counts the command-line options that a file spells out."""

_HEADER = struct.Struct("=5I")  # role, length in terms, cells of the first bag, lines, bytes
# Only source is read to its end. The start of anything else says enough about it.
_HEAD_BYTES = {
    Role.TEST: 64_000,
    Role.AUXILIARY: 64_000,
    Role.VENDORED: 16_000,
    Role.DOCUMENT: 16_000,
    Role.OTHER: 4_000,
}
_OPTION = re.compile(rb"""["'`](?:-\w,? )?--[a-z]""")
_BRANCH = re.compile(rb"[ \t](?:if|elif|for|while|except|case|catch)\b")
_MOST_SPANS = 2**16


def by_code(terms: Iterable[str]) -> dict[int, str]:
    return {words.code(term): term for term in terms}


def exact(name: str) -> str:
    """The term for a definition of just that name."""
    return f"={name}"


class Bag:
    """Counts of terms: sorted codes, then their counts. Unpacking Django's would take 0.08 s."""

    __slots__ = ("_codes", "_counts")

    def __init__(self, cells: memoryview) -> None:
        self._codes, self._counts = cells[: len(cells) // 2], cells[len(cells) // 2 :]

    @staticmethod
    def pack(counts: Mapping[int, int]) -> bytes:
        codes = sorted(counts)
        return array("I", [*codes, *map(counts.__getitem__, codes)]).tobytes()

    def counts(self, wanted: Mapping[int, str]) -> dict[str, int]:
        """How often it holds each of the terms that it holds at all. `wanted` comes from `by_code`."""
        codes, size, found = self._codes, len(self._codes), {}
        candidates = wanted if len(wanted) * 8 < size else wanted.keys() & codes  # whichever takes fewer steps
        for each in candidates:
            if (place := bisect_left(codes, each)) < size and codes[place] == each:
                found[wanted[each]] = self._counts[place]
        return found


class Document:
    __slots__ = ("body", "defined", "key", "length", "lines", "packed", "role", "size")

    def __init__(self, key: str, packed: bytes) -> None:
        cells = memoryview(packed).cast("I")
        self.packed = packed
        self.key = key
        """It names the content, so copies of a file share one document."""
        self.role, self.length, middle, self.lines, self.size = cells[:5]
        self.body = Bag(cells[5 : 5 + middle])
        self.defined = Bag(cells[5 + middle :])
        """The terms of the names that it defines, and the `exact` term of each."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Document) and other.packed == self.packed and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    @staticmethod
    def pack(role: Role, content: bytes, symbols: Sequence[Symbol]) -> bytes:
        counts = words.count(content[: _HEAD_BYTES.get(role)])
        names = [_own_name(symbol) for symbol in symbols if symbol.kind != "variable"]
        defined = {**words.count(" ".join(names).encode(errors="replace")), **{_exact_code(name): 1 for name in names}}
        if role is Role.SOURCE and (options := len(_OPTION.findall(content))):
            defined[words.code(OPTIONS)] = options
        body = Bag.pack(counts)
        lines = content.count(b"\n") + (not content.endswith(b"\n") and bool(content))
        return _HEADER.pack(role, counts.total(), len(body) // 4, lines, len(content)) + body + Bag.pack(defined)


class _Table(msgspec.Struct, array_like=True):
    spans: list[Span]
    lengths: list[int]
    branches: list[int]
    postings: bytes
    """Sorted numbers of 64 bits: a term's code (32), a span's place (16), and its count there (16)."""


_TABLE = msgspec.msgpack.Decoder(_Table)


class SpanTable:
    """The spans of a file, and which of them hold a term."""

    def __init__(self, packed: bytes) -> None:
        table = _TABLE.decode(packed)
        self.spans = table.spans
        self.lengths = table.lengths
        """Of each span, in terms."""
        self.branches = table.branches
        """How many conditions and loops each span has."""
        self._postings = memoryview(table.postings).cast("Q")

    @staticmethod
    def pack(role: Role, content: bytes, symbols: Sequence[Symbol]) -> bytes:
        lines = content.removesuffix(b"\n").split(b"\n")
        spans = cut(lines, symbols, is_prose=role is Role.DOCUMENT)[:_MOST_SPANS]
        postings, lengths, branches = [], [], []
        defined = [Counter[int]() for _ in spans]
        for symbol in symbols:
            if (place := _place(spans, symbol.lines[0])) is not None:
                defined[place][_exact_code(_own_name(symbol))] = 1
        for place, span in enumerate(spans):
            counts = words.count(b" ".join(lines[span.first - 1 : span.last]))
            lengths.append(counts.total())
            code = lines[span.manual[1] if span.manual else span.first - 1 : span.last]
            branches.append(len(_BRANCH.findall(b" ".join(code))))
            counts.update(defined[place])
            postings += [term << 32 | place << 16 | min(number, 0xFFFF) for term, number in counts.items()]
        return msgspec.msgpack.encode(_Table(spans, lengths, branches, array("Q", sorted(postings)).tobytes()))

    def holding(self, term: str) -> Iterator[tuple[int, int]]:
        """The place of each span that holds a term, with its count there."""
        postings, lowest = self._postings, words.code(term) << 32
        start = bisect_left(postings, lowest)
        for posting in postings[start : bisect_left(postings, lowest + (1 << 32), start)]:
            yield posting >> 16 & 0xFFFF, posting & 0xFFFF

    def defining(self, name: str) -> list[int]:
        """The places of the spans that define a name, with all the pieces of a long definition."""
        places = []
        for place, _ in self.holding(exact(name)):
            places.append(place)
            while place + 1 < len(self.spans) and self.spans[place + 1].name == self.spans[place + 1].within != "":
                places.append(place := place + 1)
        return places

    def at(self, line: int) -> int | None:
        """The place of the span that holds a line, or else of the next."""
        return _place(self.spans, line)


def _place(spans: Sequence[Span], line: int) -> int | None:
    place = bisect_left(spans, line, key=lambda span: span.last)
    return place if place < len(spans) else None


def _own_name(symbol: Symbol) -> str:
    return symbol.name.rpartition(".")[2]


def _exact_code(name: str) -> int:
    return words.code(exact(name))
