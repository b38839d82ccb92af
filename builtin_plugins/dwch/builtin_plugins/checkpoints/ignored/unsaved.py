"""The person's data of which a checkpoint has no copy, and which no program may reach unasked."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dwch._support.git_paths import folders_above, split
from dwch._support.ignored_files import files_under, is_built_file, is_built_folder
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checkpoints.ignored.choice import Choice, ignored_place, is_often_rewritten
from dwch.builtin_plugins.checkpoints.snapshots import large_data
from dwch.builtin_plugins.checkpoints.snapshots.listing import Listing, files_among, within
from dwch.hookspecs import Git, Harness

_MOST_NAMES = 20  # for more, their folder stands
_SCRATCH = lazy_regex(r"(?i)(?:^|/)\.?(?:te?mp|cache)/")
_LOG_FOLDER = lazy_regex(r"(?:^|/)logs?/")


def unsaved(harness: Harness, found: Listing, choice: Choice, *, routine: bool) -> dict[str, list[str]]:
    """As `Checkpoints.unsaved` returns it."""
    root = harness.root
    histories = [f"{folder}.git/" for folder in found.repositories if (root / folder / ".git").is_dir()]
    paths = [*choice.uncopied, *choice.passed_over, *histories, *(_omitted(harness, found) if routine else ())]
    groups = defaultdict(list)
    for path in sorted(paths):
        if not _is_disposable(root, path):
            groups[ignored_place(path, found.ignored), path[: path.rfind("/", 0, -1) + 1]].append(path)
    places = defaultdict[str, list[str]](list)
    for (place, folder), members in groups.items():
        for path in [folder] if folder and len(members) > _MOST_NAMES and not place else members:
            places[place or path].append(path)
    return {place: [place] if len(members) > _MOST_NAMES else members for place, members in sorted(places.items())}


def _omitted(harness: Harness, found: Listing) -> Iterator[str]:
    """The untracked files over the limit, but for built ones and those that a nested repository can give back."""
    if not (large := large_data.excess(files_among(harness.root, found.untracked), large_data.limit(harness))):
        return
    git, committed = harness.get(Git), set[str]()
    for folder in found.repositories:
        if any(within(path, [folder]) for path in large):
            modified = split(git.run("ls-files", "--modified", "-z", cwd=harness.root / folder))
            committed.update(folder + path for path in set(git.inventory(folder).tracked).difference(modified))
    for path in files_under(harness.root, large.keys() - committed, found.repositories):
        if not is_built_file(path) and not is_built_folder(next(folders_above(path), "")):
            yield path


def _is_disposable(root: Path, path: str) -> bool:
    """Programs must be able to write these. A folder of logs may hold a trained model too."""
    if _LOG_FOLDER.search(path) and os.path.isfile(root / path):
        with suppress(OSError), (root / path).open("rb") as file:
            return b"\0" not in file.read(1024)
    return bool(_SCRATCH.search(path)) or (is_often_rewritten(path) and not os.path.exists(root / path / ".git"))
