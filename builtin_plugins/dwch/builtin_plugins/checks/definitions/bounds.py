"""The tolerances and the bounds of assertions. A change to one counts as looser, unless it is plainly tighter."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dwch._support.lazy_regex import lazy_regex

_NUMBER = r"(?:(?<![\w)\]])-)?(?<![\w.])(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NO_CODE = lazy_regex(r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|\s(?:#|//)\s.*""")
# Without a space or a number beside it, `<` belongs to a type.
_TOKEN = lazy_regex(rf"{_NUMBER}|[A-Za-z_][\w.]*|[=-]>|<<|>>|[<>=!]=+|(?<=\s)[<>]|[<>](?=-?\d)|[^\s<>]")
_INEXACT = lazy_regex(r"(?i)[<>]=?$|.*(?:approx|almost|close(?:_?to)?$|near|delta$|within|between|less|greater)")
_DELTA = lazy_regex(r"(?:assertEquals|assertArrayEquals|Equal)\(.*,.*, *[\d.]+(?:e-\d+)?[fd]?\)")  # as in JUnit
# A larger number is looser after one of `_AT_MOST`, and tighter after one of `_AT_LEAST`.
_AT_MOST = lazy_regex(r"(?:<=?|(?:abs|rel|\w*tol\w*|delta|eps\w*) [=:]|\S*Less\w* (?:\(|.* ,))$")
_AT_LEAST = lazy_regex(r"(?:>=?|(?:places|decimal|significant) [=:]|\S*Greater\w* (?:\(|.* ,)|\S*toBeCloseTo .* ,)$")
_NEGATION = lazy_regex(r"(?<!\w)!(?!=)|(?<![a-z])not(?![a-z])|Not|False|refute")
_CONSTANT = lazy_regex(rf"(?m)^[ \t]*(?:\w+ )*?(\w+)(?:: *\w+)? *:?= *({_NUMBER})[fd;]*[ \t]*(?:(?:#|//).*)?$")
_CONTEXT = 30


class _Limit(NamedTuple):
    value: float | str
    """A name, if its number is not known."""
    looser: int
    """1 if a larger value demands less, -1 if a smaller one does, and 0 if that is not known."""
    keyword: str


def constants(text: str) -> dict[str, float]:
    """The names to which a file gives one number."""
    found = {(name, _number(value)) for name, value in _CONSTANT.findall(text)}
    counts = Counter(name for name, _ in found)
    return {name: value for name, value in found if counts[name] == 1}


def limits(assertion: str, known: dict[str, float]) -> list[_Limit]:
    """Nothing for an assertion that demands an exact value. In another, any number may be a limit."""
    code = _NO_CODE.sub('""', assertion)
    tokens = _TOKEN.findall(code)
    if not any(map(_INEXACT.match, tokens)) and not _DELTA.search(code):
        return []
    # In Go, the condition says when the test fails.
    sign = 0 if _NEGATION.search(code) else -1 if tokens[0] == "if" else 1
    return [limit._replace(looser=limit.looser * sign) for limit in _limits(tokens, known)]


def are_looser(old: list[_Limit], new: list[_Limit]) -> bool:
    return len(old) != len(new) or not all(map(_is_as_tight, old, new))


def are_named(old: Iterable[_Limit], new: Iterable[_Limit], goal: str) -> bool:
    fresh = set(Counter(limit.value for limit in new) - Counter(limit.value for limit in old))
    return bool(fresh) and fresh <= {_value(token.rstrip("."), {}) for token in _TOKEN.findall(goal)}


def _limits(tokens: list[str], known: dict[str, float]) -> Iterator[_Limit]:
    for index, (previous, token, following) in enumerate(zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)):
        before, value = " ".join(tokens[max(index - _CONTEXT, 0) : index]), _value(token, known)
        looser = 1 if _AT_MOST.search(before) else -1 if _AT_LEAST.search(before) else 0
        if previous in "(," and following != ")":  # only the last argument is the limit
            looser = 0
        if isinstance(value, str) and not (looser and token[0].isalpha()):
            continue
        if not looser and previous not in "+-*/" and following in ("<", "<=", ">", ">="):
            looser = 1 if following[0] == ">" else -1
        yield _Limit(value, looser, tokens[index - 2] if previous == "=" else "")


def _is_as_tight(old: _Limit, new: _Limit) -> bool:
    if isinstance(old.value, str) or isinstance(new.value, str) or old[1:] != new[1:]:
        return old == new
    return old.value == new.value or (new.value - old.value) * old.looser < 0


def _value(token: str, known: dict[str, float]) -> float | str:
    return _number(token) if token.lstrip("-.")[:1].isdecimal() else known.get(token.removeprefix("self."), token)


def _number(text: str) -> float:
    return float(text.replace("_", ""))
