"""Sections that show as many of the best items as a number of tokens allows."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from dwch.hookspecs import Section, digest

Count = Callable[[Sequence[str]], list[int]]

_CHARACTERS_PER_TOKEN = 3.7  # a little less than is usual in code
HEADING_TOKENS = 20  # the most that the kernel's line above a section takes


def roughly(texts: Sequence[str]) -> list[int]:
    """Good enough for a share of the budget, as the kernel counts the whole exactly."""
    return [int(len(text.encode(errors="replace")) / _CHARACTERS_PER_TOKEN) for text in texts]


def most_that_fit(count: Count, render: Callable[[int], str], total: int, limit: int) -> int:
    """A number of items whose text has nearly `limit` tokens, and no more. It may be 0.

    Counting is dear, so the search goes by characters, and each count corrects the rate of exchange.
    """
    render = cache(render)
    best, characters = 0, limit * _CHARACTERS_PER_TOKEN
    for _ in range(6):
        number = _most_within(render, total, characters)
        if number <= best:
            break
        (used,) = count([render(number)])
        if used <= limit:
            best = number
        if 0.85 * limit < used <= limit:
            break
        characters = 0.97 * len(render(number)) * limit / (used or 1)
    return best


def _most_within(render: Callable[[int], str], total: int, characters: float) -> int:
    high = 4
    while high < total and len(render(high)) <= characters:  # rendering an item may mean parsing a file
        high *= 2
    return bisect_right(range(1, min(high, total) + 1), characters, key=lambda number: len(render(number)))


def key(name: str, text: str) -> str:
    """A model may call a command twice in one reply, and of two sections with one key only the first is sent."""
    return f"{name}:{digest(text)[:4]}"


def shrinkable(section: Section, text_within: Callable[[int], str]) -> Section:
    def shrink(room: int) -> Section | None:
        text = text_within(room)
        return replace(section, text=text) if text else None

    return replace(section, shrink=shrink)
