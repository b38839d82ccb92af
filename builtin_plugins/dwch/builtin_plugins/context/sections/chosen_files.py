"""The files and the parts of files that dwch chooses for a prompt, in the room that the other layers leave."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import accumulate, islice

from dwch.builtin_plugins.context.choosing import packing, whole_project, worth
from dwch.builtin_plugins.context.choosing.packing import Part
from dwch.builtin_plugins.context.ranking.span_signals import Values
from dwch.builtin_plugins.context.ranking.survey import survey
from dwch.builtin_plugins.context.sections.offered import Offered
from dwch.builtin_plugins.context.sections.shares import shares
from dwch.builtin_plugins.context.settings import INCLUDE_MAP
from dwch.hookspecs import Brief, DwchError, Excerpts, Git, Harness, PhaseKind, Position, Rank, Section, Tokens

_BYTES_PER_TOKEN = 3.5  # a first guess
_LATER_TOKENS = 110  # for the ticket, and for the notice that something was left out
_SURE_SHARE = 3  # of the budget; that much code comes before the notes and the essential files
_LATER_GOAL_SHARE = 2  # of the budget; with all of it, a few goals would fill a chat
_FOLLOW_UP_WORTH = 0.03  # a chat that has its files gets only those spans that are likely to be needed
_ATTEMPTS = 4
_FULL = 0.99
_SEARCH_FIRST = Section(
    "search-first",
    "The words of the task match nothing in this project, so no code was chosen for you. Unless this chat already "
    "shows the code, first find it with CALL: `grep` or `map --for` with the words that the code would use, and `read` "
    "what looks right. Do not guess.",
    layer=Position.LAST_WORDS,
    rank=Rank.BEST_GUESS,
    absent="",
)


def sections(harness: Harness, brief: Brief, most: int) -> list[Section]:
    # For the next task in one chat, the plan names the files and the chat has the map.
    is_planned = brief.task and brief.task.kind is PhaseKind.DEVELOPMENT and brief.paths
    if not harness.find(Excerpts):
        return []
    only_given = brief.only or bool(is_planned and brief.seen and not _follows_up(brief))
    if not only_given:  # rank before anything is counted, as the tokenizer loads meanwhile
        ranking = survey(harness, brief).ranking
        _ = ranking.helpers
        if not _follows_up(brief):
            _ = ranking.test_chances
    offered = Offered(harness, brief)
    if only_given and not offered.too_large:
        return []
    return _Choice(harness, brief, offered, most, only_given=only_given).sections()


def _follows_up(brief: Brief) -> bool:
    return bool(brief.seen and (brief.said or brief.failure))


class _Choice:
    def __init__(self, harness: Harness, brief: Brief, offered: Offered, most: int, *, only_given: bool) -> None:
        self._harness, self._brief, self._offered = harness, brief, offered
        self._most, self._only_given = most, only_given
        self._is_open = bool(most) and not only_given and not _follows_up(brief)
        self._ranking = survey(harness, brief).ranking
        self._excerpt = cache(partial(_excerpt, harness.get(Excerpts)))  # attempts to pack share most of their parts
        share = shares(brief, has_code=True)
        overview = share.map + share.tree if harness.setting(INCLUDE_MAP) and not brief.seen else 0
        left = offered.room - overview - _LATER_TOKENS
        left = min(left, brief.budget // _LATER_GOAL_SHARE) if brief.seen else left
        self._tokens = max(left, min(brief.budget // _SURE_SHARE, offered.room + offered.yielding - _LATER_TOKENS))
        self._room = self._tokens * _BYTES_PER_TOKEN

    def sections(self) -> list[Section]:
        if self._tokens <= 0:
            return []
        whole, left = self._whole_project(), self._tokens
        left -= sum(self._count(whole))
        chosen = [*whole, *self._packed(left, {each.source.path for each in whole if each.source})]
        if self._is_open and not whole and not self._ranking.related and self._ranking.index.sources:
            if not self._brief.seen:  # in a running chat, "fix that" is a sound goal
                self._harness.ui.note("the goal matches nothing in the project, so the model is asked to search first")
            return [_SEARCH_FIRST, *chosen]
        # The kernel cuts the last first, if a gate or a later layer needs more room.
        starts = accumulate(self._count(chosen), initial=0)
        ranks = (Rank.BEST_GUESS if each < self._brief.budget // _SURE_SHARE else Rank.SPARE_FILES for each in starts)
        return [replace(section, rank=rank) for section, rank in zip(chosen, ranks, strict=False)]

    def _whole_project(self) -> list[Section]:
        if not self._is_open:
            return []
        held = [path for path in self._offered.paths if self._offered.holds(path)]
        documents = self._ranking.index.documents
        room = self._room + sum(documents[path].size for path in held if path in documents)
        for paths in whole_project.choices(self._ranking, room, self._untracked):
            shown = self._shown([Part(path, None, "", 0) for path in paths if path not in held])
            if len(shown) <= self._most and sum(self._count(shown)) <= self._tokens:
                return shown
        return []

    def _untracked(self) -> set[str]:
        dirty = self._harness.get(Git).dirty() if self._harness.in_repository else {}
        return {path for path, status in dirty.items() if status == "??"}

    def _packed(self, tokens: int, taken: set[str]) -> list[Section]:
        """Spans are packed by their bytes, so the room is corrected by what they turn out to count."""
        values = {at: value for at, value in self._worth.items() if at[0] not in taken}
        room, best = tokens * _BYTES_PER_TOKEN, list[Section]()
        for _ in range(_ATTEMPTS):
            shown = self._shown(packing.pack(values, self._ranking.index.contents, room))
            total = sum(self._count(shown))
            if total <= tokens:
                if total >= _FULL * tokens or total <= sum(self._count(best)):
                    return shown if total > sum(self._count(best)) else best
                best = shown
            room *= (1 + _FULL) / 2 * tokens / max(total, tokens / 1.5)
        return best or shown

    @cached_property
    def _worth(self) -> Values:
        ranking, brief, offered = self._ranking, self._brief, self._offered
        named = worth.of_named(ranking, self._room)
        if self._is_open:
            values = worth.of_all(ranking, self._room)
        else:
            least = _FOLLOW_UP_WORTH if brief.said and self._most else float("inf")
            likely = worth.of_likely(ranking).items()
            values = named | {at: value for at, value in likely if value >= least or at[0] in offered.too_large}
        paths = dict.fromkeys(path for path, _ in sorted(values, key=lambda at: -values[at]))
        unwanted = {*brief.dropped, *brief.paths}.difference(offered.too_large)
        guesses = islice((path for path in paths if path not in unwanted), self._most)
        allowed = {*offered.too_large, *([] if self._only_given else [*guesses, *(path for path, _ in named)])}
        tables = ranking.index.contents.tables([path for path in paths if path in allowed and path not in unwanted])
        return {
            (path, place): value
            for (path, place), value in values.items()
            if path in tables and not offered.holds(path, tables[path].spans[place][:2])
        }

    def _shown(self, parts: Sequence[Part]) -> list[Section]:
        return [section for part in parts if (section := self._excerpt(part.path, part.lines, part.within))]

    def _count(self, sections: Sequence[Section]) -> list[int]:
        return self._harness.get(Tokens).count([section.rendered for section in sections])


def _excerpt(excerpts: Excerpts, path: str, lines: tuple[int, int] | None, within: str) -> Section | None:
    """A span is whole or absent, so it does not shrink."""
    try:
        return replace(excerpts.section(path, lines, within=within), shrink=None, absent="")
    except DwchError:  # the file has changed or is withheld since it was indexed, or has a line that floods
        return None
