"""Telling a person's ignored files from what tools have made. Folders end in a slash."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

from dwch._support.folders import is_real_folder
from dwch._support.git_paths import folders_above
from dwch._support.lazy_regex import lazy_regex
from dwch.hookspecs import DATA_FOLDER

LOCK_FILES = (".lock", "-lock.json", "-lock.yaml", ".lock.json", "-shrinkwrap.json", ".sum")
_TOOL_FOLDERS = frozenset({".git", "node_modules", "__pycache__"})
_TOOL_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta")
_BUILT_FOLDER = lazy_regex(
    r"(?:^|/)(?:_?build|dist|target|bin|obj|_site|cmake-build-[^/]*|[^/]*\.egg-info|vendor|Pods|DerivedData"
    r"|bower_components|__pypackages__|htmlcov|coverage|test-?results|playwright-report|\.?(?:[^/]*[-_])?cache"
    r"|staticfiles|storybook-static|dist-newstyle|zig-out|_deps"
    r"|\.(?:tox|nox|eggs|pixi|conda|hypothesis|gradle|next|nuxt|output|svelte-kit|angular|turbo|yarn|pnpm-store"
    r"|nyc_output|dart_tool|terraform|direnv|build|docusaurus|expo|stack-work|cxx|pio))/\Z",
    re.IGNORECASE,
)
_BUILT_FILE = lazy_regex(
    r"(?:.*\.(?:py[cod]|o|a|so|dylib|dll|exe|class|gcda|gcno|tsbuildinfo|sw[op]|pid)|\.coverage(?:\..*)?"
    r"|(?:cover(?:age)?|junit|lcov)\.(?:xml|json|out|txt|info|lcov|html)|\.[a-z]*cache|\.DS_Store|Thumbs\.db)\Z"
)


def is_built_folder(place: str) -> bool:
    """Ask only about the very folder that git ignores: if that is `data/`, then `data/target/` is data."""
    return bool(_BUILT_FOLDER.search(place))


def is_built_file(path: str) -> bool:
    return bool(_BUILT_FILE.match(path, path.rfind("/") + 1))


def files_under(
    root: Path, places: Iterable[str], repositories: Collection[str] | None = (), others: list[str] | None = None
) -> Iterator[str]:
    """The files at or under the places, outermost first, but for caches and installed packages.

    It enters only those repositories, or all if that is None. It adds the `others` that it meets to that list.
    """

    @cache
    def is_skipped(folder: str) -> bool:
        if repositories and folder in repositories:
            return False
        if folder == f"{DATA_FOLDER}/" or folder[:-1].rpartition("/")[2] in _TOOL_FOLDERS:
            return True
        found = next((mark for mark in marks if os.path.lexists(f"{root}/{folder}{mark}")), None)
        if found == ".git" and others is not None:
            others.append(folder)
        return bool(found)

    marks = _TOOL_MARKS if repositories is None else (*_TOOL_MARKS, ".git")
    pending = deque(place for place in places if not any(map(is_skipped, folders_above(place))))
    while pending:
        place = pending.popleft()
        if not place.endswith("/"):
            yield place
        elif not is_skipped(place) and os.access(root / place, os.R_OK | os.X_OK):
            with os.scandir(root / place) as entries:
                pending += (place + entry.name + "/" * is_real_folder(entry) for entry in entries)
