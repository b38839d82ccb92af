"""Why a FIND has no single match, with the lines that the model needs in order to mend it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from dwch.builtin_plugins.replies.grammar import body_of
from dwch.builtin_plugins.replies.matching import locate
from dwch.builtin_plugins.replies.pairs import Pair
from dwch.builtin_plugins.replies.textfile import TextFile
from dwch.hookspecs import Refusal, Section, Source, digest

_CONTEXT = 6
_SHORT_FILE = 40
_LONGEST_EXCERPT = 120
_LONGEST_LINE = 1000
_MOST_PLACES = 8
_COMMON = 50
_WORD = re.compile(r"\w+")


class Misses:
    """It quotes the file as it was before the block, since no pair of a refused block lands."""

    def __init__(self, path: str, content: bytes) -> None:
        self._path = path
        self._content = content

    def absent(self, pair: Pair, edited: Sequence[str]) -> Refusal:
        if earlier := locate(self._lines, pair.find, 1):
            reason = "FIND quotes lines that an earlier pair has changed; join the two pairs"
            return Refusal(reason, evidence=self._excerpt(earlier[0].start, len(pair.find)))
        start = self._nearest(pair.find)
        done = locate(edited, pair.replacement, 2) if "".join(pair.replacement).strip() else []
        if len(done) == 1:
            reason = f"FIND is not in the file, but REPLACE is, at line {done[0].start + 1}: is it already applied?"
        elif start is None:
            reason = "FIND matches no lines of the file, and none are like it"
        else:
            reason = f"FIND matches no whole lines of the file; {self._difference(pair.find, start)}"
        return Refusal(reason, evidence=self._excerpt(start or 0, len(pair.find)))

    def ambiguous(self, find: Sequence[str], edited: Sequence[str]) -> Refusal:
        matches = locate(self._lines, find, _MOST_PLACES + 1)
        evidence = tuple(each for match in matches[:_MOST_PLACES] for each in self._excerpt(match.start, len(find)))
        when = ""
        if len(matches) < 2:
            matches, when = locate(edited, find, _MOST_PLACES + 1), " once the earlier pairs are applied"
        places = ", ".join(str(match.start + 1) for match in matches[:_MOST_PLACES])
        more = " and more" if len(matches) > _MOST_PLACES else ""
        reason = f"FIND matches at lines {places}{more}{when}; add neighbouring lines until it matches only once"
        return Refusal(reason, evidence=evidence)

    @cached_property
    def _lines(self) -> list[str]:
        return TextFile(self._content).lines

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        """Where each line and each word occurs. A line's key is set apart by its newline."""
        places = defaultdict(list)
        for index, line in enumerate(self._lines):
            for key in _keys(line):
                places[key].append(index)
        return places

    def _nearest(self, find: Sequence[str]) -> int | None:
        """Each line and word of the quotation votes for where it would start; a rare one counts for more."""
        votes: dict[int, float] = defaultdict(float)
        for offset, line in enumerate(find):
            for key in _keys(line):
                places = self._places.get(key, [])
                for place in places[:_COMMON]:
                    votes[place - offset] += (3 if key.endswith("\n") else 1) / len(places)
        return max(min(votes, key=lambda start: (-round(votes[start], 6), start)), 0) if votes else None

    def _difference(self, find: Sequence[str], start: int) -> str:
        for number, (quoted, real) in enumerate(zip(find, self._lines[start:], strict=False), start + 1):
            if quoted.rstrip() != real.rstrip():
                return f"at the likeliest place, line {number} is {real[:160]!r}, not {quoted[:160]!r}"
        return f"it is most like the lines from {start + 1} on"

    def _excerpt(self, start: int, count: int) -> tuple[Section, ...]:
        total = len(self._lines)
        first, last = max(start - _CONTEXT, 0), min(start + min(count, _LONGEST_EXCERPT) + _CONTEXT, total)
        if total <= _SHORT_FILE:
            first, last = 0, total
        lines = self._lines[first:last]
        text = body_of(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} [cut]" for line in lines)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
        place = f"{self._path}:{first + 1}-{last}"
        uncut = all(len(line) <= _LONGEST_LINE for line in lines)
        section = Section(
            f"excerpt:{place}",
            f"{self._path}, lines {first + 1} to {last} of {total}:\n{fence}\n{text}{fence}",
            rank=90,
            source=Source(self._path, digest(self._content), (first + 1, last)) if uncut else None,
            absent=f"{place} (ask to read it)",
        )
        return (section,) if lines else ()


def _keys(line: str) -> set[str]:
    return {line.strip() + "\n", *_WORD.findall(line)} if line.strip() else set()
