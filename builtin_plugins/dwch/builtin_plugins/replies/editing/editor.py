"""Applying an EDIT block's pairs to a file."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from dwch.builtin_plugins.replies.editing.diagnostics import MatchDiagnostics
from dwch.builtin_plugins.replies.editing.fragments import find_fragments, replace_fragment
from dwch.builtin_plugins.replies.editing.indentation import end_of_body
from dwch.builtin_plugins.replies.editing.masked_file import MaskedFile
from dwch.builtin_plugins.replies.editing.matching import Finder, fit_replacement, locate
from dwch.builtin_plugins.replies.editing.text_file import TextFile
from dwch.builtin_plugins.replies.parsing.edit_pairs import Pair
from dwch.builtin_plugins.replies.repairs.copy_damage import Repair, without_possible_damage
from dwch.hookspecs import Refusal, RefusedError

_MOST_FAULTS = 20
_SPARE_MATCHES = 10


class Editor:
    def __init__(
        self, path: str, content: bytes, file: TextFile, warn: Callable[[str], None], view: MaskedFile | None
    ) -> None:
        self._path = path
        self._real, self._file = file, view or file
        self._warn = warn
        self._finder = Finder(self._file.lines)
        self._diagnostics = MatchDiagnostics(path, content, self._file.lines)

    def apply(self, pairs: Sequence[Pair]) -> None:
        """It raises `RefusedError` with the fault of each pair that has one."""
        waiting = Counter(pairs)
        faults: list[Refusal] = []
        for number, pair in enumerate(pairs, 1):
            if not waiting[pair] or len(faults) == _MOST_FAULTS:
                continue
            try:
                waiting[pair] -= self._apply(pair, waiting[pair])
            except RefusedError as error:
                waiting[pair] = 0
                place = f"{self._path}, pair {number}" if len(pairs) > 1 else self._path
                faults += [Refusal(f"{place}: {each.reason}", evidence=each.evidence) for each in error.refusals]
        if faults:
            raise RefusedError(*faults)

    def _apply(self, pair: Pair, copies: int) -> int:
        """Replace the one match, or as many as the pair has copies, and say how many."""
        find, starts = self._find(pair, copies + _SPARE_MATCHES)
        if not starts:
            self._replace_fragment(pair, copies)
            return 1
        if len(starts) == 1:
            if copies > 1 and locate(pair.replacement, find, 1):
                raise RefusedError(f"the same pair comes {copies} times, but its FIND matches once")
        elif len(starts) != copies or any(second - first < len(find) for first, second in pairwise(starts)):
            raise RefusedError(self._diagnostics.ambiguous(find, self._file.lines))
        for start in reversed(starts):
            real = self._file.lines[start : start + len(find)]
            self._replace(start, len(find), fit_replacement(real, find, self._repaired(pair, start, len(find))))
        if pair.final_newline is not None:
            self._real.final_newline = pair.final_newline
        if find != pair.find:
            self._warn(f"ignored copy damage (a fence, labels or no-break spaces) in a FIND for {self._path}")
        return len(starts)

    def _find(self, pair: Pair, limit: int) -> tuple[tuple[str, ...], list[int]]:
        """The whole lines to replace, and where they start."""
        find, lines = pair.find, self._file.lines
        if pair.at_end or pair.final_newline is not None:
            if find and not locate(lines[-len(find) :], find, 1):
                raise RefusedError(self._diagnostics.not_last(find))
            if find or pair.at_end:
                return find, [len(lines) - len(find)]
        if not find:
            if any(line.strip() for line in lines):
                raise RefusedError("FIND is empty, but the file is not: quote the lines next to which the new ones go")
            return find, [0]
        if (anchor := self._anchor(pair.after)) is not None:
            return find, self._finder.find(find, 1, anchor)
        starts = self._finder.find(find, limit)
        if not starts and (plain := tuple(without_possible_damage(self._path, list(find)))) != find:
            return plain, self._finder.find(plain, limit)
        return find, starts

    def _anchor(self, headers: Sequence[str]) -> int | None:
        """The line that the last of a hunk's headers quotes, such as a method in a class, or None if that is unclear.

        Each is sought after the one before. Where it occurs again, that must be outside the earlier one's body.
        """
        lines, anchor = self._file.lines, None
        for header in headers:
            found = self._finder.find_line(header, 0 if anchor is None else anchor + 1)
            if anchor is not None and len(found) > 1:
                end = end_of_body(lines, anchor)
                found = [index for index in found if index < end]
            if len(found) != 1:
                return None
            anchor = found[0]
        return anchor

    def _replace_fragment(self, pair: Pair, copies: int) -> None:
        found = []
        if len(pair.find) == 1 and not (pair.hunk or pair.after):
            likely = self._finder.find_words(pair.find[0])
            found = find_fragments(self._file.lines, pair.find[0], _SPARE_MATCHES, likely)
        # The line that an earlier pair changed is the one that was meant, not a part of another.
        if not found or self._diagnostics.was_there(pair.find):
            raise RefusedError(self._diagnostics.absent(pair))
        if len(found) > 1:
            raise RefusedError(self._diagnostics.ambiguous_fragment(pair.find[0], self._file.lines))
        if copies > 1:
            raise RefusedError(f"the same pair comes {copies} times, but its FIND matches once")
        index = found[0].index
        new = self._repaired(pair, index, 1)
        self._replace(index, 1, replace_fragment(self._file.lines[index], found[0], pair.find[0], new))

    def _repaired(self, pair: Pair, start: int, count: int) -> list[str]:
        lines = self._file.lines
        repair = Repair(self._path, list(pair.replacement), lines[:start], lines[start + count :], old=pair.find)
        for note in repair.notes:
            self._warn(note)
        return repair.lines

    def _replace(self, start: int, count: int, lines: Sequence[str]) -> None:
        self._file.replace(start, count, lines)
        self._finder.replaced(start, count, lines)
