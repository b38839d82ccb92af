"""Guessing which files a script names. `sed` and `cut` print parts that lack what gives a secret away."""

import re

_WORDS = (r"""[^\s\0"'`;|&<>()=,]+""", r'"([^"\n\0]+)"', r"'([^'\n\0]+)'")
_MOST_WORDS = 1000


def possible_paths(script: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for pattern in _WORDS for word in re.findall(pattern, script)))[:_MOST_WORDS]
