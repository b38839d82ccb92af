"""The guard against copy damage that could not be repaired for certain."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from dwch._support.lazy_regex import lazy_regex
from dwch._support.notebooks import shown
from dwch.builtin_plugins.replies.editing.text_file import text_file
from dwch.builtin_plugins.replies.parsing.edit_pairs import valid_pairs
from dwch.builtin_plugins.replies.parsing.grammar import END, literal_width, marker
from dwch.builtin_plugins.replies.repairs import citations, line_prefixes
from dwch.builtin_plugins.replies.text.fences import PLAIN_LABELS, code_blocks, fence_lines
from dwch.builtin_plugins.replies.text.file_types import (
    ending_of,
    is_code,
    is_markdown,
    is_patch,
    is_program,
    language_of,
)
from dwch.builtin_plugins.replies.text.lines import lines_of
from dwch.builtin_plugins.replies.text.syntax import quoted_lines
from dwch.hookspecs import Block, Change, Harness, Refusal

_TABLES = ("csv", "tsv", "psv", "dat")
# In code, a plus also begins `++i` and a method of Objective-C. In text, it begins a list item, a rule or a number.
_PLUS_IN_CODE = lazy_regex(r"\+(?![+(\d-]| \()")
_PLUS_IN_TEXT = lazy_regex(r"\+(?![+\d=:\\-]| \S|\s*$)")
_MINUS_IN_CODE = lazy_regex(r"-(?![\d-]| \S)")
_LIST_NUMBER = lazy_regex(r"\s*\d+[.)]")
_SUSPECT = lazy_regex(r"^[ \t]*+(?:[+-]|(?:[\[(L]|[Ll]ine )?\d|```|~~~)", re.MULTILINE)


def judge(harness: Harness, change: Change) -> Iterator[Refusal]:
    before = {file.path: file.before for file in change.files}
    for file in change.files:
        sent = [(block, lines) for block in file.blocks for lines in _new_texts(block)]
        text = "\n".join(line for _, lines in sent for line in lines)
        if not file.after or is_patch(file.path) or not (_SUSPECT.search(text) or citations.may_hold_marks(text)):
            continue
        width = literal_width(text)
        if all(block.width >= width for block, _ in sent):
            continue
        old = before[file.moved_from or file.path]
        was = text_file(harness, file.path, old.content if old else b"")
        versions = _Versions(file.path, was.lines, was.reread(shown(file.path, file.after.content)))
        if damage := versions.damage([lines for _, lines in sent]):
            wide = f"{marker(sent[0][0].keyword, file.path, width)} ... {marker(END, width=width)}"
            reason = f"{damage}; send the file's own text alone or, if this is meant, use wider markers: {wide}"
            yield Refusal(reason, path=file.path)


def _new_texts(block: Block) -> list[list[str]]:
    if block.keyword == "FILE":
        return [lines_of(block.body)]
    return [list(pair.replacement) for pair in valid_pairs(block)]


class _Versions:
    """A file before and after a reply. What the old one holds already is never damage."""

    def __init__(self, path: str, old: list[str], new: list[str]) -> None:
        self._path, self._old, self._new = path, old, new
        self._ending = ending_of(path)
        known = set(old)
        self._added = {index: line for index, line in enumerate(new) if line not in known}
        self._gone = {line.strip() for line in Counter(old) - Counter(new)} - {""}

    def damage(self, sent: list[list[str]]) -> str:
        numbers_are_content = self._ending in _TABLES or any(map(_has_number, self._gone))
        findings = {
            "a citation mark of the chat": self._citations(),
            "line numbers": iter(()) if numbers_are_content else chain(self._numbers(sent), self._counters(sent)),
            "the signs of a diff": self._signs(),
            "a stray Markdown fence": self._fences(),
        }
        for what, lines in findings.items():
            if (line := next(lines, None)) is not None:
                return f"the new text has {what}, as in `{line.strip()[:80]}`"
        return ""

    def _citations(self) -> Iterator[str]:
        held = citations.kinds_in(self._old)
        return (line for line in self._added.values() if citations.marks_in(line, held))

    def _numbers(self, sent: list[list[str]]) -> Iterator[str]:
        numbered = [line for line in self._added.values() if _has_number(line)]
        yield from (line for line in numbered if (line_prefixes.after_number(line) or "").strip() in self._gone)
        added = set(numbered)
        for lines in (lines for lines in sent if lines and lines[0] in added and line_prefixes.without_numbers(lines)):
            # A number can be a key in YAML or in a dictionary, but no program is made of keys alone.
            whole_program = len(lines) == len(self._new) and is_code(self._path) and self._ending not in ("yaml", "yml")
            if whole_program or (line_prefixes.is_listing(lines) and not any(map(_has_number, self._old))):
                yield lines[0]

    def _counters(self, sent: list[list[str]]) -> Iterator[str]:
        """Numbers in any style, where they cannot be the keys, the values or the list of a file."""
        if line_prefixes.after_counters(self._old):
            return
        program = is_program(self._path)
        for lines in sent:
            rests = line_prefixes.after_counters(lines)
            start = next((index for index, line in self._added.items() if line == lines[0]), None) if rests else None
            if start is None or start in self._quoted:
                continue
            throughout = len(rests) == sum(bool(line.strip()) for line in lines)
            are_items = any(rest.endswith(",") for rest in rests[:1]) and start > 0
            breaks_program = program and not are_items and (start == 0 or (throughout and all(rests)))
            numbers_a_blank = throughout and any(rests) and not all(rests) and not _LIST_NUMBER.match(lines[0])
            if breaks_program or (numbers_a_blank and not is_code(self._path)):
                yield lines[0]

    def _signs(self) -> Iterator[str]:
        signed = {index: line for index, line in self._added.items() if line.lstrip().startswith(("+", "-"))}
        plus = {index for index, line in signed.items() if line.lstrip().startswith("+")}
        minus = [line for index, line in signed.items() if index not in plus]
        code = is_code(self._path)
        above_a_plus = (line for index, line in signed.items() if index not in plus and index + 1 in plus)
        yield from (line for line in above_a_plus if line.strip()[1:].strip() in self._gone)
        # With no plus below it, a minus before an old line may make it a list item, an option or a negative number.
        lost = set(self._old).difference(self._new) if minus and language_of(self._path) else set()
        yield from (line for line in minus if line[1:] in lost and _MINUS_IN_CODE.match(line))
        if not plus or any(line.startswith("+") for line in self._old):
            return
        if not code and any(line.startswith("@@ ") for line in self._new):  # it is a diff, or shows one
            return
        sign = _PLUS_IN_CODE if code else _PLUS_IN_TEXT
        yield from (line for index, line in signed.items() if sign.match(line) and index not in self._quoted)

    def _fences(self) -> Iterator[str]:
        """In a programming language, `Repair` has refused them already."""
        fences = list(fence_lines(self._new))
        if not fences or language_of(self._path):
            return
        if is_code(self._path):
            stray = [] if any(fence_lines(self._old)) else [each for each in fences if each.mark[0] == "`"]
            yield from (self._new[each.index] for each in stray)
        elif _is_wrapped(self._new) and not _is_wrapped(self._old):
            yield self._new[fences[0].index]
        elif self._ending != "rst" and _open_fence(self._old) is None and (index := _open_fence(self._new)) is not None:
            yield self._new[index]

    @cached_property
    def _quoted(self) -> set[int]:
        """The lines that are in a string or a comment or, in Markdown, in a code block."""
        if is_markdown(self._path):
            return {index for code in code_blocks(self._new) for index in range(code.opener.index, code.end)}
        return quoted_lines(self._path, self._new, comments=True)


def _has_number(line: str) -> bool:
    return line_prefixes.after_number(line) is not None


def _is_wrapped(lines: list[str]) -> bool:
    """Whether a text is one code block with no language."""
    filled = [line for line in lines if line.strip()]
    first = next(code_blocks(filled), None)
    if not first or first.opener.label not in PLAIN_LABELS:
        return False
    return first.opener.index == 0 and first.end == len(filled) - 1


def _open_fence(lines: list[str]) -> int | None:
    """Tildes also underline a heading, so only backticks count."""
    ticks = [line if "```" in line else "" for line in lines]
    return next((code.opener.index for code in code_blocks(ticks) if not code.closed), None)
