"""The person's data of which a checkpoint has no copy, and which no program may reach unasked."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from dwch._support.git_paths import folders_above, split
from dwch._support.ignored_files import files_under, is_built_file, is_built_folder
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checkpoints.ignored.choice import Choice, is_often_rewritten
from dwch.builtin_plugins.checkpoints.snapshots.listing import Listing, within
from dwch.hookspecs import Git, Harness

_MOST_NAMES = 20  # for more, their folder stands
_SCRATCH = lazy_regex(r"(?i)(?:^|/)\.?(?:te?mp|cache)/")
_MARKER = lazy_regex(r"(?i)(?:^|/)(?:\.(?:git)?keep|\.gitignore|readme[^/]*)\Z")  # it keeps a folder of data in git
_LOG_FOLDER = lazy_regex(r"(?:^|/)logs?/")


def unsaved(harness: Harness, found: Listing, choice: Choice, omitted: Collection[str]) -> dict[str, list[str]]:
    """As `Checkpoints.unsaved` returns it. `omitted` are the untracked files over the limit.

    A place is the outermost folder that holds no sources, so one answer also covers the data that comes later.
    """
    root = harness.root
    histories = [f"{folder}.git/" for folder in found.repositories if (root / folder / ".git").is_dir()]
    paths = {*choice.uncopied, *choice.passed_over, *histories, *_only_copies(harness, found, omitted)}
    if not (wanted := [path for path in sorted(paths) if not is_disposable(root, path)]):
        return {}
    sources = (path for path in (*found.tracked, *found.untracked) if path not in paths and not _MARKER.search(path))
    busy = {above for folder in set(map(_folder, sources)) for above in folders_above(f"{folder}.")}
    groups = defaultdict(list)
    for path in wanted:
        place = next((above for above in folders_above(f"{path}.") if above not in busy), "")
        groups[place, place or _folder(path)].append(path)
    places: dict[str, list[str]] = {}
    for (place, folder), members in groups.items():
        if folder and len(members) > _MOST_NAMES:
            members = [f"{posixpath.commonpath(list(map(_folder, members)))}/"]
        places |= {place: members} if place else {path: [path] for path in members}
    return dict(sorted(places.items()))


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _only_copies(harness: Harness, found: Listing, large: Collection[str]) -> Iterator[str]:
    """All but the built files, and those that a nested repository can give back."""
    git, committed = harness.get(Git), set[str]()
    for folder in found.repositories:
        if any(within(path, [folder]) for path in large):
            modified = split(git.run("ls-files", "--modified", "-z", cwd=harness.root / folder))
            committed.update(folder + path for path in set(git.inventory(folder).tracked).difference(modified))
    for path in files_under(harness.root, set(large) - committed, found.repositories):
        if not is_built_file(path) and not is_built_folder(next(folders_above(path), "")):
            yield path


def is_disposable(root: Path, path: str) -> bool:
    """Programs must be able to write these. A folder of logs may hold a trained model too."""
    if _LOG_FOLDER.search(path) and os.path.isfile(root / path):
        with suppress(OSError), (root / path).open("rb") as file:
            return b"\0" not in file.read(1024)
    return bool(_SCRATCH.search(path)) or (is_often_rewritten(path) and not os.path.exists(root / path / ".git"))
