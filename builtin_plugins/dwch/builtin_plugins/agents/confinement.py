"""Taking powers away from a role. What is hidden from its harness is neither taught to it nor run for it."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

from dwch.hookspecs import Access, BlockKind, Category, Command, DwchError, PathPolicy, Record, Refusal


def about_the_project(record: Record) -> bool:
    """The requests that would give an executor false answers, as they know nothing of its worktree."""
    return isinstance(record, Command) and record.name in ("status", "diff", "probe")


def all_but(
    *, blocks: Collection[str] | None = None, commands: Collection[str] | None = None
) -> Callable[[Record], bool]:
    """Hide the blocks and commands that are not named. Only requests ever stay, so no role can delegate."""

    def hidden(record: Record) -> bool:
        if isinstance(record, Command):
            return record.category is not Category.REQUEST or (commands is not None and record.name not in commands)
        return isinstance(record, BlockKind) and blocks is not None and record.name not in blocks

    return hidden


def writing_paths(paths: Collection[str]) -> PathPolicy:
    return _writing(paths.__contains__, paths)


def writing_globs(globs: Sequence[str]) -> PathPolicy:
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines("**" if glob in (".", "./") else re.sub(r"^\./", "/", glob) for glob in globs)
    except (ValueError, re.error) as error:
        raise DwchError(f"--allow: {error}", hint="write each glob as in .gitignore") from None
    return _writing(spec.match_file, globs)


def _writing(allowed: Callable[[str], bool], names: Collection[str]) -> PathPolicy:
    refusal = Refusal(f"is outside this job, which may write only: {', '.join(names) or 'nothing'}")
    return PathPolicy("confinement", lambda path, access: None if access is Access.READ or allowed(path) else refusal)
