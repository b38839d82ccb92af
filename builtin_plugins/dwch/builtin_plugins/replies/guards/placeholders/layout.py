"""Where a comment stands among the lines of a file."""

from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import cached_property

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.guards.placeholders.wording import is_stock_phrase
from dwch.builtin_plugins.replies.text.lines import indentation
from dwch.builtin_plugins.replies.text.syntax import ELLIPSIS, Line, defined

FILLER = lazy_regex(r"\W*+(?:pass\W*)?")  # a line that does nothing
_OPENS_A_BODY = lazy_regex(r".*(?:[:{(\[>]|[{(\[]\s*[})\]]+[;,]?)")
_CLOSES_A_BODY = lazy_regex(r"[\s})\];,]*|</.*|pass|end")
_BARE_MARKS = lazy_regex(r"(?:<!--)?[-#/*=~_({\[ ]*(?:-->)?")
_ADDRESS = lazy_regex(r"\W*+\w++://\S+")
_BRACKETED = lazy_regex(r"[\[(（【].*[\])）】]")
_LONGEST_PLACEHOLDER = 3


class Placement(IntEnum):
    """Where a comment stands. The higher the value, the less there is that it could describe."""

    REMARK = 0  # beside code, or too long to be a placeholder
    ABOVE_NEW = 1  # directly above new code
    ABOVE_OLD = 2  # directly above code that was there before
    ALONE = 3  # with no code directly below it
    EMPTY_BODY = 4  # as all that a function or a class holds
    ELLIPSIS = 5  # it begins with dots, or is in brackets


class Layout:
    """A file's lines that are not blank. All indexes count those alone."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self.places = [index for index, line in enumerate(lines) if line.strip()]
        self.texts = [lines[index].strip() for index in self.places]

    def placement(self, index: int, line: Line, run: Sequence[int], new: Collection[int]) -> Placement:
        """`run` holds the comment's line and the comments next to it, and `new` all the lines that are new there."""
        comment = line.comment or ""
        if line.code and not (FILLER.fullmatch(line.code) or _OPENS_A_BODY.fullmatch(line.code)):
            return Placement.REMARK
        if line.code.endswith(("()", "();", "(),")) and self.text(index).startswith(line.code):
            return Placement.REMARK  # behind a call, and not inside it
        is_aside = index != run[0] and run[-1] + 1 in new  # in the description of new code
        if ELLIPSIS.match(comment) or (_BRACKETED.fullmatch(comment) and not is_aside):
            return Placement.ELLIPSIS
        if not any(map(str.isalnum, comment)) or len(run) > _LONGEST_PLACEHOLDER:
            return Placement.REMARK
        if "://" in comment or (index < run[-1] and _ADDRESS.fullmatch(self.text(index + 1))):
            return Placement.REMARK  # a reference
        if line.code:
            is_empty = FILLER.fullmatch(line.code) or self.depth(index + 1) <= self.depth(index)
            return Placement.EMPTY_BODY if is_empty else Placement.REMARK
        placement = self._placement_of_run(run, new)
        return Placement.EMPTY_BODY if placement is Placement.ABOVE_NEW and is_stock_phrase(comment) else placement

    def below(self, index: int) -> int:
        """The next line, past those that only open something or belong to a comment, such as `(`, `#` or `# ----`."""
        index += 1
        while self.text(index) and _BARE_MARKS.fullmatch(self.text(index)):
            index += 1
        return index

    @cached_property
    def parents(self) -> list[int]:
        """For each line, the nearest one above it that is indented less, or -1."""
        parents: list[int] = []
        for index in range(len(self.texts)):
            above = index - 1
            while above >= 0 and self.depth(above) >= self.depth(index):
                above = parents[above]
            parents.append(above)
        return parents

    def body(self, head: int) -> range:
        """The lines that are indented under one."""
        stop = head + 1
        while self.depth(stop) > self.depth(head):
            stop += 1
        return range(head + 1, stop)

    def signature(self, index: int) -> list[str]:
        """The lines that begin the nearest definition around a line."""
        while (index := self.parents[index]) >= 0:
            start = self.parents[index - 1] if index and self.texts[index].startswith(")") else index
            if start >= 0 and any(defined([self.texts[start]])):
                return self.texts[start : index + 1]
        return []

    def around(self, index: int, reach: int) -> range:
        """The lines of the same block, up to so many on each side."""
        start, stop, depth = index, index, self.depth(index)
        while start > max(index - reach, 0) and self.depth(start - 1) >= depth:
            start -= 1
        while stop < min(index + reach, len(self.texts)) and self.depth(stop) >= depth:
            stop += 1
        return range(start, stop)

    def depth(self, index: int) -> int:
        return self._depths[index] if 0 <= index < len(self.texts) else 0

    def text(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    @cached_property
    def _depths(self) -> list[int]:
        return [len(indentation(self._lines[place]).expandtabs()) for place in self.places]

    def _placement_of_run(self, run: Sequence[int], new: Collection[int]) -> Placement:
        above, depth = run[0] - 1, self.depth(run[0])
        below = self.below(run[-1])
        opens = self.depth(above) < depth
        if self.depth(below) < depth or _CLOSES_A_BODY.fullmatch(self.text(below)):
            return Placement.EMPTY_BODY if opens and above not in new else Placement.ALONE
        is_docstring = opens and self.text(run[0]).startswith(('"""', "'''"))
        if self.places[below] - self.places[run[-1]] > below - run[-1] and not is_docstring:
            return Placement.ALONE
        if below not in new and not (is_docstring and above in new):
            return Placement.ABOVE_OLD
        return Placement.ABOVE_NEW if len(run) == 1 and not is_docstring else Placement.REMARK
