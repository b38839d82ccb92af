"""Token counts without a tokenizer. They err on the high side, so that a prompt still fits its chat."""

import re

_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,3}|[0-9]{1,3}| ?[!-/:-@\[-`{-~]{1,2}\n?|\s{1,16}|.", re.DOTALL)


def estimate(text: str) -> int:
    pieces = _PIECE.subn("", text)[1]
    return pieces + -(-pieces // 10)
