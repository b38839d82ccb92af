"""Recognising a private or withheld file in a text that does not name it, such as a copy or a program's output."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from dwch.builtin_plugins.secrets.candidates import is_code, is_table
from dwch.builtin_plugins.secrets.detection import detect
from dwch.builtin_plugins.secrets.lines import Place, distinctive_lines, lines_around
from dwch.builtin_plugins.secrets.masks import WITHHELD_LINE, Findings, Found, part_of
from dwch.builtin_plugins.secrets.memory import Memory
from dwch.builtin_plugins.secrets.originals import LOCK_FILES, Original, Originals
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.values import is_random
from dwch.builtin_plugins.secrets.withheld import MOST_LISTED, Kind
from dwch.hookspecs import Harness, name_some

_SHORTEST_SECRET = 8
_MOST_SETTINGS, _LARGEST_SETTINGS = 200, 2**16


class Search:
    """Where the lines of some withheld files come from. This one has them all at hand."""

    def __init__(self, originals: list[Original]) -> None:
        self._all = Originals(originals)
        self.unsearched: list[str] = []

    def originals(self, text: str) -> Originals:
        """At least the lines and cells that the text holds."""
        return self._all

    def lookalikes(self, text: str) -> list[Place]:
        """What could come from the withheld text that is too much to search."""
        return []


class Copies:
    def __init__(self, harness: Harness, search: Search, public: PublicText) -> None:
        self._harness = harness
        self._search = search
        self._public = public

    def in_output(self, text: str) -> list[Found]:
        """Each of their lines and cells that no public file holds."""
        originals = self._search.originals(text)
        return self._secret(text, originals, originals.places(text), self._search.lookalikes(text))

    def in_copy(self, text: str, path: str, *, is_new: bool = False) -> list[Found]:
        """The same, but only in a copy. Any other file may share a line with them by chance.

        If the text `is_new`, and a script has written in the file, one line makes it a copy.
        """
        originals = self._search.originals(text)
        return self._secret(text, originals, self._copied(text, path, originals, is_new), self._lookalikes(text, path))

    def _lookalikes(self, text: str, path: str) -> list[Place]:
        """Nothing proves that they are copied, so they count only in a table and in the data that a script wrote."""
        if is_code(path) or path.endswith(LOCK_FILES) or not (places := self._search.lookalikes(text)):
            return []
        return places if is_table(path) or self._public.scripted_since(path) is not None else []

    def _copied(self, text: str, path: str, originals: Originals, is_new: bool) -> list[Place]:
        if not (places := originals.places(text)):
            return []
        since = self._public.scripted_since(path) if is_new else None
        holders = [
            (original, share)
            for original, share in originals.holders(places)
            if not original.may_be_made_from(path, is_older=self._is_older(original.path, since))
        ]
        if not self._taken(text, path, holders, since is not None):
            return []
        opened = self._harness.readable(each.path for each, _ in holders)  # only now, as it reads the journal
        found = self._taken(text, path, [each for each in holders if each[0].path not in opened], since is not None)
        return [place for place in places if place[2] in found]

    def _is_older(self, path: str, moment: float | None) -> bool:
        with suppress(OSError):
            return moment is not None and os.stat(self._harness.project / path).st_mtime < moment
        return True

    def _taken(self, text: str, path: str, holders: list[tuple[Original, set[str]]], by_script: bool) -> set[str]:
        """All that a copy shares with them. It holds enough of one, or half of its uncommitted text is theirs."""
        found = set[str]().union(*(share for _, share in holders))
        if not found or by_script or any(each.is_copied_by(path, share) for each, share in holders):
            return found
        new = self._public.uncommitted(text, path)
        taken = found - (distinctive_lines(text) - new)
        return found if taken and 2 * sum(map(len, taken)) >= sum(map(len, new)) else set()

    def _secret(self, text: str, originals: Originals, places: list[Place], lookalikes: list[Place]) -> list[Found]:
        if places:
            shares = {original.path: share for original, share in originals.holders(places)}
            # The person may have opened a file since it was read.
            opened = set[str]().union(*(shares[path] for path in self._harness.readable(shares)))
            places = [place for place in places if place[2] not in opened]
        if not (places := [*places, *lookalikes]):
            return []

        def is_copy(path: str, content: str) -> bool:
            copied = self._copied(content, path, self._search.originals(content), is_new=True)
            return bool(copied or self._lookalikes(content, path))

        around = lines_around(text, places)
        printed = self._public.lacks(set(around), is_copy, whole=True)  # a public line may hold a withheld one
        places = [place for place, line in zip(places, around, strict=True) if line in printed]
        secret = self._public.lacks({line for _, _, line in places}, is_copy)
        if any(line in secret for _, _, line in lookalikes):
            names = name_some(self._search.unsearched)
            self._harness.ui.warn(
                f"there is too much withheld text to search, so what looks like it is masked: {names}"
            )
        return [Found(start, end, WITHHELD_LINE) for start, end, line in places if line in secret]


def search_in(harness: Harness, withheld: Iterable[tuple[str, Kind]]) -> Search:
    if not (files := list(islice(withheld, MOST_LISTED))):
        return Search([])
    from dwch.builtin_plugins.secrets.blocks import BlockSearch  # a host's read seldom needs it

    return BlockSearch(harness, files)


def read_settings(harness: Harness, paths: Iterable[tuple[str, Kind]], memory: Memory) -> tuple[Search, dict[str, str]]:
    """The lines of some withheld files, and the kind of mask for each credential in them. Every text needs these."""
    originals, credentials, large = list[Original](), dict[str, str](), []
    for path, kind in paths:
        if len(originals) == _MOST_SETTINGS:
            harness.ui.warn(f"copies of only {_MOST_SETTINGS} withheld files are masked; the first left out is {path}")
            break
        content = part_of(harness.project / path, _LARGEST_SETTINGS + 1)
        found = memory.findings(_examine, path, content)
        originals.append(Original(path, kind, set(found.lines)))
        credentials |= found.secret
        large += [path] if len(content) > _LARGEST_SETTINGS and (found.lines or b"\0" not in content) else []
    if large:
        limit = f"{_LARGEST_SETTINGS >> 10} KiB"
        harness.ui.warn(f"copies of only the first {limit} of a withheld file are masked: {name_some(large)}")
    return Search(originals), credentials


def _examine(path: str, text: str) -> Findings:
    found = Findings(lines=list(distinctive_lines(text)))
    for each in detect(text, path):
        value = text[each.start : each.end]
        # An ordinary word, such as a local database's password, would be masked all over the code.
        if len(value) >= _SHORTEST_SECRET and (is_random(value) or not _is_wordy(value)):
            found.secret[value] = each.kind
    return found


def _is_wordy(value: str) -> bool:
    return value.replace("_", "").replace("-", "").isalpha()
