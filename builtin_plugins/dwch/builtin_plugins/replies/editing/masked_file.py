"""Editing a file as the model saw it, with masks in the place of its secrets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import ne

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.editing.text_file import TextFile
from dwch.hookspecs import Harness, Masks, RefusedError
from dwch.hookspecs.constants import MASK_PATTERN

_MASK = lazy_regex(MASK_PATTERN)
_ADVICE = (
    "Use EDIT, and repeat such a line unchanged in the pair whose FIND quotes it. "
    "To change another part of the line, FIND only that part"
)


class MaskedFile:
    """Its `lines` hold masks. Each change goes to the real file, with the values of the lines that stay."""

    def __init__(self, masks: Masks, path: str, file: TextFile) -> None:
        self._masks, self._path, self._file = masks, path, file
        self.lines = self._masked()
        self._restored = [False] * len(self.lines)

    @classmethod
    def of(cls, harness: Harness, path: str, file: TextFile, written: Iterable[str]) -> "MaskedFile | None":
        """None unless the model has written a mask, and the file has a secret."""
        if file.lines and any("[dwch-masked:" in line for line in written) and (masks := harness.find(Masks)):
            return view if (view := cls(masks, path, file)).lines != file.lines else None
        return None

    def replace(self, start: int, count: int, lines: Sequence[str]) -> None:
        span = slice(start, start + count)
        self._file.replace(start, count, real := self._unmasked(span, lines))
        self.lines[span], self._restored[span] = lines, map(ne, lines, real)

    def rewrite(self, lines: Sequence[str]) -> None:
        self._file.rewrite(real := self._unmasked(slice(None), lines))
        self.lines, self._restored = list(lines), list(map(ne, lines, real))
        self.require_hidden()

    def require_hidden(self) -> None:
        """Each value must be masked in its new place, or the next prompt would show it."""
        for line, now, restored in zip(self.lines, self._masked(), self._restored, strict=True):
            if restored and _MASK.split(line.lstrip("\ufeff")) != _MASK.split(now.lstrip("\ufeff")):
                raise RefusedError(
                    f"in {line.strip()[:160]!r}, dwch would no longer know what the secret is; "
                    "keep the name and the quotes that it has now"
                )

    def _masked(self) -> list[str]:
        return self._masks.text("\n".join(self._file.lines), self._path).split("\n") if self._file.lines else []

    def _unmasked(self, span: slice, lines: Sequence[str]) -> list[str]:
        """Only a line that stays as it is gets its value. In a changed one, the value could mean something else."""
        seen, real, result = self.lines[span], self._file.lines[span], list(lines)
        old, new = _places(seen), _places(lines)
        for text, places in new.items():
            sources = old.get(text, [])
            if len({real[each].strip() for each in sources}) == 1:
                is_sure = len(places) <= len(sources)
            else:  # equal masks hide different values, so only the lines between them tell which is which
                is_sure = bool(sources) and _stretch(seen, sources) == _stretch(lines, places)
            if not is_sure:
                raise RefusedError(f"{text[:160]!r} would write a mask. {_ADVICE}")
            for place, source in zip(places, sources, strict=False):
                result[place] = lines[place].replace(text, real[source].strip(), 1)
        return result


def _places(lines: Sequence[str]) -> dict[str, list[int]]:
    """Where each line with a mask stands, by its text without the indentation."""
    places = defaultdict(list)
    for index, line in enumerate(lines):
        if _MASK.search(line):
            places[line.strip()].append(index)
    return places


def _stretch(lines: Sequence[str], places: Sequence[int]) -> list[str]:
    return [line.strip() for line in lines[places[0] : places[-1] + 1]]
