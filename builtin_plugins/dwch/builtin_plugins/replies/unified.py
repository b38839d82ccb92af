"""The unified diff dialect. Each hunk is found by its text, never by its line numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from dwch.builtin_plugins.replies.grammar import FENCE, without_margin
from dwch.builtin_plugins.replies.pairs import Pair
from dwch.builtin_plugins.replies.search_replace import Patch

_HUNK = re.compile(r"@@(?: -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@.*| .*|\s*)")
_GIT_HEADER = re.compile(r"(?:diff --git|index|(?:new|deleted) file mode|(?:dis)?similarity index|rename (?:from|to)) ")
_UNSUPPORTED = ("old mode ", "new mode ", "copy from ", "Binary files ", "GIT binary patch")


def read_diffs(lines: Sequence[str], *, closed: bool = False) -> Iterator[Patch]:
    """The last line is what follows the text's last newline. `closed` says that the text cannot be cut off."""
    index = 0
    while index < len(lines):
        line = lines[index]
        if (fence := FENCE.fullmatch(line.strip())) and index + 1 < len(lines):
            margin = line[: len(line) - len(line.lstrip())]
            end = next((i for i in range(index + 1, len(lines)) if _closes(lines[i], margin, fence[1])), len(lines))
            inner = without_margin(lines[index + 1 : end], margin) or lines[index + 1 : end]
            for patch in _Reader(inner, fenced=True).patches():
                patch = replace(patch, start=patch.start + index + 1, end=patch.end + index + 1)
                cut = patch.end >= len(lines) and not closed
                yield replace(patch, fault="the diff's code fence never closes: the reply is cut off") if cut else patch
            index = end + 1
        else:
            end = next((i for i in range(index + 1, len(lines)) if _is_fence(lines, i)), len(lines))
            for patch in _Reader(lines[index:end], fenced=closed).patches():
                yield replace(patch, start=patch.start + index, end=patch.end + index)
            index = end


def _is_fence(lines: Sequence[str], index: int) -> bool:
    """A fence after one space is a context line of a Markdown file."""
    line = lines[index]
    return bool(FENCE.fullmatch(line.strip())) and len(line) - len(line.lstrip()) != 1


def _closes(line: str, margin: str, fence: str) -> bool:
    return line.startswith(margin + fence) and not line.strip().strip(fence[0])


class _Reader:
    """Reads the diffs in one code fence, or in one stretch of prose."""

    def __init__(self, lines: Sequence[str], *, fenced: bool) -> None:
        self._lines = lines
        self._fenced = fenced
        self._at = 0

    def patches(self) -> Iterator[Patch]:
        while self._at < len(self._lines):
            if self._starts_file(self._at) or _HUNK.fullmatch(self._line()):
                yield self._patch()
            elif self._line().startswith("--- ") and self._line(1).startswith("+++ "):
                yield Patch(self._at, self._at + 2, fault="a diff has no @@ line before its changes")
                self._at += 2
            else:
                self._at += 1

    def _line(self, ahead: int = 0) -> str:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else ""

    def _starts_file(self, index: int) -> bool:
        first, second, third = [*self._lines[index : index + 3], "", ""][:3]
        named = first.startswith("--- ") and second.startswith("+++ ") and third.startswith("@@")
        return named or first.startswith("diff --git ")

    def _patch(self) -> Patch:
        start = self._at
        old, new, fault = self._header()
        pairs = []
        while header := _HUNK.fullmatch(self._line()):
            self._at += 1
            pair, problem = self._hunk(header)
            pairs += [pair] if pair.find != pair.replacement else []
            fault = fault or problem
        if not pairs and (old == new or not old):
            fault = fault or "a diff has no changed line"
        return Patch(start, self._at, pairs, old, new, fault)

    def _header(self) -> tuple[str | None, str | None, str]:
        old = new = None
        renamed, fault, start = False, "", self._at
        while _GIT_HEADER.match(line := self._line()) or line.startswith(_UNSUPPORTED):
            if line.startswith("diff ") and self._at > start:
                break
            if line.startswith("rename "):
                renamed, name = True, _unquoted(line.split(" ", 2)[2])
                old, new = (name, new) if line.startswith("rename from") else (old, name)
            elif line.startswith(_UNSUPPORTED):
                fault = f"a diff can change only text here, not '{line[:80]}'"
            self._at += 1
        if self._line().startswith("--- ") and self._line(1).startswith("+++ "):
            old, new = _names(self._line()[4:], self._line(1)[4:])
            self._at += 2
        if old and new and old != new and not renamed:
            fault = f"a diff names two files, {old} and {new}"
        return old, new, fault

    def _hunk(self, header: re.Match[str]) -> tuple[Pair, str]:
        start = self._at
        while self._at < len(self._lines) and self._line()[:1] in " +-\\" and not self._starts_file(self._at):
            self._at += 1
        lines = [line for line in self._lines[start : self._at] if not line.startswith("\\")]
        spaced = bool(lines) and not lines[-1]
        while lines and not lines[-1]:
            lines.pop()
        pair = Pair(*(tuple(line[1:] for line in lines if not line.startswith(sign)) for sign in "+-"))
        if self._at == len(self._lines):
            short = len(pair.replacement) < int(header[2] or 0)
            cut = not self._fenced and short and (not spaced or not lines or lines[-1].startswith("-"))
            return pair, "the last hunk of a diff is shorter than it says: the reply is cut off" if cut else ""
        if _HUNK.fullmatch(self._line()) or self._starts_file(self._at) or (spaced and not self._goes_on()):
            return pair, ""
        return pair, f"a line of a diff begins with no space, + or -: {self._line()[:120]}"

    def _goes_on(self) -> bool:
        """Whether the line at hand is a part of the hunk that lost its sign, rather than the prose after it."""
        following = next((line for line in self._lines[self._at : self._at + 200] if line[:1] in "+-"), "")
        return self._fenced or following.startswith("+") or (following.startswith("-") and following[1:2] != " ")


def _names(old: str, new: str) -> tuple[str, str]:
    old, new = (_unquoted(name.partition("\t")[0].strip()) for name in (old, new))
    old, new = ("" if name == "/dev/null" else name for name in (old, new))
    if old[:2] in ("a/", "") and new[:2] in ("b/", ""):
        return old[2:], new[2:]
    return old, new


def _unquoted(name: str) -> str:
    """Git quotes a name that is not ASCII as C would."""
    if len(name) > 1 and name[0] == name[-1] == '"':
        with suppress(UnicodeError):
            octets = re.sub(rb"\\([0-3][0-7]{2})", lambda match: bytes([int(match[1], 8)]), name[1:-1].encode())
            return octets.decode()
    return name
