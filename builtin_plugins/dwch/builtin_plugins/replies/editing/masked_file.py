"""Editing a file as the model saw it, with masks in the place of its secrets."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import ne

from msgspec import Struct

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.editing.text_file import TextFile
from dwch.hookspecs import Harness, Masks, RefusedError
from dwch.hookspecs.constants import MASK_PATTERN

_MASK = lazy_regex(MASK_PATTERN)
_NEVER_ESCAPED = lazy_regex(r"[\w.-]+")
_UNSURE = "it is unclear which secret that is; in an EDIT, keep each mask in the pair whose FIND quotes it, once"


class MaskedFile:
    """Its `lines` hold masks. Each change goes to the real file, with the values of the masks that stay."""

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
        old = _places(self.lines[span])
        values = [value for pair in zip(self.lines[span], self._file.lines[span], strict=True) for value in _of(*pair)]
        for place, value in zip(old, values, strict=True):
            place.value = value
        new = _places(lines)
        _hand_over(old, new)
        if unsure := next((place for place in new if place.value is None), None):
            raise RefusedError(f"{unsure.line[:160]!r} would write a mask, and {_UNSURE}")
        found = iter(new)
        return [_MASK.sub(lambda _: next(found).value or "", line) for line in lines]


class _Place(Struct):
    """A mask. `lead` is the text since the mask before it, and `before` and `after` are the rest of its line."""

    mask: str
    lead: str
    before: str
    after: str
    value: str | None = None

    @property
    def line(self) -> str:
        return self.before + self.mask + self.after


def _places(lines: Sequence[str]) -> list[_Place]:
    places, lead = [], list[str]()
    for line in map(str.strip, lines):
        end = 0
        for match in _MASK.finditer(line):
            start, lead = match.start(), [*lead, line[end : match.start()]]
            places.append(_Place(match[0], "\n".join(lead), line[:start], line[(end := match.end()) :]))
            lead = []
        lead.append(line[end:])
    return places


def _of(masked: str, real: str) -> Sequence[str | None]:
    """The values of a line's masks. They are unknown if the line can be divided in more than one way."""
    parts = _MASK.split(masked)
    if len(parts) > 1:
        values = _between(parts, real)
        mirrored = _between([part[::-1] for part in reversed(parts)], real[::-1])
        if values and values == [value[::-1] for value in reversed(mirrored)]:
            return values
    return [None] * (len(parts) - 1)


def _between(parts: Sequence[str], line: str) -> list[str]:
    pattern = "".join(f"(?>(.+?){re.escape(part)})" for part in parts[1:-1])
    match = re.fullmatch(f"{re.escape(parts[0])}{pattern}(.+){re.escape(parts[-1])}", line)
    return list(match.groups()) if match else []


def _hand_over(old: list[_Place], new: list[_Place]) -> None:
    """Give each new mask the value of the old one that is most like it. No value is given out twice."""
    likenesses: list[Callable[[_Place], object]] = [
        lambda place: place.line + place.before,
        lambda place: (place.mask, place.before, place.after[:1]),
        lambda place: (place.mask, place.before[-1:], place.after[:1]),
    ]
    if len(old) == len(new):  # otherwise a mask may have moved up into the place of a deleted one
        likenesses.insert(0, lambda place: (place.mask, place.lead, place.after))
    for likeness in likenesses:
        old = _match(old, new, likeness)
    # Between other quotes, or outside a URL, any other character might need another escape.
    if all(place.value and _NEVER_ESCAPED.fullmatch(place.value) for place in old):
        _match(old, new, lambda place: place.mask)


def _match(old: list[_Place], new: list[_Place], likeness: Callable[[_Place], object]) -> list[_Place]:
    """It returns the old places that are left."""
    givers, takers = defaultdict[object, list[_Place]](list), defaultdict[object, list[_Place]](list)
    for place in old:
        givers[likeness(place)].append(place)
    for place in (place for place in new if place.value is None):
        takers[likeness(place)].append(place)
    for key, places in takers.items():
        if len(places) <= len(givers[key]) and len({place.value for place in givers[key]}) == 1:
            for place in places:
                place.value = givers[key].pop().value
    return [place for places in givers.values() for place in places]
