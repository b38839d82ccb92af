"""The files that a reply names in its prose, and what they hold."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from dwch._support.conventions import ProjectConventions
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.text.file_types import is_labelled_as, looks_like_a_file
from dwch.hookspecs import MAX_FILE_BYTES, Access, Harness, normalise

LONGEST_LINE = 500

# Chinese and Japanese put no space around a name, so a word ends where the script changes.
_CJK = "\u2e80-\ud7ff"
_WORD = lazy_regex(rf"`([^`]++)`|((?>(?![{_CJK}])[\w./\\@+\[\]-])++)(\(|://\S*+)?")
_PRODUCT = lazy_regex(r"(?:Node|Next|Nuxt|Nest|Vue|React|Express|Three|Chart|D3)\.js")
_DOCUMENTS = ("README", "CHANGELOG", "CONTRIBUTING")  # people leave out their ending
_HEADING = lazy_regex(r"\#{1,6} .*|(?:[-*] |\d+[.)] )?(?:\*\*[^*]+\*\*|__.+__)[:：]?")
_LABEL = lazy_regex(r"\s*\w+(?: \w+)?\W*?[:：]\W*")


@dataclass(frozen=True)
class Mention:
    path: str
    exists: bool
    before: str
    after: str
    """The rest of its line."""

    @property
    def starts_line(self) -> bool:
        return not re.search(r"[^\W\d_]", self.before)

    @property
    def ends_line(self) -> bool:
        return not re.search(r"\w", self.after)

    @property
    def is_title(self) -> bool:
        """Whether its line is the name alone, or with a label such as `File:` and a remark in brackets."""
        before = re.sub(r"^[\W\d_]+", "", self.before)
        alone = not before or bool(_LABEL.fullmatch(before))
        return alone and not re.search(r"[^\W_]", re.sub(r"[(（].*[)）]", "", self.after))


def mentions(line: str, root: Path | None, label: str = "") -> list[Mention]:
    """The words that name a file: one that exists, one of a familiar kind, or one in the language of `label`."""
    line, found = line[:LONGEST_LINE].replace("\\_", "_"), []
    whole = line.strip(" \t#*`:：")
    if root and whole and os.path.isfile(root / whole):  # the only way to know a name with spaces in it
        return [Mention(normalise(whole), True, "", "")]
    for match in _WORD.finditer(line):
        word = normalise(re.sub(r":\d[\d:-]*$", "", match[1]) if match[1] else match[2].strip("[]").rstrip("."))
        if match[3] or not re.search(r"\w", word) or word.startswith(("/", "~", "../", "*")):
            continue
        if root and word in _DOCUMENTS and os.path.isfile(root / f"{word}.md"):
            word += ".md"
        plain_word = word.isalpha() and word.islower() and not match[1]
        exists = root is not None and not plain_word and os.path.isfile(root / word)
        plausible = re.fullmatch(r"[\w./@+\[\]-]+", word) and not _PRODUCT.fullmatch(word)
        if exists or (plausible and (looks_like_a_file(word) or ("." in word and is_labelled_as(word, label)))):
            found.append(Mention(word, exists, line[: match.start()], line[match.end() :]))
    return found


def is_heading(line: str) -> bool:
    return bool(_HEADING.fullmatch(line[:LONGEST_LINE].strip()))


def readable_lines(harness: Harness, path: str) -> list[str]:
    """The lines of a text file that a model may read, and none for any other path, however unsafe."""
    path = normalise(path)
    place = harness.root / path
    if not os.path.isfile(place) or place.stat().st_size > MAX_FILE_BYTES or harness.judge(path, Access.READ):
        return []
    state = harness.read(path)
    text = ProjectConventions(harness, [path]).read(path, state.content) if state else None
    return text.string.splitlines() if text else []
