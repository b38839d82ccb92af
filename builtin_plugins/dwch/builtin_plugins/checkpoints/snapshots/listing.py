"""Which files belong to a snapshot of the working tree, and which lie outside it."""

import os
import stat
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path

from msgspec import Struct, field

from dwch._support.git_paths import folders_above, joined, split
from dwch._support.ignored_files import files_under
from dwch._support.listings import is_link_in
from dwch._support.stamps import full_status
from dwch.hookspecs import DwchError, Git, Harness

Statuses = dict[str, os.stat_result]


class Listing(Struct):
    """Folders end in a slash."""

    tracked: list[str] = field(default_factory=list)
    untracked: list[str] = field(default_factory=list)
    """The other files that git does not ignore, those of submodules and nested repositories included."""
    ignored: set[str] = field(default_factory=set)
    repositories: set[str] = field(default_factory=set)
    unlisted: set[str] = field(default_factory=set)
    """Repositories that git could not list."""


def list_files(harness: Harness) -> Listing:
    found = Listing()
    found.tracked, found.untracked, pending, found.ignored = _list(harness, "")
    while pending:
        folder = pending.pop()
        place = harness.root / folder
        if place.resolve() != harness.root.resolve() / folder:  # a symlink has taken its place
            found.untracked.append(folder.removesuffix("/"))
        elif not os.path.lexists(place / ".git"):  # a submodule that is not checked out
            found.untracked += files_under(harness.root, [folder if place.is_dir() else folder.removesuffix("/")])
        else:
            try:
                tracked, untracked, nested, ignored = _list(harness, folder)
            except DwchError as error:
                harness.ui.warn(f"checkpoints leave out the repository {folder}: {error}")
                found.unlisted.add(folder)
                continue
            found.repositories.add(folder)
            found.untracked += tracked + untracked
            found.ignored |= ignored
            pending += nested
    return found


def _list(harness: Harness, folder: str) -> tuple[list[str], list[str], list[str], set[str]]:
    """One repository's tracked files, untracked files, nested repositories and ignored places."""
    found = harness.get(Git).inventory(folder)
    tracked = [folder + path for path in found.tracked]
    untracked = [folder + path for path in found.untracked if not path.endswith("/")]
    nested = sorted({folder + path for path in (*found.submodules, *found.untracked) if path.endswith("/")})
    return tracked, untracked, nested, {folder + path for path in found.ignored}


def files_among(root: Path, paths: Iterable[str]) -> Statuses:
    """The files and symlinks among the paths. Nothing is reached through a symlink."""
    top = root.as_posix().rstrip("/") + "/"

    @cache
    def is_real(folder: str) -> bool:
        above, slash, name = folder.rpartition("/")
        return not folder or (is_real(above) and not is_link_in(top + above + slash, name))

    found = {}
    for path in paths:
        if not is_real(path.rpartition("/")[0]):
            continue
        try:
            status = full_status(top + path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            found[path] = status
    return found


def within(path: str, places: Collection[str]) -> bool:
    return path in places or any(folder in places for folder in folders_above(path))


def hidden_by_new_rules(harness: Harness, places: Collection[str], old: Callable[[str], bytes | None]) -> list[str]:
    """The files at those ignored places that only a new line of a `.gitignore` hides.

    `old` gives the earlier content of a `.gitignore`, or None if that is not known.
    """
    if not places:
        return []
    git = harness.get(Git)
    names, env = joined(f"./{place}" for place in places), {"GIT_LITERAL_PATHSPECS": "0"}
    fields = split(git.run("check-ignore", "-z", "--verbose", "--stdin", stdin=names, env=env, ok=(0, 1)))
    hidden = []
    for source, pattern, name in zip(fields[0::4], fields[2::4], fields[3::4], strict=True):
        place, rules = name.removeprefix("./"), source.removeprefix(git.prefix)
        if source.startswith(git.prefix) and rules in [f"{folder}.gitignore" for folder in ("", *folders_above(place))]:
            content = old(rules)
            if content is not None and pattern.strip() not in map(str.strip, os.fsdecode(content).splitlines()):
                hidden.append(place)
    return list(files_under(harness.root, hidden))
