"""The settings of the loop."""

from __future__ import annotations

from dwch.hookspecs import Setting, above_zero

CHAT_TOKENS = Setting(
    "chat.max_tokens",
    int,
    100_000,
    "How many tokens one chat can hold. At four fifths of that, watch and run move on to a new chat.",
    validate=above_zero,
)
