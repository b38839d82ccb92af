"""One look at the project, which the map, the tree and the choice of files share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import cast

from dwch.builtin_plugins.context.ranking import history, indexing
from dwch.builtin_plugins.context.ranking.goal import Goal
from dwch.builtin_plugins.context.ranking.scores import Focus, Ranking
from dwch.hookspecs import Brief, DwchError, Harness, Places, Tokens, fenced, name_some

TREE = "tree"
"""The key of the tree's section."""

_MOST_BYTES_PER_TOKEN = 4


class Survey:
    def __init__(self, harness: Harness, brief: Brief) -> None:
        self._harness = harness
        self._brief = brief
        if brief.ticket:  # a prompt is sure to be counted
            harness.get(Tokens).preload()
        self.index = indexing.build(harness, judge_all=TREE not in brief.seen)  # it then gets no map either

    @cached_property
    def ranking(self) -> Ranking:
        brief, documents = self._brief, self.index.documents
        given = dict.fromkeys([*brief.paths, *(path for path, _ in brief.parts)])
        folders = [path for path in given if path not in documents]
        given |= dict.fromkeys(path for path in (documents if folders else ()) if within(path, folders))
        focus = Focus(
            given=[path for path in given if path in documents],
            dropped=brief.dropped,
            folder=brief.folder,
            size=brief.budget * _MOST_BYTES_PER_TOKEN,
        )
        return Ranking(self.index, history.recent(self._harness), Goal(self._words(), documents.own_name), focus)

    def _words(self) -> str:
        """All that the person and the plan say about the work, and what went wrong."""
        brief, task = self._brief, self._brief.task
        plan = [task.title, task.goal, *(each.name for each in task.interfaces), *task.acceptance] if task else []
        words = "\n".join(dict.fromkeys(filter(None, [brief.said, brief.goal, *plan])))
        return "\n".join([words, *(fenced(text) for text in (brief.attached, brief.failure) if text)])


# The layers of a prompt share one. Each prompt's brief has a ticket of its own, so no later prompt gets it.
survey = cast(Callable[[Harness, Brief], Survey], lru_cache(maxsize=1)(Survey))


def catch_up(harness: Harness) -> None:
    """Do now what the next survey would do for any goal. A first index is left to it, as that could take minutes."""
    if indexing.has_built():
        indexing.build(harness, judge_all=False).documents.work_out()
        history.recent(harness)


def places(harness: Harness, arguments: Iterable[str]) -> list[str]:
    """Path arguments, relative to the root."""
    found = {harness.get(Places).path(argument): argument for argument in arguments}
    for place, argument in found.items():
        if not (harness.root / place).exists():
            raise DwchError(f"{argument} does not exist", hint="dwch tree")
    return list(found)


def within(path: str, places: Iterable[str]) -> bool:
    return any(not place or path == place or path.startswith(place + "/") for place in places)


def describe_skipped(skipped: Mapping[str, str]) -> str:
    by_reason = defaultdict(list)
    for path, reason in skipped.items():
        by_reason[reason].append(path)
    return "; ".join(f"{len(paths):,} {reason} ({name_some(paths, 2)})" for reason, paths in sorted(by_reason.items()))
