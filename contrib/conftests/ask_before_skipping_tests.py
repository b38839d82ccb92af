"""A model can make tests pass by switching them off. Have the person approve that.

Copy this to `.harness/conftest.py`.
"""

import re
from collections.abc import Iterator

from dwch.hookspecs import Change, ChangeReview, FileState, Question

SKIP = re.compile(rb"\b(?:pytest\.(?:mark\.)?(?:skip|xfail)|unittest\.skip|(?:it|test|describe)\.(?:skip|only)\b)")


def skips(state: FileState | None) -> int:
    return len(SKIP.findall(state.content)) if state else 0


def judge(change: Change) -> Iterator[Question]:
    before = {file.path: file.before for file in change.files}
    for file in change.files:
        if skips(file.after) > skips(before[file.moved_from or file.path]):
            yield Question(f"{file.path} switches off a test", path=file.path)


def dwch_change_reviews() -> list[ChangeReview]:
    return [ChangeReview("skipped-tests", judge)]
