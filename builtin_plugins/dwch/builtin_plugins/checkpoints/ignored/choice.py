"""Which ignored files are data, and how many of them dwch can look after."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from dwch._support.git_paths import folders_above
from dwch._support.ignored_files import is_built_file, is_built_folder
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checkpoints.snapshots.sensitive import is_sensitive
from dwch.hookspecs import GuardFile, Harness, Setting

MOST_FILES = 5000
_MOST_FOLDERS = 1000
_OWN_LOGS = "paths.steps"

_REWRITTEN = lazy_regex(r"(?:^|/)(?:logs?|\.idea|\.vscode|\.vs|\.zed|\.claude|\.dsh)/|(?:\.log(?:\.\d+)?|~)\Z")


class Choice(NamedTuple):
    files: list[str]
    crowded: dict[str, int]
    """The number of files in each folder that has too many."""


def choose(harness: Harness, files: Iterable[str], ignored: Collection[str]) -> Choice:
    """`files` lie at or under the `ignored` places. Small places come first, and in each the small folders."""
    own = tuple(
        f"{PurePosixPath(harness.setting(each))}/" for each in harness.records(Setting) if each.name == _OWN_LOGS
    )
    by_folder = defaultdict(list)
    for path in files:
        by_folder[path[: path.rfind("/") + 1]].append(path)
    places, weights = {}, Counter[str]()
    for folder, paths in by_folder.items():
        place = next((above for above in folders_above(paths[0]) if above in ignored), "")
        if not folder.startswith(own) and not is_built_folder(place):
            places[folder] = place
            weights[place] += len(paths) if place else 0
    chosen, crowded = list[str](), {}
    for folder in sorted(places, key=lambda each: (weights[places[each]], len(by_folder[each]), each)):
        paths = by_folder[folder]
        if len(chosen) + len(paths) <= MOST_FILES or not places[folder]:  # beside the sources, most are built
            paths = [path for path in paths if not is_sensitive(path) and not is_built_file(path)]
        if len(chosen) + len(paths) <= MOST_FILES:
            chosen += paths
        else:
            crowded[folder] = len(by_folder[folder])
    guards = {file.path for file in harness.records(GuardFile)} if chosen else ()  # dwch itself writes them meanwhile
    written = {path.relative_to(harness.root).as_posix() for path in guards if path.is_relative_to(harness.root)}
    return Choice([path for path in chosen if path not in written], dict(Counter(crowded).most_common(_MOST_FOLDERS)))


def is_often_rewritten(path: str) -> bool:
    """A log, or the state of an editor or an agent. Only its removal is worth a word."""
    return bool(_REWRITTEN.search(path))
