"""What to look for, in two forms: exactly in text, and roughly but quickly in the journal's raw bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

_BEFORE, _AFTER = 80, 160


class Query:
    def __init__(self, text: str, *, case_sensitive: bool) -> None:
        self._exact = re.compile(re.escape(text), 0 if case_sensitive else re.IGNORECASE)
        self._fold = not case_sensitive and any(_is_cased(letter) and letter.isascii() for letter in text)
        self._needle = _raw(text).lower() if self._fold else _raw(text)
        self._either_case = None
        if not case_sensitive and any(_is_cased(letter) and not letter.isascii() for letter in text):
            self._either_case = re.compile(b"".join(map(_in_either_case, text)))

    def candidates(self, chunk: bytes) -> Iterator[bytes]:
        """The lines that may hold it."""
        folded = chunk.lower() if self._fold else chunk
        end = 0
        while (found := self._find(folded, end)) >= 0:
            end = chunk.index(b"\n", found) + 1
            yield chunk[chunk.rfind(b"\n", 0, found) + 1 : end]

    def snippet(self, text: str) -> str:
        """The text around the first match, on one line, or nothing."""
        if not (match := self._exact.search(text)):
            return ""
        start, end = max(match.start() - _BEFORE, 0), match.end() + _AFTER
        return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))

    def _find(self, chunk: bytes, start: int) -> int:
        if self._either_case:
            match = self._either_case.search(chunk, start)
            return match.start() if match else -1
        return chunk.find(self._needle, start)


def _raw(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="backslashreplace")


def _is_cased(letter: str) -> bool:
    return letter.lower() != letter.upper()


def _in_either_case(letter: str) -> bytes:
    """`bytes.lower` folds ASCII alone, so other letters are spelt out in each of their forms."""
    forms = {letter, letter.lower(), letter.upper(), letter.upper().lower()}
    if letter.upper() == "Σ":
        forms |= set("σς")
    return b"(?:%s)" % b"|".join(sorted({re.escape(_raw(form).lower()) for form in forms}))
