"""Lists of gitignore-style globs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from dwch.hookspecs import DwchError


class Globs:
    """As in a `.gitignore`, the last glob that matches a path decides, and a leading `!` makes an exception."""

    def __init__(self, globs: Iterable[str], *, any_case: bool) -> None:
        flags = re.DOTALL | (re.IGNORECASE if any_case else 0)
        self._rules = [(glob, _compile(glob, flags)) for glob in globs][::-1]

    def match(self, path: str) -> str | None:
        """The glob that covers a path, if any."""
        for glob, pattern in self._rules:
            if pattern.search(unicodedata.normalize("NFC", path)):
                return None if glob.startswith("!") else glob
        return None


def fault_in(globs: Iterable[str]) -> str | None:
    """What is wrong with a list of globs, if anything."""
    try:
        Globs(globs, any_case=False)
    except DwchError as error:
        return str(error)
    return None


def _compile(glob: str, flags: int) -> re.Pattern[str]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # Git would match nothing for `./src` or `.`, which is never what their writer meant.
    plain = unicodedata.normalize("NFC", glob.removeprefix("!"))
    plain = "**" if plain in (".", "./") else re.sub(r"^\./", "/", plain)
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(plain)
        if regex and ".." not in plain.split("/"):
            return re.compile(regex, flags)
    except (ValueError, re.error):
        pass
    raise DwchError(f"'{glob}' is not a glob that can match a path in the project", hint="write it as in .gitignore")
