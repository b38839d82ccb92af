"""Exact counts from a tokenizer file, by the cheapest way that gives them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from tokenizers import CompiledTokenizer, Tokenizer

from dwch.builtin_plugins.tokens.subset import Merges
from dwch.hookspecs import Cache, DwchError, digest

SAMPLE = "def greet(name):\n    return f'你好, {name}'\n"

_BATCH_CHARACTERS = 2**20  # the library holds every token of a batch in memory
# Measured with DeepSeek's file. Text repeats itself, so a subset's cost grows more slowly than the text's length.
_SUBSET_COST_EXPONENT = 0.65
_WHOLE_COST = 8_000


class Encoder:
    """It makes small tokenizers for the texts at hand, until loading the whole one would have been as cheap."""

    def __init__(self, path: Path, cache: Cache | None) -> None:
        status = path.stat()
        self.identity = digest(f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")[:16]
        self._path = path
        self._cache = cache
        self._spent = 0.0

    def count(self, texts: Sequence[str]) -> list[int]:
        # The library rejects a lone surrogate, which a prompt spells out in this way.
        texts = [text if text.isascii() else text.encode(errors="backslashreplace").decode() for text in texts]
        self._spent += (200 + sum(map(len, texts))) ** _SUBSET_COST_EXPONENT
        try:
            if self._spent <= _WHOLE_COST and self._merges:
                tokenizer = _compiled(Tokenizer.from_str(self._merges.tokenizer_for(texts)))
            else:
                tokenizer = _whole(self._path, self.identity)
            batches = (tokenizer.encode_batch(batch, add_special_tokens=False) for batch in _batches(texts))
            return [len(encoding) for batch in batches for encoding in batch]
        except Exception as error:  # the library raises plain exceptions
            raise DwchError(f"{self._path} is not a usable tokenizer: {error}", hint="replace or delete it") from None

    @cached_property
    def _merges(self) -> Merges | None:
        if not self._cache:
            return None
        packed = self._cache.get(Merges.SPACE, [self.identity]).get(self.identity)
        if packed is None:
            packed = Merges.pack(self._path.read_bytes())
            self._cache.put(Merges.SPACE, {self.identity: packed})
        return Merges(packed) if packed else None


@lru_cache(maxsize=1)
def _whole(path: Path, identity: str) -> CompiledTokenizer:
    """Kept for the process, as a loop makes its services afresh for each turn."""
    return _compiled(Tokenizer.from_file(str(path)))


def _compiled(tokenizer: Tokenizer) -> CompiledTokenizer:
    tokenizer.truncation = tokenizer.padding = None
    return tokenizer.compile()


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
