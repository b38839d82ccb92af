"""The texts in a workbook or a document of Office, which is a zip file of XML."""

import html
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PARTS = ("xl/sharedStrings.xml", "xl/worksheets/sheet", "word/document.xml", "ppt/slides/slide")
_BLOCK = 2**20
_END = re.compile(rb"</(?:si|c|w:p|a:p)>")
# A formula and an index into the table of strings are no text. Eight digits are distinctive, as a telephone number is.
_TEXT = re.compile(rb"<(?:[wa]:)?t(?: [^<>]*+)?>([^<]*+)|<v>(\d{8,}+)<")


def document_cells(file: Path, content: bytes | None = None) -> Iterator[list[str]]:
    """Some cells or paragraphs at a time. The `content` stands in for that on the disk."""
    damage = OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error
    with suppress(*damage), zipfile.ZipFile(file if content is None else io.BytesIO(content)) as archive:
        for name in (each for each in archive.namelist() if each.startswith(_PARTS)):
            with archive.open(name) as part:
                rest = b""
                while block := part.read(_BLOCK):
                    *whole, rest = _END.split(rest[-_BLOCK:] + block)
                    yield [text for each in whole if (text := _text(each))]


def _text(element: bytes) -> str:
    """Each change of the font begins another piece."""
    return html.unescape(b"".join(text or number for text, number in _TEXT.findall(element)).decode(errors="replace"))
