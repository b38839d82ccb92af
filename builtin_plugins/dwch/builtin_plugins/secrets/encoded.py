"""Secrets in base64 or in hexadecimal digits, as in an HTTP header, a Kubernetes manifest or a dump."""

import binascii
from bisect import bisect
from collections.abc import Callable, Iterable
from itertools import accumulate

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.masks import Found

# Full lines of 76, 64 or 60 characters, as the encoders wrap them, and then the rest.
_RUN = lazy_regex(
    r"(?<![A-Za-z0-9+/])(?=[A-Za-z0-9+/]{11})"
    r"(?>[A-Za-z0-9+/]{60}(?:[A-Za-z0-9+/]{4}(?:[A-Za-z0-9+/]{12})?)?\r?\n)*+[A-Za-z0-9+/]*+={0,2}"
)
_HEXADECIMAL = lazy_regex(r"(?:0x)?((?:[0-9A-Fa-f]{2}){8,})")
_SOUND_START = 8


def in_encoded(text: str, find: Callable[[str], Iterable[Found]]) -> list[Found]:
    """Each encoded run in whose decoded text `find` sees a secret."""
    runs = decoded_runs(text)
    spans, ends = list(runs), list(accumulate(map(len, runs.values())))
    found = find("".join(runs.values())) if runs else ()
    return [Found(*spans[bisect(ends, each.start)], each.kind) for each in found]


def decoded_runs(text: str) -> dict[tuple[int, int], str]:
    runs = {}
    for run in _RUN.finditer(text):
        decoded = _decoded("".join(run[0].split()).rstrip("=")).decode(errors="replace")
        if "\N{REPLACEMENT CHARACTER}" not in decoded[:_SOUND_START]:  # most are words or paths, which give no UTF-8
            runs[run.span()] = f"{decoded}\n"
    return runs


def _decoded(digits: str) -> bytes:
    """The end may be damaged: `head` cuts a character in two, or the next line's first word has joined the run."""
    if hexadecimal := _HEXADECIMAL.match(digits):
        return bytes.fromhex(hexadecimal[1])
    return binascii.a2b_base64(f"{digits[:-1] if len(digits) % 4 == 1 else digits}==")
