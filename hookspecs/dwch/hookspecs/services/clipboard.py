"""The person's clipboard."""

from __future__ import annotations

from typing import Protocol


class Clipboard(Protocol):
    def read(self) -> bytes:
        """The text on it, or nothing if it holds none. It raises `DwchError` if it cannot be read."""
