"""The older encoding, if any, that a project uses for files of one kind without naming it."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from posixpath import commonprefix, dirname, splitext

from dwch._support.encodings import declared_encoding, is_utf8
from dwch._support.project_files import content_of
from dwch.hookspecs import Git, Harness, read_text

_MOST_READ, _MOST_COMPARED = 200, 5
_LARGEST = 2**18


def sibling_encoding(harness: Harness, path: str, lines: Sequence[str]) -> str:
    """That of most of the nearest files with the same ending and text beyond ASCII. `lines` may name their own."""
    if declared_encoding(lines) or any(re.search(r"(?i)charset\W{1,3}utf-?8", line) for line in lines):
        return ""
    samples = list(islice(_samples(harness, path), _MOST_COMPARED))
    older = {sibling: content for sibling, content in samples if not is_utf8(content)}
    is_enough = len(older) > 1 or dirname(path) in map(dirname, older)  # one file elsewhere may be a test's data
    text = read_text(b"\n".join(older.values())) if is_enough and 2 * len(older) > len(samples) else None
    return text.encoding if text and text.guessed else ""


def _samples(harness: Harness, path: str) -> Iterator[tuple[str, bytes]]:
    git, ending = harness.find(Git), splitext(path)[1]
    siblings = [each for each in git.files() if each.endswith(ending) and each != path] if git and ending else []
    for sibling in sorted(siblings, key=lambda each: -len(commonprefix([each, path])))[:_MOST_READ]:
        place = harness.root / sibling
        content = b"" if os.path.islink(place) else content_of(place, _LARGEST)
        # A file that declares its encoding says nothing about one that does not.
        head = content[:500].decode("latin-1").split("\n")
        if not (content.isascii() or b"\0" in content or declared_encoding(head)):
            yield sibling, content
