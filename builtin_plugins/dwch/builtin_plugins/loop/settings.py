"""The settings of the loop."""

from __future__ import annotations

from dwch.hookspecs import Setting

CHAT_TOKENS = Setting(
    "chat.max_tokens",
    int,
    100_000,
    "How many tokens one chat can hold. At four fifths of that, watch and run move on to a new chat.",
    validate=lambda tokens: None if tokens > 0 else "must be above 0",
)
