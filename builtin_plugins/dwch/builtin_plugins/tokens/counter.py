"""Counting tokens: from the cache, else with the tokenizer, else by estimate."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dwch.builtin_plugins.tokens import sources
from dwch.hookspecs import Cache, DwchError, Harness, Tokens, digest

if TYPE_CHECKING:
    from dwch.builtin_plugins.tokens.encoder import Encoder

_ESTIMATE = "estimate-1"
_SAMPLE = "def greet(name):\n    return f'你好, {name}'\n"


class Counter(Tokens):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._cache = harness.find(Cache)
        self._known: dict[str, int] = {}

    @property
    def exact(self) -> bool:
        return self.identity != _ESTIMATE

    @cached_property
    def identity(self) -> str:
        place = sources.configured(self._harness)
        try:
            sources.obtain(self._harness, place)
            identity = identify(place.path)
            # One count proves the file sound, and is remembered like any other.
            if not (self._cache and self._cache.get(_space(identity), ["sample"])):
                self._encoder(identity).count([_SAMPLE])
                self._remember(identity, {"sample": 1})
        except DwchError as error:
            if self._harness.env.get("DWCH_TOKENIZER"):
                raise DwchError(f"DWCH_TOKENIZER: {error}", hint="point it at a tokenizer.json, or unset it") from None
            self._harness.ui.warn(_estimating(error))
            return _ESTIMATE
        return identity

    def count(self, texts: Sequence[str]) -> list[int]:
        keys = [digest(text)[:32] for text in texts]
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
        if missing and self._cache:
            cached = self._cache.get(_space(self.identity), missing)
            self._known.update((key, int(value)) for key, value in cached.items())
            missing = {key: text for key, text in missing.items() if key not in cached}
        if missing:
            fresh = dict(zip(missing, self._work_out(list(missing.values())), strict=True))
            self._known.update(fresh)
            self._remember(self.identity, fresh)
        return [self._known[key] for key in keys]

    def fetch(self, source: str = "") -> str:
        harness = self._harness
        place = sources.named_by(harness, source, harness.cwd) if source else sources.configured(harness)
        try:
            sources.obtain(harness, place, insist=True)
            sample_count(place.path, self._cache)
        except DwchError as error:
            if source and not place.url:
                raise
            return _estimating(error)
        return f"token counts are exact, with the tokenizer from {place.url or place.path}"

    def _work_out(self, texts: list[str]) -> list[int]:
        if not self.exact:
            from dwch.builtin_plugins.tokens.estimate import estimate

            return list(map(estimate, texts))
        # The library rejects a lone surrogate, which a prompt spells out in this way.
        valid = [text if text.isascii() else text.encode(errors="backslashreplace").decode() for text in texts]
        return self._encoder(self.identity).count(valid)

    def _encoder(self, identity: str) -> Encoder:
        from dwch.builtin_plugins.tokens.encoder import Encoder

        if "_made" not in vars(self):
            self._made = Encoder(sources.configured(self._harness).path, identity, self._cache)
        return self._made

    def _remember(self, identity: str, counts: dict[str, int]) -> None:
        if self._cache:
            self._cache.put(_space(identity), {key: b"%d" % count for key, count in counts.items()})


def identify(path: Path) -> str:
    status = path.stat()
    return digest(f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")[:16]


def sample_count(path: Path, cache: Cache | None) -> int:
    """Really use a tokenizer file. It raises `DwchError` if that fails."""
    from dwch.builtin_plugins.tokens.encoder import Encoder

    return Encoder(path, identify(path), cache).count([_SAMPLE])[0]


def _space(identity: str) -> str:
    return f"tokens:{identity}"


def _estimating(error: DwchError) -> str:
    return f"token counts are cautious estimates: {error}; {error.hint}"
