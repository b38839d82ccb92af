"""SQLite applies the journal beside a database to whatever file has that name, and so would damage a restored one."""

import os
from collections.abc import Iterator

from dwch.hookspecs import Change, Harness, Question, one_line

_HEADER = b"SQLite format 3\0"


def review(harness: Harness, change: Change) -> Iterator[Question]:
    for file in (each for each in change.files if each.after and each.after.content.startswith(_HEADER)):
        for journal in (f"{file.path}-wal", f"{file.path}-journal"):
            if os.path.lexists(harness.root / journal):
                reason = f"{journal} shows that a program is using {file.path}, or did not close it"
                yield Question(
                    one_line(f"{reason}; stop that program first, or the database may break"), path=file.path
                )
