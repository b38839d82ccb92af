"""Recognising a private or withheld file in a text that does not name it, such as a copy or a program's output."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice

from dwch._support.project_files import content_of
from dwch.builtin_plugins.secrets.lines import Place, distinctive_lines, every_line, lines_around
from dwch.builtin_plugins.secrets.masks import WITHHELD_LINE, Found, text_of
from dwch.builtin_plugins.secrets.memory import spread_of
from dwch.builtin_plugins.secrets.originals import Original, Originals, remnant_of
from dwch.builtin_plugins.secrets.own_values import Values, own_values
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.withheld import MOST_LISTED, Kind, without_consent
from dwch.hookspecs import MAX_FILE_BYTES, Consent, Harness


class Search:
    """Where the lines of some withheld files come from. This one has them all at hand."""

    def __init__(self, originals: list[Original]) -> None:
        self._at_hand = originals
        self._all = Originals(originals)
        self.excess = ""
        """What the person must hear if there is too much withheld text to search."""
        self.upcoming: Callable[[], Iterable[str]] = tuple
        """The texts that it is likely to be asked about next. One pass over the files can serve them all."""
        self.former: Collection[str] = ()
        """The files that it searches as they were before the latest program."""
        self.made: Collection[str] = ()
        """The files that this program has made."""

    def __bool__(self) -> bool:
        return bool(self._at_hand)

    def originals(self, text: str) -> Originals:
        """At least the lines and cells that the text holds."""
        return self._all


class Copies:
    def __init__(self, harness: Harness, search: Search, public: PublicText) -> None:
        self._harness = harness
        self._search = search
        self._public = public

    def in_output(self, text: str) -> list[Found]:
        """Each of their lines and cells that no public file holds."""
        if self._search.excess:
            return self._uncleared(text)
        originals = self._search.originals(text)
        return _found(self._secret(text, originals, self._places(text, originals)))

    def in_copy(self, text: str, path: str, *, is_new: bool = False) -> list[Found]:
        """The same, but only in a copy. Any other file may share a line with them by chance.

        If the text `is_new`, one line makes it a copy. If a program has written in the file, so does any cell.
        """
        if self._search.excess:
            return self._uncleared(text)
        originals = self._search.originals(text)
        return _found(self._secret(text, originals, self._copied(text, path, originals, is_new)))

    def sources(self, text: str, path: str = "") -> list[tuple[str, set[str]]]:
        """Each file from which an output, or the new text of a file, has taken something, and what that is."""
        originals = self._search.originals(text)
        places = self._copied(text, path, originals, is_new=True) if path else self._places(text, originals)
        return [(each.path, share) for each, share in originals.holders(self._secret(text, originals, places))]

    @cached_property
    def _own(self) -> Values:
        return own_values(self._harness)

    def _places(self, text: str, originals: Originals) -> list[Place]:
        """Without what only the checks have put in withheld files."""
        if not (places := originals.places(text)) or not (own := self._own):
            return places
        holders = originals.holders(places)
        shares = (share if each.kind is Kind.HIDDEN else share - own.get(each.path, set()) for each, share in holders)
        secret = set[str]().union(*shares)
        return [place for place in places if place[2] in secret]

    def _uncleared(self, text: str) -> list[Found]:
        """With no search, only a line that is committed or the model's own is known to be safe."""
        places = every_line(text)
        unknown = self._public.lacks({line for _, _, line in places}, lambda path, content: True)
        if unknown:
            self._harness.ui.warn(self._search.excess)
        return _found([place for place in places if place[2] in unknown])

    def _copied(self, text: str, path: str, originals: Originals, is_new: bool) -> list[Place]:
        if not (places := self._places(text, originals)):
            return []
        since = self._public.scripted_since(path) if is_new else None
        holders = [
            (original, share)
            for original, share in originals.holders(places)
            if not original.may_be_made_from(path, is_older=self._is_older(original.path, path, since))
        ]
        if not self._taken(text, path, holders, is_new, since is not None):
            return []
        opened = self._opened(holders)  # only now, as it reads the journal
        holders = [each for each in holders if each[0].path not in opened]
        found = self._taken(text, path, holders, is_new, since is not None)
        around = zip(places, lines_around(text, places), strict=True)  # an opened line may hold a withheld one
        return [place for place, line in around if place[2] in found and line not in self._opened_lines]

    def _opened(self, holders: list[tuple[Original, set[str]]]) -> set[str]:
        """The person may have opened a file since it was read. One that is gone stays withheld, whatever the rules."""
        readable = self._harness.readable(each.path for each, _ in holders)
        return {path for path in readable if os.path.lexists(self._harness.project / path)}

    @cached_property
    def _opened_lines(self) -> set[str]:
        """Those of the withheld files that the person has let the model see. To name a copy opens nothing."""
        harness, consent = self._harness, self._harness.find(Consent)
        named = harness.readable(consent.covered()) if consent else []
        opened = set(named).difference(without_consent(harness).readable(named))
        contents = (content_of(harness.project / path, MAX_FILE_BYTES) for path in opened)
        return set[str]().union(*(distinctive_lines(text_of(content)) for content in contents))

    def _is_older(self, source: str, path: str, moment: float | None) -> bool:
        if source in self._search.former:  # its time is lost, and it may have been a backup
            return bool(moment) and (path in self._search.made or not _is_named_after(source, path))
        with suppress(OSError):
            return moment is not None and os.stat(self._harness.project / source).st_mtime < moment
        return True

    def _taken(
        self, text: str, path: str, holders: list[tuple[Original, set[str]]], is_new: bool, by_script: bool
    ) -> set[str]:
        """All that a copy shares with them. It holds enough of one, or half of its uncommitted text is theirs."""
        found = set[str]().union(*(share for _, share in holders))
        if not found or by_script or any(each.is_copied_by(path, share, is_new=is_new) for each, share in holders):
            return found
        new = self._public.uncommitted(text, path)
        taken = found - (distinctive_lines(text) - new)
        return found if taken and 2 * sum(map(len, taken)) >= sum(map(len, new)) else set()

    def _secret(self, text: str, originals: Originals, places: list[Place]) -> list[Place]:
        if places:
            holders = originals.holders(places)
            readable = self._opened(holders)
            opened = set[str]().union(*(share for each, share in holders if each.path in readable))
            places = [place for place in places if place[2] not in opened]
        if not places:
            return []

        def is_copy(path: str, content: str) -> bool:
            return bool(self._copied(content, path, self._search.originals(content), is_new=True))

        around = lines_around(text, places)
        printed = self._public.lacks(set(around), is_copy, whole=True)  # a public line may hold a withheld one
        places = [place for place, line in zip(places, around, strict=True) if line in printed]
        secret = self._public.lacks({line for _, _, line in places}, is_copy)
        return [place for place in places if place[2] in secret]


def _is_named_after(source: str, path: str) -> bool:
    name, own = os.path.basename(source), os.path.basename(path)
    return name != own and name.startswith(own)


def _found(places: list[Place]) -> list[Found]:
    return [Found(start, end, WITHHELD_LINE) for start, end, _ in places]


def search_in(harness: Harness, withheld: Iterable[tuple[str, Kind]]) -> Search:
    """Those files, and the lines that have spread from others."""
    remnants = [remnant_of(path, lines) for path, lines in spread_of(harness).lines.items()]
    if not (files := list(islice(withheld, MOST_LISTED))):
        return Search(remnants)
    from dwch.builtin_plugins.secrets.scanning import FileSearch  # a host's read seldom needs it

    return FileSearch(harness, files, remnants)
