"""The review of text that is written in a guessed encoding."""

import re
from collections.abc import Iterator

from dwch._support.conventions import ProjectConventions
from dwch._support.encodings import HOW_TO_SETTLE, declared_encoding, is_utf8
from dwch.builtin_plugins.replies.editing.sibling_encoding import sibling_encoding
from dwch.builtin_plugins.replies.editing.text_file import text_file
from dwch.builtin_plugins.replies.guards.unsure import question_or_refusal
from dwch.hookspecs import Change, FileChange, Harness, Question, Refusal, name_some, printable

_REMEDY = f"use ASCII or escape sequences, or else tell the user: {HOW_TO_SETTLE}"
_MOST_NAMED = 10
_LAST_OF_TWO_BYTES = "\u07ff"


def judge(harness: Harness, change: Change) -> Iterator[Question | Refusal]:
    before = {file.path: file.before for file in change.files}
    for file in change.files:
        if not file.after or file.after.content.isascii():
            continue
        if (old := before[file.moved_from or file.path]) and not old.content.isascii():
            doubt = _about_new_characters(harness, file, old.content, file.after.content)
        else:
            doubt = _about_siblings(harness, file.path, file.after.content)
        if doubt:
            yield question_or_refusal(harness, file.path, doubt, _REMEDY)


def _about_new_characters(harness: Harness, file: FileChange, old: bytes, content: bytes) -> str:
    """A character that the file holds already gets the same bytes, even if the guess is wrong. Another may not."""
    text = text_file(harness, file.moved_from or file.path, old)
    is_unsure = text.guessed or _is_utf8_by_chance(harness, file.moved_from or file.path, old)
    new = text.reread(content) if is_unsure else []
    if not new or declared_encoding(new) != declared_encoding(text.lines):  # then the declared one is used
        return ""
    added = sorted(each for each in set("".join(new)) - set("".join(text.lines)) if not each.isascii())
    names = printable(name_some(added, _MOST_NAMED))
    return names and f"{file.path} seems to be in {text.encoding}; if it is not, these would be garbled: {names}"


def _about_siblings(harness: Harness, path: str, content: bytes) -> str:
    """A file's first text beyond ASCII follows the files of its kind, whose encoding is a guess too."""
    usual = sibling_encoding(harness, path, content.decode("latin-1").split("\n"))
    if not usual or ProjectConventions(harness, [path]).encoding_to_read(path):
        return ""
    others = f"the other files of its kind seem to be in {usual}"
    if is_utf8(content):
        return f"{path} would be written in utf-8, and {others}"
    pattern = re.sub(r"[\s\[\]]", "?", path)
    way = f"for UTF-8, add `/{pattern} encoding=utf-8` to .gitattributes"
    return f"{path} would be written in {usual}, as {others} ({way})"


def _is_utf8_by_chance(harness: Harness, path: str, content: bytes) -> bool:
    """A word or two in an encoding of two bytes, such as GBK, can also be valid UTF-8. Only the name shows that."""
    if not is_utf8(content) or max(text := content.decode()) > _LAST_OF_TWO_BYTES:
        return False
    named = declared_encoding(text.split("\n", 2)) or ProjectConventions(harness, [path]).encoding_to_read(path)
    other = content.decode(named or "utf-8", "ignore")
    return other != text and len(other) == len(text)
