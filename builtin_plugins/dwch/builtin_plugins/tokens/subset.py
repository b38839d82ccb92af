"""A small tokenizer that gives the same counts as a large one, for texts known in advance.

A byte-level BPE merge can apply only where its result occurs in the text. Dropping the merges that cannot occur,
and keeping the order of the others, therefore changes no token. A prompt leaves a few thousand of DeepSeek's
128,000, which compile in a fraction of the time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

_GRAM = 4
_VISIBLE = {*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)}
# Byte-level vocabularies spell each invisible byte as a character from U+0100 on.
_SPELLING = {byte: chr(0x100 + n) for n, byte in enumerate(sorted(set(range(256)) - _VISIBLE))}
_ALPHABET = [_SPELLING.get(byte, chr(byte)) for byte in range(256)]
_PLAIN_MODEL = ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "byte_fallback", "ignore_merges")


class Merges:
    """A tokenizer's merges, filed under the first characters of their results."""

    SPACE = "tokenizer-merges-1"

    def __init__(self, packed: bytes) -> None:
        self._rest, self._letters, self._by_head = msgspec.msgpack.decode(packed)

    @staticmethod
    def pack(content: bytes) -> bytes:
        """The form to cache for a tokenizer file; empty if the reasoning above does not hold for it."""
        rest = msgspec.json.decode(content)
        if not _is_byte_level_bpe(rest):
            return b""
        vocabulary, merges = rest["model"].pop("vocab"), rest["model"].pop("merges")
        by_head = defaultdict(list)
        for rank, merge in enumerate(merges):
            left, right = merge.split(" ") if isinstance(merge, str) else merge
            by_head[(left + right)[:_GRAM]].append(f"{rank} {left} {right}")
        letters = [letter for letter in _ALPHABET if letter in vocabulary]
        return msgspec.msgpack.encode([rest, letters, {head: "\n".join(lines) for head, lines in by_head.items()}])

    def tokenizer_for(self, texts: Sequence[str]) -> str:
        """The JSON of a tokenizer that is good for these texts alone."""
        text = "\n".join(texts)
        grams = _grams(text.encode().decode("latin-1").translate(_SPELLING))
        lines = (line.split(" ") for head in grams & self._by_head.keys() for line in self._by_head[head].split("\n"))
        ranked = sorted((int(rank), left, right) for rank, left, right in lines if (left + right)[-_GRAM:] in grams)
        added = [token for token in self._rest.get("added_tokens", []) if token["content"] in text]
        tokens = [*self._letters, *(token for _, left, right in ranked for token in (left, right, left + right))]
        tokens += [token["content"] for token in added]
        ids = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
        parts = {
            "model": self._rest["model"] | {"vocab": ids, "merges": [merge[1:] for merge in ranked]},
            "added_tokens": [token | {"id": ids[token["content"]]} for token in added],
            "post_processor": None,
        }
        return msgspec.json.encode(self._rest | parts).decode()


def _grams(text: str) -> set[str]:
    """Every substring of up to `_GRAM` characters."""
    longest = {text[start : start + _GRAM] for start in range(len(text))}
    return longest | {gram[:length] for gram in longest for length in range(1, _GRAM)}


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
