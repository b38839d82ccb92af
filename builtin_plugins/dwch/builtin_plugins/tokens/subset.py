"""A small tokenizer that gives the same counts as a large one, for texts known in advance.

A byte-level BPE merge can apply only where its result occurs in the text. Dropping the merges that cannot occur,
and keeping the order of the others, therefore changes no token. A prompt leaves a few thousand of DeepSeek's
128,000, which compile in a fraction of the time.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import accumulate, compress
from typing import Any

import msgspec

_GRAM = 4  # bytes, which are handled as one unsigned int
_VISIBLE = {*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)}
# Byte-level vocabularies spell each invisible byte as a character from U+0100 on.
_SPELLING = {byte: chr(0x100 + n) for n, byte in enumerate(sorted(set(range(256)) - _VISIBLE))}
_ALPHABET = [_SPELLING.get(byte, chr(byte)) for byte in range(256)]
_UNSPELLING = {ord(letter): byte for byte, letter in enumerate(_ALPHABET)}
_PLAIN_MODEL = ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "byte_fallback", "ignore_merges")


class Merges:
    """A tokenizer's merges, with the first, middle and last bytes of each one's result."""

    SPACE = "tokenizer-merges-2"

    def __init__(self, packed: bytes) -> None:
        self._rest, self._letters, self._lines, *tables = msgspec.msgpack.decode(packed)
        self._starts, self._heads, self._middles, self._tails = (memoryview(table).cast("I") for table in tables)

    @staticmethod
    def pack(content: bytes) -> bytes:
        """The form to cache for a tokenizer file; empty if the reasoning above does not hold for it."""
        rest = msgspec.json.decode(content)
        if not _is_byte_level_bpe(rest):
            return b""
        vocabulary, merges = rest["model"].pop("vocab"), rest["model"].pop("merges")
        lines = [merge if isinstance(merge, str) else " ".join(merge) for merge in merges]
        results = [
            line.replace(" ", "").translate(_UNSPELLING).encode("latin-1", "replace").ljust(_GRAM, b"\0")
            for line in lines
        ]
        tables = (
            array("I", accumulate(map(len, lines), initial=0)).tobytes(),
            b"".join([result[:_GRAM] for result in results]),
            b"".join([result[(len(result) - _GRAM) // 2 :][:_GRAM] for result in results]),
            b"".join([result[-_GRAM:] for result in results]),
        )
        letters = [letter for letter in _ALPHABET if letter in vocabulary]
        return msgspec.msgpack.encode([rest, letters, "".join(lines), *tables])

    def tokenizer_for(self, texts: Sequence[str]) -> str:
        """The JSON of a tokenizer that is good for these texts alone."""
        text = "\n".join(texts)
        grams = _grams(text.encode())
        merges = [
            self._lines[self._starts[rank] : self._starts[rank + 1]].split(" ")
            for rank in compress(range(len(self._heads)), map(grams.__contains__, self._heads))
            if self._tails[rank] in grams and self._middles[rank] in grams
        ]
        added = [token for token in self._rest.get("added_tokens", []) if token["content"] in text]
        tokens = [*self._letters, *(token for left, right in merges for token in (left, right, left + right))]
        tokens += [token["content"] for token in added]
        ids = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
        parts = {
            "model": self._rest["model"] | {"vocab": ids, "merges": merges},
            "added_tokens": [token | {"id": ids[token["content"]]} for token in added],
            "post_processor": None,
        }
        return msgspec.json.encode(self._rest | parts).decode()


def _grams(text: bytes) -> set[int]:
    """Every substring of two to `_GRAM` bytes, the shorter ones padded with zeros."""
    padded = memoryview(text + bytes(2 * _GRAM))
    size = (len(text) // _GRAM + 1) * _GRAM
    longest = {gram for start in range(_GRAM) for gram in padded[start : start + size].cast("I")}
    masks = array("I", b"\xff\xff\0\0\xff\xff\xff\0")
    return longest | {gram & mask for mask in masks for gram in longest}


def _is_byte_level_bpe(tokenizer: dict[str, Any]) -> bool:
    """Whether the model sees the text's own bytes, only cut into pieces, and does nothing but merge them."""
    model, splitter = tokenizer["model"], tokenizer.get("pre_tokenizer") or {}
    steps = splitter.get("pretokenizers", [splitter])
    kinds = [step.get("type") for step in steps]
    return (
        model.get("type") == "BPE"
        and not any(model.get(option) for option in (*_PLAIN_MODEL, "unk_token"))
        and tokenizer.get("normalizer") in (None, {"type": "Sequence", "normalizers": []})
        and not tokenizer.get("piece_normalizer")
        and kinds[-1:] == ["ByteLevel"]
        and set(kinds[:-1]) <= {"Split", "Digits", "Punctuation"}
        and not steps[-1].get("add_prefix_space", True)
    )
