"""What gives one withheld file away: its lines and, if it is a table, its cells."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from msgspec import Struct

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.candidates import is_built, is_code, is_settings, is_table
from dwch.builtin_plugins.secrets.lines import LineIndex, Place, columns, is_distinctive, stripped_lines
from dwch.builtin_plugins.secrets.withheld import Kind

_BUNDLED = (".js", ".mjs", ".cjs", ".css")
LOCK_FILES = (".lock", "-lock.json", "-lock.yaml", ".lock.json", "-shrinkwrap.json")
_SITE_FOLDERS = ("_site/", "site/", "public/", "staticfiles/")
_PAGES = (".html", ".xml", ".svg", "index.json")
_FEWEST_CELLS = 10
_JSON_STRING = lazy_regex(r'"((?:[^"\\\n]|\\.)*+)"( *:)?')


class Original(Struct):
    path: str
    kind: Kind
    lines: set[str]
    rows: set[str] = set()
    """The lines of a table, without its header. No other file holds one by chance."""
    cells: set[str] = set()
    length: int = 0
    """How many lines the file has, if these are only a part of them."""

    def add(self, other: "Original") -> None:
        self.lines |= other.lines
        self.rows |= other.rows
        self.cells |= other.cells

    def only(self, choose: Callable[[set[str]], Iterable[str]]) -> "Original":
        """The chosen cells, and the chosen lines that are distinctive."""
        lines = set(filter(is_distinctive, choose(self.lines)))
        return Original(self.path, self.kind, lines, lines & self.rows, set(choose(self.cells)))

    def distinctive_cells(self) -> Iterator[str]:
        """One plain word, or the text of an error, may be a part of any message."""
        from dwch.builtin_plugins.secrets.logs import holds_verdict

        for cell in self.cells:
            if is_distinctive(cell) and not (cell.isascii() and cell.isalpha()) and not holds_verdict(cell):
                yield cell

    def is_copied_by(self, path: str, share: set[str], *, is_new: bool) -> bool:
        """Whether a file that has these of its lines and cells is a copy, whatever else it holds.

        If its text `is_new`, one line is enough. Only two programs often share a line by chance.
        """
        is_chance = self.kind is Kind.IGNORED and is_code(self.path) and is_code(path)
        if is_new and not is_chance and not share.isdisjoint(self.lines):
            return True
        is_converted = len(share & self.cells) >= _FEWEST_CELLS and not is_code(path)  # as from CSV to JSON
        return (
            is_converted or bool(share & self.rows) or 2 * len(share & self.lines) >= (self.length or len(self.lines))
        )

    def may_be_made_from(self, path: str, *, is_older: bool = False) -> bool:
        """Whether it could be a backup of that readable file, or a tool's output for it, and so not its original.

        If it `is_older` than that file, a likely name is not enough.
        """
        if self.kind is Kind.SPREAD:
            return False
        is_page = self.kind is not Kind.HIDDEN and self.path.startswith(_SITE_FOLDERS) and self.path.endswith(_PAGES)
        if is_page or self.path.endswith(LOCK_FILES):
            return True
        if is_settings(self.path):
            return False
        if self.kind is Kind.HIDDEN:
            return is_built(self.path) and is_code(path)
        if is_built(self.path) or is_table(self.path) or is_older:
            return is_built(self.path)
        name, source = posixpath.basename(self.path).lstrip(".#"), posixpath.basename(path)
        stem, suffix = posixpath.splitext(source)
        if is_code(path):
            return stem in name or not name.endswith(suffix) or suffix in _BUNDLED
        return name != source and name.startswith((source, f"{stem}.htm"))


class Originals:
    """Some of them, with one index of all their lines and cells."""

    def __init__(self, originals: list[Original]) -> None:
        self._originals = originals
        cells = (each.distinctive_cells() for each in originals if each.cells)
        self._index = LineIndex(set[str]().union(*(each.lines for each in originals), *cells))
        self._tables = [each.cells for each in originals if each.cells]

    def places(self, text: str) -> list[Place]:
        return [*self._index.places(text), *(columns(text, self._tables) if self._tables else ())]

    def holders(self, places: Iterable[Place]) -> list[tuple[Original, set[str]]]:
        """Each file that holds any of what stands there, and its share of that."""
        found = {line for _, _, line in places}
        shares = ((each, found & each.lines | found & each.cells) for each in self._originals)
        return [(original, share) for original, share in shares if share]


def original_of(path: str, kind: Kind, readings: Iterable[str]) -> Original:
    """With all of its lines, distinctive or not."""
    found = Original(path, kind, set())
    for text in readings:
        found.add(_reading(path, kind, text))
    return found


def remnant_of(path: str, lines: set[str]) -> Original:
    """Those that are not distinctive were cells in a column."""
    distinctive = set(filter(is_distinctive, lines))
    return Original(path, Kind.SPREAD, distinctive, cells=lines - distinctive)


def _reading(path: str, kind: Kind, text: str) -> Original:
    from dwch.builtin_plugins.secrets.logs import data_in_log

    found = Original(path, kind, data_in_log(path, text) if kind is Kind.LOG else stripped_lines(text))
    if path.lower().endswith((".jsonl", ".ndjson")):
        found.rows, found.cells = found.lines, {value for value, is_key in _JSON_STRING.findall(text) if not is_key}
    elif path.lower().endswith((".csv", ".tsv")):
        import csv

        header, *rows = text.splitlines() or [""]
        if (delimiter := max(",\t;|", key=header.count)) in header:
            found.rows = found.lines - stripped_lines(header)
        with suppress(csv.Error):  # as for a quote that is never closed
            found.cells.update(map(str.strip, chain.from_iterable(csv.reader(rows, delimiter=delimiter))))
    return found
