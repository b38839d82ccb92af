"""From arguments to files. Folders and globs follow git's ignore rules; a file that is named is taken as named."""

import os
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from dwch._support.patterns import fault_in_ranges
from dwch.builtin_plugins.files.short_names import file_meant
from dwch.hookspecs import DwchError, Git, Harness, did_you_mean, name_some

_LONGEST_GLOB = 1_000
_MAX_ALTERNATIVES = 64
_NAMES_TO_SHOW = 5


def select(harness: Harness, argument: str) -> list[str]:
    """The files that a path, a folder or a glob stands for. No policy is asked."""
    path = relative(harness, argument)
    if os.path.isdir(harness.root / path):
        return harness.get(Git).files(path)
    if os.path.lexists(harness.root / path):
        return [path]
    if not any(sign in argument for sign in "*?[{"):
        raise DwchError(f"{argument}: no such file or folder{_suggestion(harness, path)}")
    if found := matching(harness, argument):
        return found
    raise DwchError(f"no file matches {argument}", hint=subfolder_hint(argument))


def select_all(harness: Harness, arguments: Sequence[str] | None) -> list[str]:
    meant = (file_meant(harness, argument) for argument in arguments or ["."])
    return list(dict.fromkeys(path for argument in meant for path in select(harness, argument)))


def relative(harness: Harness, argument: str) -> str:
    if "\0" in argument:
        raise DwchError("a path cannot hold a NUL character")
    return harness.relative(argument)


def matching(harness: Harness, pattern: str) -> list[str]:
    """`*`, `?` and `[a-z]` stay within a name, `**` crosses folders, and `{a,b}` is either."""
    from wcmatch import glob

    if len(pattern) > _LONGEST_GLOB:
        raise DwchError(f"a glob may have {_LONGEST_GLOB:,} characters, and this one has {len(pattern):,}")
    if fault := fault_in_ranges([pattern]):
        raise DwchError(fault)
    rest = list(PurePosixPath(relative(harness, pattern)).parts)
    base = ""
    while rest and os.path.isdir(harness.root / base / rest[0]):  # a real folder may be named `[id]`
        base += rest.pop(0) + "/"
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX | glob.CASE
    try:
        matcher = glob.compile("/".join(rest) or "**", flags=flags, limit=_MAX_ALTERNATIVES)
    except Exception:  # wcmatch does not export the error for its limit
        raise DwchError(f"the braces in {pattern} make over {_MAX_ALTERNATIVES} patterns") from None
    files = harness.get(Git).files(base.removesuffix("/"))
    return [path for path in files if matcher.match(path.removeprefix(base))]


def subfolder_hint(pattern: str) -> str:
    """The way out for a pattern that matched nothing, if it looked in one folder only."""
    folder, slash, name = pattern.rpartition("/")
    return "" if "**" in pattern else f"to look in subfolders too, use {folder}{slash}**/{name}"


def describe_skipped(skipped: Mapping[str, str], private: int = 0) -> list[str]:
    """A line for each reason, with the first few of its files. Private ones are not even named."""
    by_reason: dict[str, list[str]] = {}
    for path, reason in skipped.items():
        by_reason.setdefault(reason, []).append(path)
    lines = [f"skipped ({reason}): {name_some(paths, _NAMES_TO_SHOW)}" for reason, paths in by_reason.items()]
    return [*lines, f"skipped (not for a model to see): {private}"] if private else lines


def _suggestion(harness: Harness, path: str) -> str:
    """A file of that name elsewhere, or a similar name in the same folder."""
    folder, _, name = path.rpartition("/")
    files = harness.get(Git).files()
    if namesakes := harness.readable(file for file in files if file.rpartition("/")[2] == name):
        return f"; did you mean {name_some(namesakes, 3)}?"
    siblings = harness.readable(file for file in files if file.rpartition("/")[0] == folder)
    return did_you_mean(name, (sibling.rpartition("/")[2] for sibling in siblings))
