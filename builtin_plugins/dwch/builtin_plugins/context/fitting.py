"""Sections that show as many of the best items as a number of tokens allows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dwch.hookspecs import Section, Tokens, digest

HEADING_TOKENS = 20  # the most that the kernel's line above a section takes


def most_that_fit(tokens: Tokens, render: Callable[[int], str], total: int, limit: int) -> int:
    """The largest number of items, give or take 3%, whose text has at most `limit` tokens. It may be 0."""

    def fits(number: int) -> bool:
        text = render(number)
        return len(text) <= limit * 12 and tokens.count([text])[0] <= limit

    # Doubling comes first, because rendering an item may mean parsing a file.
    low, high = 0, min(total, 1 + limit // 100)
    while low < high and fits(high):
        low, high = high, min(total, high * 2)
    while high - low > 1 + low // 32:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


def key(name: str, text: str) -> str:
    """A model may call a command twice in one reply, and of two sections with one key only the first is sent."""
    return f"{name}:{digest(text)[:4]}"


def shrinkable(section: Section, text_within: Callable[[int], str]) -> Section:
    def shrink(room: int) -> Section | None:
        text = text_within(room)
        return replace(section, text=text) if text else None

    return replace(section, shrink=shrink)
