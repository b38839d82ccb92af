"""The guards against new content that loses the old by mistake."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from dwch.builtin_plugins.replies.grammar import FIND, WIDTH, lines_of, marker
from dwch.builtin_plugins.replies.languages import language_of
from dwch.builtin_plugins.replies.pairs import sound_pairs
from dwch.builtin_plugins.replies.placeholders import Doubt, doubt_about
from dwch.builtin_plugins.replies.textfile import TextFile
from dwch.hookspecs import Change, FileChange, Question, Refusal

_LONG_LINES, _LONG_BYTES = 40, 4000
_MOST_COMPARED = 200
_PATCH = re.compile(rf"^(?:{marker(FIND)}|<<<<<<< SEARCH|@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*)$", re.MULTILINE)
_MAY_QUOTE_PATCHES = (".diff", ".patch")


def judge_placeholders(change: Change) -> Iterator[Refusal]:
    before = {file.path: file.before for file in change.files}
    for file in change.files:
        if not (old := before[file.moved_from or file.path]) or not file.after:
            continue
        pairs = [pair for block in file.blocks for pair in sound_pairs(block)]
        swaps: list[tuple[Sequence[str], Sequence[str]]] = [(pair.find, pair.replacement) for pair in pairs]
        if file.replaced or not pairs:
            swaps = [(TextFile(old.content).lines, TextFile(file.after.content).lines)]
        for old_lines, new_lines in swaps:
            if line := _placeholder(file.path, old_lines, new_lines):
                reason = f"the placeholder `{line}` stands in for code that would be lost; write the code, or EDIT less"
                yield Refusal(reason, path=file.path)


def judge_patches(change: Change) -> Iterator[Refusal]:
    """An edit that was sent as a FILE would become the file."""
    for file in (file for file in change.files if file.replaced and not file.path.endswith(_MAY_QUOTE_PATCHES)):
        block = file.blocks[0] if file.blocks else None
        head = "\n".join(lines_of(block.body[:1000].lstrip())[:5]) if block and block.width == WIDTH else ""
        if file.before and _PATCH.search(head) and not _PATCH.search(file.before.content.decode(errors="replace")):
            yield Refusal("the body of this FILE block is an edit, not the file; send it as EDIT", path=file.path)


def judge_shrinking(change: Change) -> Iterator[Question]:
    return filter(None, map(_shrinking, change.files))


def _shrinking(file: FileChange) -> Question | None:
    if not (file.replaced and file.before and file.after):
        return None
    old, new = file.before.content, file.after.content
    lines, left = old.count(b"\n"), new.count(b"\n")
    fewer = len(new) * 2 < len(old) or (left * 2 < lines and len(new) * 4 < len(old) * 3)
    if fewer and (lines >= _LONG_LINES or len(old) >= _LONG_BYTES):
        sizes = f"{lines} lines ({len(old)} bytes) become {left} ({len(new)} bytes)"
        return Question(f"{file.path} would lose most of its content: {sizes}", path=file.path)
    return None


def _placeholder(path: str, old: Sequence[str], new: Sequence[str]) -> str:
    """A new line that reads like a placeholder, where code has gone."""
    was, now = _statements(old), _statements(new)
    gone, added = Counter(was) - Counter(now), Counter(now) - Counter(was)
    markdown = path.lower().endswith((".md", ".rst"))
    doubts = {line: doubt for line in (added if gone else ()) if (doubt := doubt_about(line, markdown=markdown))}
    if not doubts:
        return ""
    lost = [line for line in gone.elements() if not doubt_about(line)]
    # A line that was there already has only moved, or had its code changed, if its comment went too.
    doubts = {line: doubt for line, doubt in doubts.items() if not _was_there(line, gone)}
    others = [line for line in added.elements() if line not in doubts and not doubt_about(line)]
    certain = [line for line, doubt in doubts.items() if doubt is Doubt.CERTAIN]
    if certain and len(lost) <= len(others) and (language := language_of(path)):
        quoted = {new[index].strip() for index in language.quoted_lines(list(new)) if index < len(new)}
        certain = [line for line in certain if line not in quoted]
    if certain and not _only_modified(lost, others):
        return certain[0]
    # Any other may be a remark on a rewrite, unless the code around it has clearly dwindled.
    losses, gains = set(lost), set(others)
    for before, after in (*_stretches(was, now), (was, now)):
        went, came = sum(line in losses for line in before), sum(line in gains for line in after)
        if went > (came + 1 if came else 0) and (found := [line for line in after if line in doubts]):
            return found[0]
    return ""


def _statements(lines: Sequence[str]) -> list[str]:
    """The filled lines, stripped. A comment's opener that stands alone is joined to its text."""
    text = "\n".join(filter(None, map(str.strip, lines)))
    return lines_of(re.sub(r"^(/\*+|<!--)\n", r"\1 ", text, flags=re.MULTILINE))


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """What stands in each version between the lines that both hold once. Unlike a diff, it takes linear time."""
    was, now = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(old) if was[line] == now[line] == 1}
    old_start = new_start = 0
    for index, line in enumerate(new):
        if places.get(line, -1) >= old_start:
            yield old[old_start : places[line]], new[new_start:index]
            old_start, new_start = places[line] + 1, index + 1
    yield old[old_start:], new[new_start:]


def _was_there(line: str, gone: Counter[str]) -> bool:
    comment = re.split(r"#|//|/\*", line, maxsplit=1)[-1]
    return any(each.endswith(comment) for each in gone)


def _only_modified(lost: list[str], added: list[str]) -> bool:
    """Whether each line that went has a new line of its own that is much like it."""
    if len(added) > _MOST_COMPARED or len(lost) > len(added):
        return not lost
    left = list(added)
    for line in lost:
        if not (close := get_close_matches(line, left, n=1)):
            return False
        left.remove(close[0])
    return True
