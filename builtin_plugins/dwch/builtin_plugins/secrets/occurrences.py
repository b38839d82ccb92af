"""Where a known secret stands in a text, whole or in part."""

from collections.abc import Iterator

from dwch.builtin_plugins.secrets.lines import is_apart
from dwch.builtin_plugins.secrets.values import is_random

_PIECE = 8  # each part that is twice as long holds one of the value's pieces
_MOST_PIECES = 256  # each costs a search of the text
_OPENING = 24


def places(value: str, text: str) -> Iterator[tuple[int, int]]:
    """A short value must be a word of its own."""
    start = text.find(value)
    while start >= 0:
        if is_apart(text, start, end := start + len(value)):
            yield start, end
        start = text.find(value, end)
    if len(value) > 2 * _PIECE:
        # A program may shorten a long value, or wrap it over lines. Other parts, such as `https://`, are no secret.
        for start, end in _parts(value, text):
            if is_random(part := text[start:end]) or is_random(part[:_OPENING]):
                yield start, end


def _parts(value: str, text: str) -> Iterator[tuple[int, int]]:
    offsets = range(0, len(value) - _PIECE + 1, max(_PIECE, len(value) // _MOST_PIECES))
    ends: dict[int, int] = {}  # of the parts that are found, by where the whole value would start
    for piece, offset in {value[offset : offset + _PIECE]: offset for offset in offsets}.items():
        start = text.find(piece)
        while start >= 0:
            shift, end = start - offset, start + _PIECE
            if end > ends.get(shift, 0):
                while start > max(shift, 0) and text[start - 1] == value[start - 1 - shift]:
                    start -= 1
                while end < min(shift + len(value), len(text)) and text[end] == value[end - shift]:
                    end += 1
                ends[shift] = end
                yield start, end
            start = text.find(piece, end)
