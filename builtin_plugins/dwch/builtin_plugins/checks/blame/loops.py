"""Finding the tests that go through a list. It reads the text of any language, and follows names."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from dwch.builtin_plugins.checks.packages.imports import holding
from dwch.builtin_plugins.checks.paths import CODE, is_test
from dwch.hookspecs import Survey

ADDS = r"(?:\.(?:append|add|push|put|insert|extend|update|set|setdefault)\(|\[.+\] = | \+= )"
"""After a list's name, this adds an entry."""
_MOST_STEPS = 2
_BUILT = re.compile(r"(?:^|/)(?:dist|vendor)/|\.min\.")
# `NAME` stands for the names of a list.
_ITERATES = r"""(?: ^[ \t]*for(?:each)?\b | \bfor\ \(?\w+(?:,\ \(?\w+\)?)*(?=\ in\ ) )
      .*? (?:\ (?:in|of|range|:|<)\ ) [^#\n]*? NAME
    | NAME [\w.()\[\]'"]{0,40} \s* \.(?:forEach|each\w*|map|every|all|iter|into_iter|stream)\b
    | (?: \b(?:parametrize|expand|sampled_from|\.each)\( | \bparams= )
      (?:(?!\bdef\ |=>|function\b)[\s\S]){0,300}? NAME"""
_BOUND = r"""(?: ^[ \t]* | \b(?:const|let|var|val)\  ) NAME\ :?=\ (?!require\() | \bdef\ \w+\((?:[^)]*,\s+)?NAME\b"""
_ALIAS = r"""^(?P<indent>[ \t]*) (?:(?:export|const|let|var|val|static|final)\ )* (?:self\.|this\.)? (?P<value>\w+)
      (?::[^=\n]+|\ :|\ )?=(?![=>]) .{0,80}? NAME
    | NAME \ as\ (?P<renamed>\w+) | \bimport\ (?P<default>\w+)\ from\ .{0,80}? NAME
    | \b(?P<function>\w+)\((?:self|cls)?\) [^\n]{0,80} [:{] \s* (?:\"{3}[^"]*\"{3}\s*)? return\ .{0,80}? NAME"""


class Loss(NamedTuple):
    """An edit to `path` that leaves fewer entries in the list `name`."""

    path: str
    name: str
    what: str
    tests: Iterator[str]
    """The files of tests that go through the list. They are searched for only on demand."""


def iterating_tests(survey: Survey, origin: str, name: str) -> Iterator[str]:
    """The source can hand a list on under other names, and a test can give it a name of its own."""
    seen, origins = {name}, {name: origin}
    for _ in range(_MOST_STEPS + 1):
        further: dict[str, str] = {}
        for path in holders(survey, *(re.sub(r"[^\w/]", ".", each) for each in origins)):
            text = survey.text(path)
            mentions = [_mention(each, "" if path == home else text) for each, home in origins.items()]
            source, _, tests = ("", "", text) if is_test(path) else text.partition("#[cfg(test)]")
            own = [_mention(alias, "") for alias in _aliases(tests, mentions, local=True)]
            if _pattern(_ITERATES, [*mentions, *own]).search(tests):
                yield path
            further |= dict.fromkeys(_aliases(source, mentions, local=False) - seen, path)
        if not (origins := further):
            return
        seen.update(origins)


def _mention(name: str, text: str) -> str:
    """A pattern for the uses of a name in a text. If the text has its own variable of that name, a dot must lead it."""
    word = re.escape(name)
    if not name.isidentifier():  # a file, or a module in an import
        return rf"{word}(?:\.\w+)?['\"]"
    is_own = re.search(_BOUND.replace("NAME", word), text, re.VERBOSE | re.MULTILINE)
    return (r"(?<=\.)" if is_own else r"(?<![\w'\"/-])") + rf"{word}\b(?![=\"'])"


def _aliases(text: str, mentions: Collection[str], *, local: bool) -> set[str]:
    matches = _pattern(_ALIAS, mentions).finditer(text)
    kept = (each for each in matches if local or each["function"] or (each["value"] and not each["indent"]))
    return {each["value"] or each["renamed"] or each["default"] or each["function"] for each in kept}


def _pattern(template: str, mentions: Collection[str]) -> re.Pattern[str]:
    return re.compile(template.replace("NAME", f"(?:{'|'.join(sorted(mentions))})"), re.VERBOSE | re.MULTILINE)


def is_source(path: str) -> bool:
    return not is_test(path) and not _BUILT.search(path)


def holders(survey: Survey, *patterns: str) -> list[str]:
    return [path for path in holding(survey, *patterns) if CODE.search(path) and not _BUILT.search(path)]
