"""The one parser of arguments that name files, lines or symbols, and the `Places` service."""

import re
from collections.abc import Mapping, Sequence

from dwch._support.paths import exists_locally
from dwch._support.project_files import load_text, split_lines
from dwch.builtin_plugins.files import saved_sets
from dwch.builtin_plugins.files.selection import relative, select
from dwch.builtin_plugins.files.short_names import file_meant, spelled_out
from dwch.builtin_plugins.files.sizes import measure
from dwch.hookspecs import Consent, DwchError, Harness, Outlines, Place, Places, RefusedError, did_you_mean, name_some

_RANGE = re.compile(r"(?P<path>.+):(?P<first>[0-9]{1,9})(?P<dash>-(?P<last>[0-9]{1,9})?)?")
_TO_THE_END = 10**9


def parse(harness: Harness, argument: str) -> list[Place]:
    """No file is opened and no policy is asked, so a symbol or a range may not exist."""
    if not exists_locally(harness.cwd, argument):  # a name may itself hold a colon
        if argument.startswith(saved_sets.PREFIX):
            return saved_sets.members(harness, argument.removeprefix(saved_sets.PREFIX))
        if "::" in argument:
            name, _, symbol = argument.partition("::")
            if not symbol:
                raise DwchError(f"{argument} names no symbol", hint=f"write {name}::NAME, or {name} for all of it")
            return [_in_one_file(harness, name, None, symbol.replace("::", "."))]
        if span := _RANGE.fullmatch(argument):
            last = span["last"] or (_TO_THE_END if span["dash"] else span["first"])
            return [_in_one_file(harness, span["path"], (int(span["first"]), int(last)), "")]
    paths = select(harness, argument)
    named = paths == [relative(harness, argument)]
    return [Place(path, named=named) for path in paths]


def _in_one_file(harness: Harness, name: str, lines: tuple[int, int] | None, symbol: str) -> Place:
    paths = select(harness, name)
    if len(paths) != 1:
        raise DwchError(f"lines and symbols need one file, and {name} stands for {len(paths)}")
    # A glob names no file, even if it matches only one.
    return Place(paths[0], lines, symbol, named=paths == [relative(harness, name)])


def definitions(harness: Harness, path: str, name: str) -> list[tuple[int, int]]:
    """The lines of each symbol of that name. A member's own name is enough."""
    symbols = harness.get(Outlines).symbols(path)
    if symbols is None:
        raise DwchError(f"dwch cannot find symbols in {path}", hint=f"grep for {name}, then read {path}:FROM-TO")
    found = [each for each in symbols if each.name == name]
    found = found or [each for each in symbols if each.name.endswith(f".{name}")]
    if not found:
        names = list(dict.fromkeys(symbol.name for symbol in symbols))
        known = did_you_mean(name, names) or f"; it defines {name_some(names, 30) or 'nothing'}"
        raise DwchError(f"{path} has no symbol '{name}'{known}")
    return [symbol.lines for symbol in found]


def within_file(path: str, lines: tuple[int, int], total: int) -> tuple[int, int]:
    """A range may run past the end of a file, but must start in it."""
    first, last = lines
    if not 1 <= first <= min(last, total):
        raise DwchError(f"{path} has no lines {first}-{'' if last == _TO_THE_END else last}: it has {total} in all")
    return first, min(last, total)


class ProjectPlaces(Places):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def find(self, argument: str) -> list[Place]:
        places, consent = parse(self._harness, spelled_out(self._harness, argument)), self._harness.get(Consent)
        if places and places[0].named:
            if refusal := consent.refusal(places[0].path):
                raise RefusedError(refusal)
            self.lines(places[0])
            return places
        readable = set(self._harness.readable(place.path for place in places))
        hidden = (place.path for place in places if place.path not in readable)
        if withheld := [path for path in hidden if not consent.refusal(path)]:
            self._harness.ui.warn(f"withheld unless you name each one: {name_some(withheld)}")
        return [place for place in places if place.path in readable]

    def path(self, argument: str, among: Sequence[str] | None = None) -> str:
        return relative(self._harness, file_meant(self._harness, argument, among))

    def lines(self, place: Place) -> list[tuple[int, int]]:
        if place.symbol:
            return definitions(self._harness, place.path, place.symbol)
        if place.lines:
            text = load_text(self._harness.root, place.path)[1].string
            return [within_file(place.path, place.lines, len(split_lines(text)))]
        return []

    def tokens(self, paths: Sequence[str]) -> Mapping[str, int]:
        return {path: result for path, result in measure(self._harness, paths).items() if isinstance(result, int)}

    def sets(self) -> Mapping[str, Sequence[Place]]:
        return saved_sets.load(self._harness)

    def save_set(self, name: str, places: Sequence[Place]) -> None:
        saved_sets.save(self._harness, name, places)
