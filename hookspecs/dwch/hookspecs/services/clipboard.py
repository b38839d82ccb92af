"""The person's clipboard."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol


class Clipboard(Protocol):
    """Prompts get onto it through `Harness.send`, with the channel of the provider `web`."""

    def read(self) -> bytes:
        """The text on it, or nothing if it holds none. It raises `DwchError` if it cannot be read."""

    def offer(self, ticket: str) -> bool:
        """Copy a prompt again, unless its reply is there already. False if the prompt is no longer kept."""

    def wait(self, wanted: Callable[[str], bool], pause: Callable[[float], str | None]) -> str:
        """The next reply that is copied with a wanted ticket, or that the person accepts without one.

        Between two looks it calls `pause` with the seconds to let pass. That may raise to end the wait, or
        return text that came by another way, which is then judged like a copied one.
        """
