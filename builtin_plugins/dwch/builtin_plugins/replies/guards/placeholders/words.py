"""Comparing lines by their words."""

from collections import Counter
from collections.abc import Iterable

from dwch._support.lazy_regex import lazy_regex

WORD = lazy_regex(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese put no space between words
# A word of a sentence or of a name such as maxLineWidth, a word in another alphabet, or two Chinese characters.
_STEM = lazy_regex(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|[^\W\0-\x7f\u3040-\u9fff]{3,}|[\u3040-\u9fff](?=([\u3040-\u9fff]))")
_STEM_LETTERS = 5
_ASSIGNMENT = lazy_regex(r"(?:\w++ ){0,2}?(\w++(?>, \w++)*+)(?:: [^=]+)? :?= ")

# An attribute, or a string that can hold no variable.
_NO_VARIABLE = lazy_regex(r"""(?<!\.)\.\w++|"[^"{$\n]*+"|(?<!\w)'[^'{$\n]*+\'""")


def share_names(lines: Iterable[str], others: Iterable[str]) -> bool:
    """Whether the others have over a third of the names. Any two parts of a function share a few, such as `self`."""
    names = stems(lines)
    return len(names & stems(others)) > len(names) // 3


def words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in WORD.findall(text)}


def variables(lines: Iterable[str]) -> set[str]:
    return words(_NO_VARIABLE.sub(" ", line) for line in lines)


def stems(texts: Iterable[str]) -> set[str]:
    return {word[0][:_STEM_LETTERS].lower() + (word[1] or "") for text in texts for word in _STEM.finditer(text)}


def unmatched(lines: Iterable[str], others: Iterable[str]) -> list[str]:
    """The lines of whose words the others hold less than half. Each word of the others serves once."""
    supply = Counter(word for line in others for word in WORD.findall(line))
    found = []
    for line in lines:
        words = Counter(WORD.findall(line))
        shared = words & supply
        if 2 * shared.total() < words.total():
            found.append(line)
        else:
            supply.subtract(shared)
    return found


def long_stems(texts: Iterable[str]) -> set[str]:
    """Any two English texts share a word as short as "the"."""
    return {stem for stem in stems(texts) if len(stem) > 3 or not stem.isascii()}


def assigned(lines: Iterable[str]) -> set[str]:
    """The plain variables to which some stripped lines give a value."""
    return {name for line in lines if (match := _ASSIGNMENT.match(line)) for name in match[1].split(", ")}
