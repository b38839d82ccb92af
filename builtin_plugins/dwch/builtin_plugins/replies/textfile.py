"""A file's text apart from its conventions (encoding, BOM, line endings), which are put back on writing."""

from __future__ import annotations

import codecs
import re
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress

from dwch.builtin_plugins.replies.grammar import lines_of
from dwch.hookspecs import RefusedError

_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_DECLARATION = re.compile(rb"(?:[^\n]*\n)??[ \t]*(?:#|<\?xml)[^\n]*?coding[:=][ \t]*[\"']?([-\w.]+)")
_ENDING = re.compile("(\r\n|\r|\n)")
_WESTERN, _UNKNOWN = "cp1252", "ascii"


class TextFile:
    """The lines of a file. Those that are not replaced come back byte for byte."""

    def __init__(self, content: bytes) -> None:
        self._bom = next((bom for bom in _BOMS if content.startswith(bom)), b"")
        content = content[len(self._bom) :]
        self._encoding = _BOMS.get(self._bom) or _declared(content) or ("utf-8" if _is_utf8(content) else "")
        self._undeclared = not self._encoding
        self._encoding = self._encoding or (_WESTERN if _looks_western(content) else _UNKNOWN)
        self._errors = "surrogatepass" if self._encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        try:
            self._text = text = content.decode(self._encoding, self._errors)
        except UnicodeError:
            self._text = text = "\0"
        self.binary = "\0" in text
        if "\r" in text:
            parts = _ENDING.split(text)
            self.lines, self._endings = parts[::2], parts[1::2]
        else:
            self.lines = text.split("\n")
            self._endings = ["\n"] * (len(self.lines) - 1)
        self._unterminated = bool(self.lines[-1])
        if self._unterminated:
            self._endings.append(self._endings[-1] if self._endings else "\n")
        else:
            self.lines.pop()

    def replace(self, start: int, count: int, lines: Sequence[str]) -> None:
        self._require_encodable("".join(lines))
        span = slice(start, start + count)
        self._endings[span] = _inherit(self.lines[span], self._endings[span], lines)
        self.lines[span] = lines

    def encode(self) -> bytes:
        endings = set(self._endings)
        if len(endings) == 1:
            text = self._endings[0].join([*self.lines, ""])
        else:
            text = "".join(map(str.__add__, self.lines, self._endings))
        if self._unterminated and self.lines:
            text = text.removesuffix(self._endings[-1])
        return self._bom + text.encode(self._encoding, self._errors)

    def rewritten(self, body: str) -> bytes:
        """Wholly new content, with this file's BOM and line endings."""
        if self.binary:
            return encode(body)
        if self._undeclared and "\ufffd" in body:
            raise RefusedError("is not UTF-8, and the new text has \ufffd where its characters were; use EDIT")
        lines = lines_of(body.removeprefix("\ufeff") if self._bom else body)
        usual = Counter(self._endings).most_common(1)[0][0] if self._endings else "\n"
        text = "".join(map(str.__add__, lines, _inherit(self.lines, self._endings, lines, usual)))
        declared = self._encoding != "utf-8" and _declared(text.encode("ascii", "replace"))
        return self._bom + encode(text, self._encoding if self._bom else declared or "utf-8")

    def _require_encodable(self, text: str) -> None:
        # Which legacy encoding a file has cannot be told, so only the characters that it holds already are safe.
        if self._undeclared and (new := [each for each in set(text) if not each.isascii() and each not in self._text]):
            raise RefusedError(f"is not UTF-8 and names no encoding, so {min(new)!r} cannot be written; use an escape")
        encode(text, self._encoding)


def encode(text: str, encoding: str = "utf-8") -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise RefusedError(f"{text[error.start]!r} cannot be written in the file's encoding, {encoding}") from None


def _inherit(old: Sequence[str], endings: Sequence[str], new: Sequence[str], usual: str = "") -> list[str]:
    """Endings for new lines. One that stays keeps its own; the others take `usual`, or those of the lines that went."""
    if len(set(endings)) < 2:
        return [endings[0] if endings else "\n"] * len(new)
    places: dict[str, deque[int]] = defaultdict(deque)
    for index, line in enumerate(old):
        places[line].append(index)
    sources = [places[line].popleft() if places[line] else None for line in new]
    gone = iter(sorted(index for left in places.values() for index in left))
    result, source = [], 0
    for kept in sources:
        source = next(gone, source) if kept is None else kept
        result.append(usual if usual and kept is None else endings[source])
    return result


def _declared(content: bytes) -> str:
    """The encoding that a source or XML file names, if its bytes bear that out."""
    match = _DECLARATION.match(content[:1000])
    if match and (content.isascii() or not _is_utf8(content)):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(match[1].decode()).name
            if "<\n".encode(name) == b"<\n" and content.decode(name).encode(name) == content:
                return name
    return ""


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _looks_western(content: bytes) -> bool:
    """Accented letters come singly. Other scripts, and UTF-8, come in runs."""
    return not re.search(rb"[\x80-\xff]{3}|[\xc2-\xdf][\x80-\xbf]", content)
