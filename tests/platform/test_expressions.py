"""Regular expressions must match the same text in each Python that dwch supports."""

from pathlib import Path

import regex

TOP = Path(__file__).parents[2]
INSIDE = r"(?P<inside>(?:\\.|\[\^?\]?(?:\\.|[^\]\\\n])*\]|\((?&inside)\)|[^()\[\\\n])*+)"
POSSESSIVE_GROUP = regex.compile(rf"\(\?:{INSIDE}\)(?:[*+?]|\{{+[\d,]+\}}+)\+")


def test_a_group_with_a_possessive_repeat_is_atomic():
    """Before 3.11.5, as in Debian 12, `(?:X)*+` goes on from the wrong place if X fails midway. `(?>X)*+` does not."""
    assert POSSESSIVE_GROUP.search(r"(?:(?!a)[^)]){1,9}+")
    files = [file for top in ("core", "hookspecs", "builtin_plugins") for file in (TOP / top).rglob("*.py")]
    assert (
        files
        and [(file.name, *found) for file in files if (found := POSSESSIVE_GROUP.findall(file.read_text("utf-8")))]
        == []
    )
