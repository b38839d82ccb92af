"""What gives one withheld file away: its lines, and its cells if it is a table or holds named values."""

import posixpath
from collections.abc import Iterable, Iterator

from msgspec import Struct

from dwch._support.ignored_files import LOCK_FILES
from dwch.builtin_plugins.secrets.candidates import is_built, is_code, is_settings, is_table
from dwch.builtin_plugins.secrets.lines import LineIndex, Place, columns, is_distinctive
from dwch.builtin_plugins.secrets.withheld import Kind

_BUNDLED = (".js", ".mjs", ".cjs", ".css")
_SITE_FOLDERS = ("_site/", "site/", "public/", "staticfiles/")
_PAGES = (".html", ".xml", ".svg", "index.json")


class Original(Struct):
    path: str
    kind: Kind
    lines: set[str]
    rows: set[str] = set()
    """The lines of a table, without its header. No other file holds one by chance."""
    cells: set[str] = set()
    length: int = 0
    """How many lines the file has, if these may be only a part of them."""

    def distinctive_cells(self) -> Iterator[str]:
        """One plain word, or the text of an error, may be a part of any message."""
        from dwch.builtin_plugins.secrets.logs import holds_verdict

        for cell in self.cells:
            if is_distinctive(cell) and not (cell.isascii() and cell.isalpha()) and not holds_verdict(cell):
                yield cell

    def is_copied_by(self, path: str, share: set[str], *, is_new: bool) -> bool:
        """Whether a file that has these of its lines and cells is a copy, whatever else it holds.

        If its text `is_new`, one line or one cell of a table is enough. Only a program often has one by chance.
        """
        is_chance = self.kind is Kind.IGNORED and is_code(self.path) and is_code(path)
        if is_new and not is_chance and (share & self.lines or (is_table(self.path) and not is_code(path))):
            return True
        return bool(share & self.rows) or 2 * len(share & self.lines) >= max(self.length or len(self.lines), 1)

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
        name, source = posixpath.basename(self.path).lstrip(".#"), posixpath.basename(path)
        if is_older or is_table(self.path):
            return not is_older and is_built(self.path) and name == source
        stem, suffix = posixpath.splitext(source)
        if is_code(path):
            return stem in name or not name.endswith(suffix) or suffix in _BUNDLED
        return name != source and name.startswith((source, f"{stem}.htm"))


class Originals:
    """Some of them, with one index of all their lines and cells."""

    def __init__(self, originals: list[Original]) -> None:
        self.files = originals
        cells = (each.distinctive_cells() for each in originals if each.cells)
        self._index = LineIndex(set[str]().union(*(each.lines for each in originals), *cells))
        self._tables = [each.cells for each in originals if each.cells]

    def places(self, text: str) -> list[Place]:
        return [*self._index.places(text), *(columns(text, self._tables) if self._tables else ())]

    def holders(self, places: Iterable[Place]) -> list[tuple[Original, set[str]]]:
        """Each file that holds any of what stands there, and its share of that."""
        found = {line for _, _, line in places}
        shares = ((each, found & each.lines | found & each.cells) for each in self.files)
        return [(original, share) for original, share in shares if share]


def remnant_of(path: str, lines: set[str]) -> Original:
    """Those that are not distinctive were cells in a column."""
    distinctive = set(filter(is_distinctive, lines))
    return Original(path, Kind.SPREAD, distinctive, cells=lines - distinctive)
