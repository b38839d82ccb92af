"""Counting tokens and showing files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from dwch.hookspecs.prompts import Section


class Tokens(Protocol):
    @property
    def exact(self) -> bool:
        """False if there is no tokenizer, and counts are cautious estimates."""

    @property
    def identity(self) -> str:
        """It changes whenever counts could, so it can be part of a cache's key."""

    def count(self, texts: Sequence[str]) -> list[int]: ...

    def fetch(self, source: str = "") -> str:
        """Get a tokenizer ready (a path, a hub repository, or the configured one) and say how that went."""


class Excerpts(Protocol):
    def section(self, path: str, lines: tuple[int, int] | None = None) -> Section:
        """A file, or lines of it, as a section that can shrink and that says how to ask for the rest.

        It raises `RefusedError` if no model may read the path, and `DwchError` if there is no text there.
        """
