"""Why a test failed, in a form that can be compared between the present content and the earlier one."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping

from dwch.builtin_plugins.checks.failure_lines import line_digest, mentions_failure, significant_lines
from dwch.builtin_plugins.checks.paths import TEST_PATH
from dwch.hookspecs import FileState, SuiteResult

_PLACE = re.compile(r"(?<![\w./-])([\w./-]+\.[a-zA-Z]+):(?:line )?(\d{1,9})\b")

Cause = Counter[str]
"""Lines are counted, as a test that goes through a table repeats one line for each case that fails."""


def cause_of(tests: SuiteResult, test: str, edited: Mapping[str, FileState | None]) -> Cause:
    """`edited` holds the task's files as they were in that run."""
    if test in tests.causes:
        return Counter(map(line_digest, tests.causes[test].split("\n")))
    lines = significant_lines(tests.failed[test])
    cause = Counter(map(line_digest, list(filter(mentions_failure, lines)) or lines or [""]))
    # Two assertions of one test often differ only in their numbers, which a line's digest leaves out.
    places = _PLACE.findall("\n".join(lines).replace("\\", "/"))
    in_tests = [place for place in places if TEST_PATH.search(posixpath.basename(place[0]))]
    return cause + Counter(_statement(path, int(number), edited) for path, number in in_tests or places[:1])


def _statement(path: str, number: int, edited: Mapping[str, FileState | None]) -> str:
    """An edit moves the lines of a file, so there a line is known by its text."""
    name = posixpath.basename(path)
    for known, state in edited.items():
        if state and (f"/{known}".endswith(f"/{path}") or path.endswith(f"/{known}")):
            line = b"".join(state.content.split(b"\n", number)[number - 1 : number])
            return f"{name}: {line.strip()!r}"
    return f"{name}:{number}"
