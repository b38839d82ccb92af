"""Taking copy damage out of new content, where it cannot have been meant."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.parsing.grammar import WIDTH, literal_width
from dwch.builtin_plugins.replies.repairs import citations, line_prefixes
from dwch.builtin_plugins.replies.text import file_types
from dwch.builtin_plugins.replies.text.fences import BUTTON, FENCE, PLAIN_LABELS, code_blocks, fence_lines, unfenced
from dwch.builtin_plugins.replies.text.lines import body_of, lines_of
from dwch.builtin_plugins.replies.text.mentions import readable_lines
from dwch.builtin_plugins.replies.text.syntax import quoted_lines
from dwch.hookspecs import Block, Harness, Refusal, RefusedError, Reply

_NO_BREAK = lazy_regex("[ \t]*+[\u00a0\u2007\u202f][ \t\u00a0\u2007\u202f]*")
_BUTTONS = lazy_regex(rf"(?:{BUTTON} ?)+")
_MOST_LABELS = 8


def repair_files(harness: Harness, reply: Reply) -> Reply:
    """The filter for FILE blocks. An EDIT is repaired when its place in the file is known."""
    blocks: list[Block] = []
    faults, repairs = list(reply.faults), list(reply.repairs)
    for block in reply.blocks:
        try:
            body, notes = _repair_body(harness, block)
            blocks.append(replace(block, body=body))
            repairs += notes
        except RefusedError as error:
            faults.append(Refusal(str(error), path=block.argument, block=block))
    return replace(reply, blocks=tuple(blocks), faults=tuple(faults), repairs=tuple(repairs))


def _repair_body(harness: Harness, block: Block) -> tuple[str, list[str]]:
    """The old file shows what is no damage. It is read only if something looks like damage."""
    path, body = block.argument, block.body
    if block.keyword != "FILE" or (block.width > WIDTH and block.width >= literal_width(body)):
        return body, []
    if not Repair(path, lines_of(body)).notes:
        return body, []
    repair = Repair(path, lines_of(body), old=readable_lines(harness, path))
    repaired = body_of(repair.lines)
    return repaired if body.endswith("\n") else repaired.removesuffix("\n"), repair.notes


class Repair:
    """New lines that are to replace `old`, less their damage. The lines around them show what is in a string."""

    def __init__(
        self, path: str, lines: list[str], above: Sequence[str] = (), below: Sequence[str] = (), old: Sequence[str] = ()
    ) -> None:
        self.lines = lines
        self.notes: list[str] = []
        """What was repaired, for the person to read."""
        self._path, self._language = path, file_types.language_of(path)
        self._above, self._below, self._old = above, below, old
        self._is_whole = not above and not below
        if self._language:
            self._remove_wrappers()
            self._remove_line_prefixes()
            self._remove_citations()
            self._replace_no_break_spaces()
            self._refuse_fences()
        else:
            self._remove_page_fence()
            self._remove_citations()

    def _remove_wrappers(self) -> None:
        bare, wrappers = _unwrap(self.lines, self._language, whole=self._is_whole)
        if wrappers and not (self._above and 0 in self._quoted(bare, comments=True)):
            self.lines = bare
            self.notes += [f"removed {wrapper} from the code for {self._path}" for wrapper in wrappers]

    def _remove_page_fence(self) -> None:
        """In a format whose strings dwch does not know, a fence goes only if it cannot be meant."""
        if not (bare := unfenced(self.lines)):
            return
        path, label = self._path, next((fence.label for fence in fence_lines(self.lines)), "")
        is_own_label = file_types.is_labelled_as(path, label) or (
            label in PLAIN_LABELS and file_types.ending_of(path) == "txt"
        )
        if file_types.is_code(path):
            # An HTML page that is one example in another language is odd, but possible.
            fits = is_own_label or label in PLAIN_LABELS or file_types.ending_of(path) not in ("html", "htm")
            is_damage = fits and not any(fence_lines([*self._above, *self._old, *self._below]))
        else:
            is_damage = is_own_label and self._is_whole and unfenced(self._old) is None and _fences_pair_up(bare)
        if is_damage:
            self.lines = bare
            self.notes.append(f"removed a code fence from the text for {path}")

    def _remove_line_prefixes(self) -> None:
        if (bare := line_prefixes.without_signs(self.lines, self._old)) is not None:
            what = "the signs of a diff"
        elif self._is_whole and line_prefixes.is_listing(self.lines) and not line_prefixes.is_listing(self._old):
            bare, what = line_prefixes.without_numbers(self.lines) or [], "the line numbers"
        else:
            return
        if 0 not in self._quoted(bare):
            self.lines = bare
            self.notes.append(f"removed {what} from the code for {self._path}")

    def _remove_citations(self) -> None:
        """A mark in a string or a code span, or one that reads as code, may be meant. The guard refuses those."""
        lines = self.lines
        if not citations.may_hold_marks("\n".join(lines)) or file_types.is_patch(self._path):
            return
        held = citations.kinds_in([*self._above, *self._old, *self._below])
        marks = {index: spans for index, line in enumerate(lines) if (spans := citations.marks_in(line, held))}
        if not marks or not self._quoted(lines).isdisjoint(marks):
            return
        for index, spans in marks.items():
            if _in_quotes(self._path, lines[index], spans) or citations.holds_words(lines[index]):
                return
            if file_types.is_code(self._path) and citations.may_be_subscript(lines[index], spans):
                return
        self.lines = [citations.without(line, marks.get(index, [])) for index, line in enumerate(lines)]
        self.notes.append(f"removed the chat's citation marks from the text for {self._path}")

    def _replace_no_break_spaces(self) -> None:
        spaced = [_with_plain_spaces(line) for line in self.lines]
        if spaced == self.lines:
            return
        quoted = self._quoted(spaced)
        repaired = [line if index in quoted else spaced[index] for index, line in enumerate(self.lines)]
        if repaired != self.lines:
            self.lines = repaired
            self.notes.append(f"turned no-break spaces into spaces in the indentation of {self._path}")

    def _refuse_fences(self) -> None:
        fences = {index for index, line in enumerate(self.lines) if line.startswith("```") and FENCE.fullmatch(line)}
        if fences:
            # A fence would itself open a string in some languages.
            blanked = ["" if index in fences else line for index, line in enumerate(self.lines)]
            if stray := fences - self._quoted(blanked, comments=True):
                raise RefusedError(f"line {min(stray) + 1} of the new code is a Markdown fence; send the code alone")

    def _quoted(self, lines: list[str], *, comments: bool = False) -> set[int]:
        """The indexes of the new lines that would begin inside a string."""
        quoted = quoted_lines(self._path, [*self._above, *lines, *self._below], comments=comments)
        return {index - len(self._above) for index in quoted}


def without_possible_damage(path: str, lines: list[str]) -> list[str]:
    """Such lines are only for searching a file, which proves them right or wrong."""
    language = file_types.language_of(path)
    return [_with_plain_spaces(line) for line in _unwrap(lines, language, whole=False)[0]] if language else lines


def _with_plain_spaces(line: str) -> str:
    match = None if line.isascii() else _NO_BREAK.match(line)
    return re.sub("[^\t]", " ", match[0]) + line[match.end() :] if match else line


def _fences_pair_up(lines: list[str]) -> bool:
    """False if the first and the last fence of a text belong to two different code blocks."""
    first = next(fence_lines(lines), None)
    return not first or (bool(first.info) and all(code.closed for code in code_blocks(lines)))


def _in_quotes(path: str, line: str, spans: list[tuple[int, int]]) -> bool:
    quotes = "\"'`" if file_types.is_code(path) else "`"
    head = line[: spans[-1][0]]
    return any(head.count(quote) % 2 and quote in line[spans[-1][1] :] for quote in quotes)


def _unwrap(lines: list[str], language: str, *, whole: bool) -> tuple[list[str], list[str]]:
    """The lines without a page's labels and a fence around them, and the names of what went."""
    wrappers = []
    if labels := _count_labels(lines, language, whole=whole):
        lines = lines[labels:]
        wrappers.append("the page's labels")
    if (bare := unfenced(lines)) is not None:
        lines = bare[_count_labels(bare, language, whole=False) :]
        wrappers.append("a code fence")
    return lines, wrappers


def _count_labels(lines: list[str], language: str, *, whole: bool) -> int:
    """How many leading lines are a code box's title and buttons."""
    named, buttons, count = False, 0, 0
    for index, line in enumerate(line.rstrip() for line in lines[:_MOST_LABELS]):
        # The title is the first label, and what follows it on its line can only be buttons.
        rests = [
            line[len(name) :].lstrip()
            for name in file_types.LANGUAGE_LABELS
            if not count and line.lower().startswith(name)
        ]
        if any(not rest or _BUTTONS.fullmatch(rest) for rest in rests):
            named, buttons = True, int(all(rests))
        elif _BUTTONS.fullmatch(line):
            buttons += max(len(re.findall(BUTTON, line)), len(line.split()))
        elif line:
            break
        count = index + 1 if line else count
    # One word alone may be a statement or a command, unless it is the language's name at the top of a program.
    alone = named and lines[count - 1].strip().lower() == language and language not in ("bash", "r")
    return count if (named and buttons) or (whole and (buttons > 1 or alone)) else 0
