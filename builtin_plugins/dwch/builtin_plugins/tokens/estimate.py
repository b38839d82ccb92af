"""Token counts without a tokenizer. They err on the high side, so that a prompt still fits its chat."""

import re

_PIECE = re.compile(
    r"""
      [ ]? [A-Z]? [a-z]{1,6}
    | [ ]? [A-Z]{1,3}
    | [ ]? [\u0400-\u044f]{1,2}           # Cyrillic
    | [0-9]{1,3}
    | [ ]? [!-/:-@\[-`{-~]{1,2} \n?       # punctuation
    | \s{1,16}
    | .
    """,
    re.VERBOSE,
)
# Emoji, and the jumble of hashes and base64, take more than their pieces suggest.
_COSTLY = re.compile(r"[\U00010000-\U0010ffff]|[0-9][A-Za-z]|[A-Z][A-Z][a-z]")


def estimate(text: str) -> int:
    pieces = _PIECE.subn("", text)[1] + _COSTLY.subn("", text)[1]
    return pieces + (pieces + 9) // 10
