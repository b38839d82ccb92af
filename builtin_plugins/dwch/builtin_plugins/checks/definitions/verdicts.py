"""Whether an edit takes away one of the ways in which a module can fail a check. It only reads the text."""

from collections import Counter
from collections.abc import Iterator

from dwch._support.lazy_regex import lazy_regex

_NO_CODE = lazy_regex(
    r"""(?s)\"{3}.*?\"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|(?<!\S)(?:/\*.*?\*/|(?:#|//)[^\n]*)"""
)
_VERDICT = lazy_regex(
    r"""(?x) (?:\b_?exit|\bSystemExit)(?:\((?!0?\)|None\))|\ [1-9]) | \bexitCode\ =\ (?!0) | \bfail\(
      | \bAssertionError\( | \braise\ AssertionError | (?<!import\ )\b(?:assert\w*|expect)(?:\(|\.\w) | ^assert\ """
)
_RAISE = lazy_regex(r"\b(?:raise|throw|abort|die)\b(?! SystemExit)")
_FUNCTION = lazy_regex(r"\b(?:def|function|sub)\b|=>")
_RETURN = lazy_regex(r"\breturn\b")
_IS_A_PROGRAM = lazy_regex(r"__name__ == |require\.main|import\.meta\.main|\A#!")


def are_fewer(before: str, after: str) -> bool:
    """The code under test raises errors too, and a program exits. There, only the number of such statements counts."""
    old, new = (list(_failures(text)) for text in (before, after))
    if len(new) < len(old):
        return True
    return not _IS_A_PROGRAM.search(before) and bool(Counter(filter(None, old)) - Counter(new))


def _failures(text: str) -> Iterator[tuple[str, ...]]:
    """For an exit or an assertion, all in its function that decides whether it is reached. For a `raise`, nothing."""
    around: list[tuple[int, str]] = []
    returns = 0
    for row in filter(str.strip, _NO_CODE.sub('""', text).splitlines()):
        line, indent = row.strip().removesuffix('""').strip(), len(row) - len(row.lstrip())
        if not line:
            continue
        while around and around[-1][0] >= indent:
            around.pop()
        if _FUNCTION.search(line):
            around, returns = [], 0
        else:
            around.append((indent, line.replace(" ", "")))
        if _VERDICT.search(line):
            yield (*(each for _, each in around), f"after {returns} returns")
        elif _RAISE.search(line):
            yield ()
        returns += bool(_RETURN.search(line))
