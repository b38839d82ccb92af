"""Whether the code that computes a list has gained something that leaves entries out."""

from collections import Counter

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.blame.entries import tokens_of

# These patterns read tokens with a space between them.
_SELECTS = lazy_regex(r"\b(?:[fF]ilter\w*|[wW]here|reject|retain|takewhile|dropwhile|difference) \(")
_REMOVES = lazy_regex(r"\. (?:remove|discard|pop|shift|splice) \(|\b(?:del|delete) \w| - (?:= )?(?:\{|set \()")
_SLICE = lazy_regex(
    r"(?<=[\w)\]]) \[ (?!: \]|: : - 1)[^\[\]]*:[^\[\]]*\]|\b(?:i?slice|[tT]ake|[sS]kip|drop|limit) \([^()]+\w \)"
)
_LOOP = lazy_regex(r"\bfor\b")
_CONDITION = lazy_regex(r"\b(?:if|and|unless)\b|& &")


def are_more(before: str, after: str) -> bool:
    old, new = (" ".join(_without_texts(source)) for source in (before, after))
    return _count(new) > _count(old) or bool(Counter(_SLICE.findall(new)) - Counter(_SLICE.findall(old)))


def _without_texts(source: str) -> list[str]:
    return ['""' if token[0] in '"`' else token for token in tokens_of(source) if token != "\n"]


def _count(code: str) -> int:
    """A condition selects entries only inside a loop or a filter."""
    starts = [found.start() for found in (_LOOP.search(code), _SELECTS.search(code)) if found]
    conditions = _CONDITION.findall(code, min(starts, default=len(code)))
    return len(conditions) + len(_SELECTS.findall(code)) + len(_REMOVES.findall(code))
