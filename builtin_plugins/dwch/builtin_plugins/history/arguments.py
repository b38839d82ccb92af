"""Telling revisions from paths in a git command line."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

import typer

from dwch._support.paths import exists_locally
from dwch.builtin_plugins.history.repository import Repository
from dwch.builtin_plugins.history.visibility import require_visible
from dwch.hookspecs import DwchError, Harness, Places, one_line

Words = Annotated[
    list[str] | None, typer.Argument(metavar="[REV...] [PATH...]", help="Commits, then files or folders.")
]
Stat = Annotated[
    bool, typer.Option("--stat", "--name-only", "--name-status", "--numstat", help="List only the changed files.")
]

# Models type these by habit, and they name what happens anyway or only change the look.
_HARMLESS = ("--no-color", "--no-pager", "--no-ext-diff", "--no-textconv", "--decorate", "--graph", "--patch", "-p")
_HARMLESS_STARTS = ("--color", "--date=", "--format=", "--pretty", "--unified=", "-U", "-M", "--abbrev")


@dataclass
class Arguments:
    commits: list[str] = field(default_factory=list)
    ranges: list[tuple[str, str, str]] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)


def parse(harness: Harness, words: Sequence[str] | None, usage: str) -> Arguments:
    """A word is a path if it exists or names no commit. Every option that the command does not declare ends here."""
    repository, found = Repository(harness), Arguments()
    for word in words or ():
        if word in _HARMLESS or word.startswith(_HARMLESS_STARTS):
            continue
        if word.startswith("-") or "\0" in word:
            raise DwchError(f"dwch's read-only git has no option {one_line(word)}", hint=usage)
        if not exists_locally(harness.cwd, word) and not found.paths:
            if commit := repository.find(word):
                found.commits.append(commit)
                continue
            if span := repository.range(word):
                found.ranges.append(span)
                continue
        found.paths.append(_path(harness, repository, word))
    return found


def _path(harness: Harness, repository: Repository, word: str) -> str:
    path = harness.relative(word)
    if path and not (harness.root / path).is_dir():
        require_visible(harness, path)
    if os.path.lexists(harness.root / path) or repository.words("rev-list", "-1", "--all", "--", path):
        return path
    if (meant := harness.get(Places).path(word)) == path:
        raise DwchError(f"'{one_line(word)}' is neither a commit nor a path that git knows")
    return _path(harness, repository, str(harness.root / meant))
