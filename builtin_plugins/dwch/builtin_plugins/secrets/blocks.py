"""Reading a withheld file of any size as blocks of whole lines."""

import io
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from dwch.builtin_plugins.secrets.masks import part_of, readings_of, text_of
from dwch.hookspecs import Harness

_BLOCK, _SNIFFED, _ROWS = 2**17, 2**12, 1000
_LINE_BREAKS = {"\ufeff".encode(name): "\n".encode(name) for name in ("utf-32le", "utf-32be", "utf-16le", "utf-16be")}
_SQLITE = b"SQLite format 3\0"


def has_text(file: Path) -> bool:
    return (start := part_of(file, _SNIFFED)).startswith(_SQLITE) or _is_text(start)


def blocks_of(harness: Harness, path: str, content: bytes | None = None) -> Iterator[str]:
    """Each begins with the file's first line, which may name its columns or its encoding. A binary file has none."""
    file = harness.project / path
    with suppress(OSError), file.open("rb") if content is None else io.BytesIO(content) as source:
        if not _is_text(pending := source.read(_SNIFFED)):
            return
        header, line_break = None, _line_break(pending)
        gap = line_break.replace(b"\n", b" ")
        while pending := pending + source.read(max(_BLOCK - len(pending), 0)):
            length = len(pending)
            if length >= _BLOCK:
                cut = pending.rpartition(line_break)[0] or pending.rpartition(gap)[0]
                length = len(cut) + len(line_break) if cut else length
            yield from _readings(harness, path, (header or b"") + pending[:length])
            if header is None:
                first, found, _ = pending.partition(line_break)
                header = first + found if found else b""
            pending = pending[length:]


def database_cells(file: Path) -> Iterator[list[str]]:
    """The texts in the tables of a SQLite file, some rows at a time. Any other file has none."""
    if part_of(file, len(_SQLITE)) != _SQLITE:
        return
    import sqlite3

    # To read a file that is not in use as immutable takes no lock, and leaves no file beside it.
    mode = "mode=ro" if os.path.exists(f"{file}-wal") else "immutable=1"
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as database:
        database.text_factory = lambda value: value.decode(errors="replace")
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            with suppress(sqlite3.Error):  # as for a virtual table whose module is missing
                cursor = database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
                while rows := cursor.fetchmany(_ROWS):
                    yield [cell for row in rows for cell in row if isinstance(cell, str)]


def _line_break(start: bytes) -> bytes:
    return next((each for mark, each in _LINE_BREAKS.items() if start.startswith(mark)), b"\n")


def _is_text(start: bytes) -> bool:
    """The reader takes a millisecond, so it is asked only about what could be UTF-16 with no mark."""
    if b"\0" not in start or _line_break(start) != b"\n":
        return True
    return (b"\n\0" in start or b"\0\n" in start) and b"\0\0\0\0" not in start and bool(text_of(start))


def _readings(harness: Harness, path: str, block: bytes) -> set[str]:
    """A log may have a hole of NULs, which makes its block look binary."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in block:
            return {block.decode("utf-8-sig")}
    return readings_of(harness, path, block) or {block.decode(errors="replace").replace("\0", "\n")}
