"""Applying an EDIT block's pairs to a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from dwch.builtin_plugins.replies.matching import Match, locate
from dwch.builtin_plugins.replies.mending import mend, plainest
from dwch.builtin_plugins.replies.misses import Misses
from dwch.builtin_plugins.replies.pairs import Pair
from dwch.builtin_plugins.replies.textfile import TextFile
from dwch.hookspecs import Refusal, RefusedError

_MOST_FAULTS = 20
_SPARE_MATCHES = 10


def edit(path: str, content: bytes, pairs: Sequence[Pair], warn: Callable[[str], None]) -> bytes:
    """The file after all the pairs. It raises `RefusedError` with the fault of each pair that has one."""
    file = TextFile(content)
    if file.binary:
        raise RefusedError("is not a text file, so it cannot be edited")
    misses = Misses(path, content)
    waiting = Counter(pairs)
    faults: list[Refusal] = []
    for number, pair in enumerate(pairs, 1):
        if not waiting[pair] or len(faults) == _MOST_FAULTS:
            continue
        try:
            find, matches = _find(path, file, pair, waiting[pair], misses)
            waiting[pair] -= len(matches)
            for match in reversed(matches):
                end = match.start + len(find)
                mended = mend(path, list(pair.replacement), file.lines[: match.start], file.lines[end:])
                file.replace(match.start, len(find), match.shift(mended.lines))
                for repair in mended.repairs:
                    warn(repair)
            if find != pair.find:
                warn(f"ignored copy damage (a fence, labels or no-break spaces) in a FIND for {path}")
        except RefusedError as error:
            waiting[pair] = 0
            place = f"{path}, pair {number}" if len(pairs) > 1 else path
            faults += [Refusal(f"{place}: {each.reason}", evidence=each.evidence) for each in error.refusals]
    if faults:
        raise RefusedError(*faults)
    return file.encode()


def _find(path: str, file: TextFile, pair: Pair, copies: int, misses: Misses) -> tuple[tuple[str, ...], list[Match]]:
    """The lines to replace, and their one place, or as many places as the pair has copies."""
    find = pair.find
    if not find:
        if any(line.strip() for line in file.lines):
            raise RefusedError("FIND is empty, but the file is not: quote the lines next to which the new ones go")
        return find, [Match(0)]
    matches = locate(file.lines, find, copies + _SPARE_MATCHES)
    if not matches and (plain := tuple(plainest(path, list(find)))) != find:
        find, matches = plain, locate(file.lines, plain, copies + _SPARE_MATCHES)
    if not matches:
        raise RefusedError(misses.absent(pair))
    if len(matches) == 1:
        if copies > 1 and locate(pair.replacement, find, 1):
            raise RefusedError(f"the same pair comes {copies} times, but its FIND matches once")
    elif len(matches) != copies or any(b.start - a.start < len(find) for a, b in pairwise(matches)):
        raise RefusedError(misses.ambiguous(find, file.lines))
    return find, matches
