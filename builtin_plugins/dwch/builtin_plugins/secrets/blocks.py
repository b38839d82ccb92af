"""Reading a withheld file of any size as blocks of whole lines."""

import io
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dwch._support.project_files import part_of
from dwch.builtin_plugins.secrets.candidates import DOCUMENTS, unpacked_name
from dwch.builtin_plugins.secrets.masks import readings_of, text_of
from dwch.hookspecs import Harness

_BLOCK, _SNIFFED = 2**17, 2**12
_LINE_BREAKS = {"\ufeff".encode(name): "\n".encode(name) for name in ("utf-32le", "utf-32be", "utf-16le", "utf-16be")}
_SQLITE, _GZIP = b"SQLite format 3\0", b"\x1f\x8b\x08"


def has_text(file: Path) -> bool:
    start = part_of(file, _SNIFFED)
    return start.startswith((_SQLITE, _GZIP)) or file.suffix.lower() in DOCUMENTS or _is_text(start)


def is_database(file: Path, content: bytes | None = None) -> bool:
    return (part_of(file, len(_SQLITE)) if content is None else content).startswith(_SQLITE)


def blocks_of(harness: Harness, path: str, content: bytes | None = None) -> Iterator[str]:
    """Each begins with the file's first line, which may name its columns or its encoding. A binary file has none."""
    file = harness.project / path
    if content is None and not os.path.isfile(file):  # a pipe may have taken its place
        return
    with suppress(OSError, EOFError, zlib.error), file.open("rb") if content is None else io.BytesIO(content) as raw:
        source = _unpacked(raw)
        if not _is_text(pending := source.read(_SNIFFED)):
            return
        header, line_break = None, _line_break(pending)
        gap = line_break.replace(b"\n", b" ")
        while pending := pending + source.read(max(_BLOCK - len(pending), 0)):
            length = len(pending)
            if length >= _BLOCK:
                cut = pending.rpartition(line_break)[0] or pending.rpartition(gap)[0]
                cut = _whole_rows(cut, line_break) if unpacked_name(path).endswith((".csv", ".tsv")) else cut
                length = len(cut) + len(line_break) if cut else length
            yield from sorted(_readings(harness, path, (header or b"") + pending[:length]))
            if header is None:
                first, found, _ = pending.partition(line_break)
                header = first + found if found else b""
            pending = pending[length:]


def _unpacked(source: io.BufferedIOBase) -> io.BufferedIOBase:
    is_packed = source.read(len(_GZIP)) == _GZIP
    source.seek(0)
    if not is_packed:
        return source
    import gzip

    return gzip.GzipFile(fileobj=source)


def _whole_rows(lines: bytes, line_break: bytes) -> bytes:
    """A quoted cell may span lines, and a cut in it would make the next block's quotes close where they open."""
    end, quotes = len(lines), lines.count(b'"')
    while quotes % 2 and (start := lines.rfind(line_break, len(lines) // 2, end)) > 0:
        end, quotes = start, quotes - lines.count(b'"', start, end)
    return lines if quotes % 2 else lines[:end]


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
