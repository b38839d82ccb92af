"""Which entries a list, a table or an enum has lost. It reads the brackets and the commas of any language."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from dwch.builtin_plugins.checks.definitions.statements import STRING

_TOKEN = re.compile(
    rf"(?P<comment>(?<!\S)(?:#|//).*|/\*(?s:.*?)(?:\*/|\Z))|(?:{STRING})(?P<split>\.split\()?|\w+|=>|\S|\n"
)
_MAKES_A_LIST = re.compile(r"(?:return|default|in).|\w*(?:of|list|array|dict|enum)\(", re.IGNORECASE)
_CALL, _BODY = "call", "body"
_DEEPEST = 20
_MOST_PAIRS = 40_000


@dataclass
class Entry:
    tokens: list[str] = field(default_factory=list)
    inner: list["Entry"] = field(default_factory=list)
    bracket: str = ""
    """The one in which it stands, or `_CALL` for that of a call, an index or a type, or `_BODY` for a function's."""

    def __str__(self) -> str:
        return " ".join(self.tokens)


def parse(text: str, *, by_line: bool = False, until: Collection[str] = ()) -> list[Entry]:
    """Outside of brackets, each part of a sum is an entry, or else each line."""
    path = [Entry(), Entry()]
    for previous, token in pairwise(["", *takewhile(lambda token: token not in until, tokens_of(text))]):
        is_inside = len(path) > 2
        if token in (")", "]", "}") and is_inside:
            _close(path)
            owners = path
        elif token in ((",",) if is_inside else ("\n",) if by_line else ("+", "|")):
            path.append(Entry(bracket=_close(path).bracket))
            owners = path[:-1]
        else:
            owners = path
        for entry in owners[1:_DEEPEST] if token != "\n" else ():
            entry.tokens.append(token)
        if token in ("(", "[", "{"):
            path.append(Entry(bracket=_kind(previous, token)))
    while len(path) > 1:
        _close(path)
    return path[0].inner


def lost(old: list[Entry], new: list[Entry], *, in_record: bool = False) -> Iterator[Entry]:
    """An entry may be replaced. Arguments do not count, and neither do the parts of one tuple among several."""
    old, new = ([entry for entry in each if entry.bracket != _BODY] for each in (old, new))
    gone, added = _without(old, new), _without(new, old)
    has_many = in_record or sum(entry.bracket not in ("", _CALL) for entry in old) > 1
    for successor in added[: len(gone)]:
        words = set(successor.tokens)
        candidates = gone if len(old) * len(added) <= _MOST_PAIRS else gone[:1]
        gone.remove(entry := min(candidates, key=lambda each: len(words.symmetric_difference(each.tokens))))
        yield from lost(entry.inner, successor.inner, in_record=has_many)
    yield from (entry for entry in gone if entry.bracket != _CALL and not (in_record and entry.bracket == "("))


def _kind(previous: str, bracket: str) -> str:
    if bracket == "{":
        return _BODY if previous in (")", "=>") else bracket
    return _CALL if previous.isidentifier() and not _MAKES_A_LIST.fullmatch(previous + bracket) else bracket


def _without(entries: list[Entry], others: list[Entry]) -> list[Entry]:
    left, rest = Counter(map(str, others)), []
    for entry in entries:
        left[text := str(entry)] -= 1
        rest += [entry] if left[text] < 0 else []
    return rest


def _close(path: list[Entry]) -> Entry:
    if (entry := path.pop()).tokens:
        path[-1].inner.append(entry)
    return entry


def tokens_of(text: str) -> Iterator[str]:
    for match in _TOKEN.finditer(text):
        if match["split"]:  # the words of a string are its entries
            words = re.findall(r"""[^\s,"'`]+""", match[0].removesuffix(match["split"]))
            yield from ("[", *(token for word in words for token in (word, ",")), "]", "(")
        elif not match["comment"]:
            yield match[0].replace("'", '"')
