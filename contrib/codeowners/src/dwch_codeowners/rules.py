"""Reading a CODEOWNERS file in GitHub's format."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from dwch.hookspecs import DwchError, Harness, decode

PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")


class Rule(NamedTuple):
    glob: str
    pattern: re.Pattern[str]
    owners: tuple[str, ...]

    def covers(self, path: str) -> bool:
        # Unlike in a .gitignore, `docs/*` stops at the files directly in that folder.
        shallow = self.glob.endswith("/*")
        found = self.pattern.search(path)
        return found is not None and (not shallow or found.end() == len(path))

    def excludes(self, handles: Iterable[str]) -> bool:
        return bool(self.owners) and set(map(str.casefold, self.owners)).isdisjoint(map(str.casefold, handles))


class Owners:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @cached_property
    def rules(self) -> list[Rule]:
        for place in PLACES:
            if file := self._harness.read(place):
                lines = enumerate(decode(file.content, place).split("\n"), 1)
                return [rule for number, line in lines if (rule := _parse(line, f"{place}:{number}"))]
        return []

    def rule_for(self, path: str) -> Rule | None:
        return next((rule for rule in reversed(self.rules) if rule.covers(path)), None)


def _parse(line: str, place: str) -> Rule | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    words = re.findall(r"(?:\\.|\S)+", re.sub(r"(^|\s)#.*", "", line))
    if not words:
        return None
    glob, *owners = words
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(glob)
    except ValueError:
        regex = None
    if not regex or glob.startswith(("!", "[", "^[")):
        raise DwchError(f"{place}: '{glob}' is not a pattern of GitHub's CODEOWNERS format", hint="correct that line")
    return Rule(glob, re.compile(regex), tuple(owners))
