"""Unified diffs of file changes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dwch.hookspecs.text import one_line, printable

if TYPE_CHECKING:
    from dwch.hookspecs.changes import FileChange, FileState

CONTEXT = 3


def unified(file: FileChange) -> Iterator[str]:
    name = one_line(file.path)
    yield f"--- a/{name}" if file.before else "--- /dev/null"
    yield f"+++ b/{name}" if file.after else "+++ /dev/null"
    if file.after and _kind(file.after) != _kind(file.before):
        yield f"@@ now {_kind(file.after)} @@"
    old, new = (state.content if state else b"" for state in (file.before, file.after))
    if b"\0" in old or b"\0" in new:
        yield f"@@ binary: {len(old)} bytes, then {len(new)} @@"
        return
    if all(content.count(b"\r\n") == content.count(b"\n") for content in (old, new)):
        old, new = old.replace(b"\r\n", b"\n"), new.replace(b"\r\n", b"\n")
    yield from _hunks(_lines(old), _lines(new))


def _kind(state: FileState | None) -> str:
    if state and state.symlink:
        return "a symlink"
    return "executable" if state and state.executable else "a plain file"


def _lines(content: bytes) -> list[str]:
    *lines, last = printable(content.decode(errors="backslashreplace")).split("\n")
    return [*lines, last + "\n\\ No newline at end of file"] if last else lines


def _shared(old: list[str], new: list[str]) -> int:
    """How many leading lines can be skipped while leaving a hunk its context."""
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return max(next(differing, min(len(old), len(new))) - CONTEXT, 0)


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    from difflib import SequenceMatcher

    # The matcher is quadratic at worst, so it never sees the common head and tail.
    head = _shared(old, new)
    old, new = old[head:], new[head:]
    tail = _shared(old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
        (_, a1, _, b1, _), (_, _, a2, _, b2) = group[0], group[-1]
        yield f"@@ -{head + a1 + (a2 > a1)},{a2 - a1} +{head + b1 + (b2 > b1)},{b2 - b1} @@"
        for tag, i1, i2, j1, j2 in group:
            if tag == "equal":
                yield from (" " + line for line in old[i1:i2])
            else:
                yield from ("-" + line for line in old[i1:i2])
                yield from ("+" + line for line in new[j1:j2])
