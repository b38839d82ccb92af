"""The guards against new content that loses the old by mistake."""

import re
from collections import Counter
from collections.abc import Iterator

from dwch._support.lazy_regex import lazy_regex
from dwch._support.notebooks import shown
from dwch.builtin_plugins.replies.editing.text_file import text_file
from dwch.builtin_plugins.replies.guards.placeholders.layout import Placement
from dwch.builtin_plugins.replies.guards.placeholders.plain_text import worded_placeholder
from dwch.builtin_plugins.replies.guards.placeholders.rewrite import Rewrite
from dwch.builtin_plugins.replies.guards.placeholders.shortened import shortened_line
from dwch.builtin_plugins.replies.guards.placeholders.suspicion import possible_placeholder
from dwch.builtin_plugins.replies.guards.placeholders.verdicts import placeholder
from dwch.builtin_plugins.replies.guards.unsure import question_or_refusal
from dwch.builtin_plugins.replies.parsing.grammar import FIND, WIDTH, marker
from dwch.builtin_plugins.replies.text.file_types import is_patch
from dwch.builtin_plugins.replies.text.lines import lines_of
from dwch.hookspecs import Change, Harness, Question, Refusal, one_line

_LONGEST_QUOTE = 200
_SHORTEST_DISTINCT_LINE = 8
_PATCH = lazy_regex(rf"^(?:{marker(FIND)}|<<<<<<< SEARCH|@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*)$", re.MULTILINE)


def judge_placeholders(harness: Harness, change: Change) -> Iterator[Refusal | Question]:
    old, new = versions(harness, change)
    added = added_lines(old, new)
    removed = {line: path for path in old for line in _only_in(old[path], new[path])}
    for path, lines in new.items():
        if old[path]:
            rewrite = Rewrite(path, old[path], lines, added)
            found, doubtful = placeholder(rewrite), ""
            if not found and (worded := worded_placeholder(rewrite)):
                doubtful, lost = worded
                found = worded if lost else None
            if not found and (doubtful := doubtful or possible_placeholder(rewrite)):
                quoted = one_line(doubtful[:_LONGEST_QUOTE])
                doubt = f"{path} loses lines at the new comment `{quoted}`, which may be a placeholder"
                yield question_or_refusal(harness, path, doubt, "send the missing lines, or the same change without it")
            elif not found and (short := shortened_line(_only_in(old[path], lines), _only_in(lines, old[path]))):
                doubt = f"{path} loses the rest of a line at the ellipsis in `{one_line(short[:_LONGEST_QUOTE])}`"
                yield question_or_refusal(harness, path, doubt, "write the line out, or end it with no ellipsis")
        elif source := _source(lines, removed):
            # Code that moves to a new file can be lost on the way. Other comments there may well be new.
            left = [line for line in old[source] if line.strip() in removed]
            found = placeholder(Rewrite(path, left, lines, added), Placement.EMPTY_BODY)
        else:
            continue
        if found:
            yield Refusal(_reason(*found), path=path)


def judge_edit_as_file(change: Change) -> Iterator[Refusal]:
    """An edit that was sent as a FILE would become the file."""
    for file in (file for file in change.files if file.replaced and not is_patch(file.path)):
        block = file.blocks[0] if file.blocks else None
        head = "\n".join(lines_of(block.body[:1000].lstrip())[:5]) if block and block.width == WIDTH else ""
        if file.before and _PATCH.search(head) and not _PATCH.search(file.before.content.decode(errors="replace")):
            yield Refusal("the body of this FILE block is an edit, not the file; send it as EDIT", path=file.path)


def added_lines(old: dict[str, list[str]], new: dict[str, list[str]]) -> dict[str, str]:
    """The stripped lines that a change adds, each with its path."""
    return {line: path for path in new for line in _only_in(new[path], old[path])}


def versions(harness: Harness, change: Change) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The lines of each file before and after, under the path that it has after."""
    moved = {file.moved_from for file in change.files}
    states = {file.path: file.before for file in change.files}
    old, new = {}, {}
    for file in change.files:
        before = states[file.moved_from or file.path]
        if file.path not in moved and before != file.after:
            text = text_file(harness, file.path, before.content if before else b"")
            old[file.path] = text.lines
            new[file.path] = text.reread(shown(file.path, file.after.content)) if file.after else []
    return old, new


def _only_in(lines: list[str], others: list[str]) -> set[str]:
    return set(map(str.strip, lines)).difference(map(str.strip, others))


def _source(lines: list[str], removed: dict[str, str]) -> str:
    """The file that loses most of a new file's lines, if any does."""
    distinct = (text for text in map(str.strip, lines) if len(text) >= _SHORTEST_DISTINCT_LINE)
    sources = Counter(removed[text] for text in distinct if text in removed)
    return sources.most_common(1)[0][0] if sources else ""


def _reason(comment: str, lost: int) -> str:
    """It does not quote the lost lines, which the chat may not be allowed to read."""
    amount = "a line" if lost == 1 else f"{lost} lines"
    return (
        f"`{comment[:_LONGEST_QUOTE]}` looks like a placeholder for {amount} that would be lost; "
        "write out all that stays, or EDIT less. If the removal is meant, leave this comment out"
    )
