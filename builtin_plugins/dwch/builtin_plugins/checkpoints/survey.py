"""Which files belong to a whole-workspace checkpoint, and which lie outside it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from dwch.hookspecs import FOLDER_CONFTEST, Git, Harness

_SUBMODULE = "160000"
_TOOL_FOLDERS = frozenset({".git", "node_modules", "__pycache__"})
_TOOL_MARKS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg", ".git"})
_CACHES = ".harness/data/"


@dataclass(frozen=True)
class Survey:
    """Folders end in a slash."""

    files: list[str]
    ignored: frozenset[str]
    nested: frozenset[str]
    """Other repositories, submodules included."""


def survey(harness: Harness) -> Survey:
    git = harness.get(Git)

    def listing(*options: str) -> list[str]:
        return git.listing("ls-files", "-z", "--others", "--exclude-standard", *options)

    with ThreadPoolExecutor(1) as pool:  # both walk the whole tree
        ignoring = pool.submit(listing, "--ignored", "--directory")
        rows = listing("-t", "--stage")
    paths = [row[2:] if row[0] == "?" else row.partition("\t")[2] + "/" * (row[2:8] == _SUBMODULE) for row in rows]
    ignored = set(ignoring.result())
    # Git also names a folder that merely has nothing but ignored files in it.
    ignored -= {folder for path in ignored for folder in _folders(path)}
    nested = frozenset(path for path in paths if path.endswith("/"))
    return Survey([path for path in paths if path not in nested], frozenset(ignored), nested)


def within(path: str, places: Collection[str]) -> bool:
    return path in places or any(folder in places for folder in _folders(path))


def sensitive(root: Path, ignored: Iterable[str], *, env_files: bool) -> list[str]:
    """The ignored files that no script may change unnoticed: conftests, dwch's own and perhaps the `.env` files."""
    return sorted(path for path in _expand(root, ignored) if (env_files if _is_env_file(path) else _steers_dwch(path)))


def hidden_by_new_rules(harness: Harness, places: Collection[str], old: Callable[[str], bytes | None]) -> list[str]:
    """The files at those ignored places that only a new line of a `.gitignore` hides.

    `old` gives the earlier content of a `.gitignore`, or None if that is not known.
    """
    if not places:
        return []
    git = harness.get(Git)
    prefix = os.fsdecode(git.run("rev-parse", "--show-prefix")).removesuffix("\n")
    names = os.fsencode("".join(f"./{place}\0" for place in places))
    output = git.run("check-ignore", "-vz", "--stdin", stdin=names, env={"GIT_LITERAL_PATHSPECS": "0"}, ok=(0, 1))
    fields = os.fsdecode(output).split("\0")[:-1]
    hidden = []
    for source, pattern, name in zip(fields[0::4], fields[2::4], fields[3::4], strict=True):
        place, rules = name.removeprefix("./"), source.removeprefix(prefix)
        if source.startswith(prefix) and rules in [f"{folder}.gitignore" for folder in ("", *_folders(place))]:
            content = old(rules)
            if content is not None and pattern.strip() not in map(str.strip, os.fsdecode(content).splitlines()):
                hidden.append(place)
    return list(_expand(harness.root, hidden))


def _is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name == ".env" or name.startswith(".env.")


def _steers_dwch(path: str) -> bool:
    return path.rpartition("/")[2].lower() == FOLDER_CONFTEST or path.startswith(".harness/")


def _expand(root: Path, places: Iterable[str]) -> Iterator[str]:
    """The files at or under the places, but for caches, installed packages and other repositories."""
    pending = [place for place in places if not any(_is_tool_folder(root, folder) for folder in _folders(place))]
    while pending:
        place = pending.pop()
        if not place.endswith("/"):
            yield place
        elif not _is_tool_folder(root, place) and os.access(root / place, os.R_OK | os.X_OK):
            with os.scandir(root / place) as entries:
                pending += (place + entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries)


def _is_tool_folder(root: Path, folder: str) -> bool:
    named = folder == _CACHES or folder[:-1].rpartition("/")[2] in _TOOL_FOLDERS
    return named or any(os.path.lexists(f"{root}/{folder}{mark}") for mark in _TOOL_MARKS)


def _folders(path: str) -> Iterator[str]:
    """The folders above a path, outermost first."""
    end = 0
    while end := path.find("/", end, -1) + 1:
        yield path[:end]
