"""Which arguments of a recipe's pytest dwch takes. Only pytest and its plugins know what the others mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

WITH_A_VALUE = re.compile(r"-[ckmopW]|--(?:ds|dc|ignore|ignore-glob|deselect|import-mode|rootdir|asyncio-mode)")
_ALONE = re.compile(r"--(?:strict-markers|strict-config|reuse-db|no-?migrations)")
# To leave these out changes no test's result.
_HARMLESS = re.compile(
    r"-[qvxsl]+|-[rn]\w*|--(?:verbose|quiet|lf|ff|exitfirst|showlocals|full-trace|cache-clear|pdb|strict)"
    r"|--(?:no-(?:header|summary|cov)|disable-(?:pytest-)?warnings)"
    r"|--(?:cov|junit|html|tb|color|durations|maxfail|log-|capture|show-|dist|numprocesses|timeout)[\w-]*(?:=.*)?"
)
DOCTESTS = "--doctest-modules"


@dataclass
class Arguments:
    taken: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    free: list[str] = field(default_factory=list)
    """Each is a path, or the value of an option that is left out."""


def sort_arguments(words: Sequence[str]) -> Arguments:
    arguments, rest = Arguments(), list(words)
    while rest:
        word = rest.pop(0)
        if WITH_A_VALUE.fullmatch(word):
            arguments.taken += [word, rest.pop(0)] if rest else []
        elif _ALONE.fullmatch(word) or WITH_A_VALUE.fullmatch(word.partition("=")[0] if word[1:2] == "-" else word[:2]):
            arguments.taken.append(word)
        elif not _HARMLESS.fullmatch(word):
            (arguments.unknown if word.startswith("-") else arguments.free).append(word)
    return arguments
