"""Noticing that a file is gone from a folder which a test lists, by itself or through a list of the source."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dwch._support.git_paths import folders_above
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.blame import intent
from dwch.builtin_plugins.checks.blame.loops import ADDS, Loss, holders, iterating_tests
from dwch.builtin_plugins.checks.paths import is_test
from dwch.hookspecs import FileChange, Survey

_LISTS = "[gG]lob|iterdir|listdir|scandir|[wW]alk|[rR]ead_?[dD]ir|listFiles|iter_modules|[gG]etFiles"
_LISTING = lazy_regex(rf"(?:{_LISTS})(?:Sync|Dir|_packages)?\((?:[^()]|\([^()]*\))*")
_RECURSIVE = lazy_regex(r"rglob|[wW]alk|\*\*|recursive")
_SUFFIX = lazy_regex(r"""\*(\.\w+)["'`]""")
_OWN_FOLDER = r"\b(?:__file__|__dirname|import\.meta)\b|(?<!\.)\b__path__\b"
_TEXT = lazy_regex(r"""["'`]([^"'`\n]*)["'`]""")
_ASSIGNMENT = lazy_regex(r"(?m)^[ \t]*(?:\w+ )*(?:self\.|this\.)?(\w+)(?::[^=\n]+| :| )?=(?!=)(.*)")
_DEFINITION = lazy_regex(r"(?m)^(?:[ \t]*(?:\w+ )*(?:def|func|function|fn|fun) (\w+)|(?:\w+ )*(\w+)(?::.+| )=)")
_ADDITION = lazy_regex(rf"(\w+){ADDS}")


def lost(earlier: Survey, files: Sequence[FileChange], unwanted: set[str]) -> Iterator[Loss]:
    """A file may be replaced by another of its kind. `unwanted` are the words of what the goal removes."""
    growth: Counter[tuple[str, str]] = Counter()
    for file in files:
        for folder in _folders(file.path):
            growth[folder, posixpath.splitext(file.path)[1]] += bool(file.after) - bool(file.before)
    # One file stands for those of its folder and its kind, and one for those further below.
    gone: dict[tuple[str, str, bool], str] = {}
    for path in (file.path for file in files if not file.after):
        stem, suffix = posixpath.splitext(posixpath.basename(path))
        if unwanted.isdisjoint(intent.plain_words(stem)):
            gone |= {(folder, suffix, folder == posixpath.dirname(path)): path for folder in _folders(path)}
    gone = {kind: path for kind, path in gone.items() if growth[kind[:2]] < 0}
    listers = holders(earlier, _LISTS) if gone else []
    for (folder, _, _), path in gone.items():
        for lister in listers:
            for listing in _listings(earlier.text(lister), lister, folder, path):
                yield Loss(path, f"{folder}/", f"has lost `{path}`", _tests(earlier, lister, listing))


def _folders(path: str) -> list[str]:
    return [folder.removesuffix("/") for folder in folders_above(path)]


def _listings(text: str, lister: str, folder: str, path: str) -> Iterator[re.Match[str]]:
    """The calls in a file's text that list the folder, and so would find `path`."""
    name, is_own = posixpath.basename(folder), posixpath.dirname(lister) == folder
    if name not in text and not is_own:
        return
    signs = [rf"\b{re.escape(name)}\.__(?:path|file)__", *([_OWN_FOLDER] if is_own else [])]

    def is_the_folder(code: str) -> bool:
        """The last name in a path decides."""
        names = [
            part for each in _TEXT.findall(code) for part in each.split("/") if re.fullmatch(r"\.?\w[\w.-]*", part)
        ]
        return names[-1] == name if names else bool(re.search("|".join(signs), code))

    for variable, value in _ASSIGNMENT.findall(text):
        signs += [rf"\b{variable}\b"] if is_the_folder(value) else []
    for listing in _LISTING.finditer(text):
        call = text[text.rfind("\n", 0, listing.start()) + 1 : listing.end()]
        reaches = folder == posixpath.dirname(path) or _RECURSIVE.search(call)
        if reaches and path.endswith(tuple(_SUFFIX.findall(call)) or "") and is_the_folder(call):
            yield listing


def _tests(survey: Survey, lister: str, listing: re.Match[str]) -> Iterator[str]:
    """In the source, the files reach a test through the definition around the call, or a list that is filled below."""
    if is_test(lister):
        yield lister
        return
    around = ["".join(names) for names in _DEFINITION.findall(listing.string, 0, listing.start())[-1:]]
    below = listing.string[listing.end() :].partition("\n\n")[0]
    for name in dict.fromkeys([*around, *_ADDITION.findall(below)[:1]]):
        yield from iterating_tests(survey, lister, name)
