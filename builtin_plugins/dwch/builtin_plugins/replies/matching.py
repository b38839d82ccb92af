"""Where whole lines stand in a file: exactly, else but for trailing space, else but for one shift of indentation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from dwch.hookspecs import RefusedError

_SPACE = " \t"


@dataclass(frozen=True)
class Match:
    """`added` is the indentation that the file has and the quotation lacks, and `removed` is the reverse."""

    start: int
    added: str = ""
    removed: str = ""

    def shift(self, lines: Sequence[str]) -> list[str]:
        if any(line.strip(_SPACE) and not line.startswith(self.removed) for line in lines):
            raise RefusedError("FIND is indented more than the file, and REPLACE cannot be moved left as far")
        return [self.added + line[len(self.removed) :] if line.strip(_SPACE) else line for line in lines]


def locate(lines: Sequence[str], wanted: Sequence[str], limit: int) -> list[Match]:
    """The first matches of the strictest kind that has any. They may overlap."""
    for kind in (_exact, _trimmed, _shifted):
        if matches := list(islice(kind(lines, wanted), limit)):
            return matches
    return []


def _exact(lines: Sequence[str], wanted: Sequence[str]) -> Iterator[Match]:
    # Searching one string takes linear time, however repetitive the lines are.
    text, needle = ("\n".join(["", *each, ""]) for each in (lines, wanted))
    counted = number = 0
    position = text.find(needle) if wanted else -1
    while position >= 0:
        number += text.count("\n", counted, position)
        yield Match(number)
        counted, position = position, text.find(needle, position + 1)


def _trimmed(lines: Sequence[str], wanted: Sequence[str]) -> Iterator[Match]:
    return _exact([line.rstrip(_SPACE) for line in lines], [line.rstrip(_SPACE) for line in wanted])


def _shifted(lines: Sequence[str], wanted: Sequence[str]) -> Iterator[Match]:
    filled = [(offset, _indentation(line)) for offset, line in enumerate(wanted) if line.strip(_SPACE)]
    for match in _exact([line.strip(_SPACE) for line in lines], [line.strip(_SPACE) for line in wanted]):
        shifts = (_shift(_indentation(lines[match.start + offset]), quoted) for offset, quoted in filled)
        first = next(shifts, None)
        if first and all(shift == first for shift in shifts):
            yield Match(match.start, *first)


def _shift(real: str, quoted: str) -> tuple[str, str] | None:
    if real.endswith(quoted):
        return real.removesuffix(quoted), ""
    return ("", quoted.removesuffix(real)) if quoted.endswith(real) else None


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(_SPACE))]
