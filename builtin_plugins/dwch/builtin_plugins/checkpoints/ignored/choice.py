"""Which ignored files are data, and how many of them dwch can look after."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from dwch._support.git_paths import folders_above
from dwch._support.ignored_files import files_under, is_built_file, is_built_folder
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.listing import Listing, Statuses, files_among
from dwch.builtin_plugins.checkpoints.snapshots.sensitive import is_sensitive, sensitive
from dwch.hookspecs import GuardFile, Harness, Setting

MOST_FILES = 5000
_MOST_FOLDERS = 1000
_OWN_LOGS = "paths.steps"

_REWRITTEN = lazy_regex(r"(?:^|/)(?:logs?|\.idea|\.vscode|\.vs|\.zed|\.claude|\.dsh)/|(?:\.log(?:\.\d+)?|~)\Z")


class Choice(NamedTuple):
    sensitive: list[str]
    """The checkpoint itself holds these."""
    copied: Statuses
    uncopied: Statuses
    """They do not fit, and can only get a hard link."""
    crowded: dict[str, int]
    """The number of files in each folder that has too many."""
    foreign: list[str]
    """Those of the files that are in an ignored repository."""
    passed_over: list[str]
    """The ignored repositories, and the data in crowded folders: the folder itself, unless it holds sources too."""


def choose(harness: Harness, found: Listing, *, for_script: bool) -> Choice:
    """Small places come first, and in each the small folders.

    A script is rarer than a check and could delete anything, so it gets more room, a part of a crowded folder, and the
    files of ignored repositories.
    """
    ignored, repositories = found.ignored, list[str]()
    files = list(files_under(harness.root, ignored, found.repositories, repositories))
    passed_over = [folder for folder in repositories if not is_built_folder(_ignored_place(folder, ignored))]
    most = 2 * MOST_FILES if for_script else MOST_FILES
    own = tuple(
        f"{PurePosixPath(harness.setting(each))}/" for each in harness.records(Setting) if each.name == _OWN_LOGS
    )
    by_folder = defaultdict(list)
    foreign = set(files_under(harness.root, ignored, None)).difference(files) if for_script else set()
    for path in [*files, *sorted(foreign)]:
        by_folder[path[: path.rfind("/") + 1]].append(path)
    places, weights = {}, Counter[str]()
    for folder, paths in by_folder.items():
        place = _ignored_place(paths[0], ignored)
        if not folder.startswith(own) and not is_built_folder(place):
            places[folder] = place
            weights[place] += len(paths) if place else 0
    chosen, parts, crowded = list[str](), list[str](), {}
    for folder in sorted(
        places, key=lambda each: (by_folder[each][0] in foreign, weights[places[each]], len(by_folder[each]), each)
    ):
        paths = by_folder[folder]
        if len(chosen) + len(paths) <= most or not places[folder]:  # beside the sources, most are built
            paths = [path for path in paths if not is_sensitive(path) and not is_built_file(path)]
        if len(chosen) + len(paths) <= most:
            chosen += paths
        else:
            crowded[folder] = len(by_folder[folder])
            if not all(map(is_built_file, paths)):
                passed_over += [folder] if places[folder] else paths
            parts += sorted(paths)[: most - len(parts)] if for_script else []
    chosen += [path for path in parts if not is_sensitive(path) and not is_built_file(path)][: most - len(chosen)]
    guards = {file.path for file in harness.records(GuardFile)} if chosen else ()  # dwch itself writes them meanwhile
    written = {path.relative_to(harness.root).as_posix() for path in guards if path.is_relative_to(harness.root)}
    statuses = files_among(harness.root, [path for path in chosen if path not in written])
    copied = _fitting(statuses, large_data.limit(harness))
    uncopied = {path: file for path, file in statuses.items() if path not in copied and path not in foreign}
    crowded, in_repositories = dict(Counter(crowded).most_common(_MOST_FOLDERS)), sorted(foreign.intersection(copied))
    return Choice(sensitive(files, env_files=True), copied, uncopied, crowded, in_repositories, passed_over)


def _ignored_place(path: str, ignored: Collection[str]) -> str:
    """The folder that git ignores, if the path is that or lies in it."""
    return next((above for above in folders_above(f"{path}.") if above in ignored), "")


def is_often_rewritten(path: str) -> bool:
    """A log, or the state of an editor or an agent. Only its removal is worth a word."""
    return bool(_REWRITTEN.search(path))


def _fitting(files: Statuses, room: int) -> Statuses:
    """The smallest first. A long log is not worth a new copy each time that it has grown."""
    fitting = {}
    for path in sorted(files, key=lambda path: (is_often_rewritten(path), files[path].st_size, path)):
        if (size := files[path].st_size) <= room and not (size > large_data.MIB and is_often_rewritten(path)):
            fitting[path] = files[path]
            room -= size
    return fitting
