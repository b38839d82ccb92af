"""Noticing that a decorator or a call is gone which put an entry into a list."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.blame import intent
from dwch.builtin_plugins.checks.blame.loops import ADDS, Loss, holders, is_source, iterating_tests
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.paths import CODE
from dwch.hookspecs import FileChange, FileState, Survey

_USE = lazy_regex(
    r"(?m)^(?P<indent>[ \t]*)(?P<at>@)?(?:\w+\.)*?(?:(?P<owner>\w+)\.)?(?P<verb>\w+)(?(at)(?:\(|$)|\((?!.*\{$)).*"
)
_ADDITION = lazy_regex(rf"(?m)^[ \t]+(?P<owner>(?:\w+\.)*)(?P<name>\w+){ADDS}")
_DEFINES = r"(def|func|function|fn|fun|const) +(\([^)]*\) *)?{verb}[ (<]"
_MOST_VERBS = 40


class _Use(NamedTuple):
    path: str
    text: str
    """Of a decorator, it includes the line below."""
    owner: str
    at_import: bool


def lost(earlier: Survey, files: Sequence[FileChange], unwanted: set[str]) -> Iterator[Loss]:
    """A registration may move, or be replaced by another. `unwanted` are the words of what the goal removes."""
    code = [file for file in files if CODE.search(file.path)]
    old, new = _uses((file.path, file.before) for file in code), _uses((file.path, file.after) for file in code)
    gone = {verb: uses for verb in old if (uses := _gone(old[verb], new[verb], unwanted))}
    verbs = sorted(gone, key=lambda verb: not any(use.at_import for use in gone[verb]))[:_MOST_VERBS]
    homes = holders(earlier, *(_DEFINES.format(verb=verb) for verb in verbs)) if verbs else []
    for verb in verbs:
        filled = [(home, *each) for home in filter(is_source, homes) for each in _filled(earlier.text(home), verb)]
        for use in gone[verb]:
            # Inside a function, a call of a method mostly fills an object that lives no longer than that call.
            lists = [(home, name) for home, name, is_member in filled if use.at_import or not is_member]
            if use.owner and (use.at_import or use.owner.isupper()) and (lists or re.match(ADDS, f".{verb}(")):
                lists.append(("", use.owner))
            for home, name in lists:
                what = f"has lost `{' '.join(use.text.split())[:60]}`"
                yield Loss(use.path, name, what, iterating_tests(earlier, home, name))


def _uses(files: Iterable[tuple[str, FileState | None]]) -> dict[str, list[_Use]]:
    found = defaultdict(list)
    for path, state in files:
        text = text_of(state)
        for use in _USE.finditer(text):
            end = text.find("\n", use.end() + 1) if use["at"] else use.end()
            source = text[use.start() : end if end > 0 else None]
            found[use["verb"]].append(_Use(path, source, use["owner"] or "", bool(use["at"] or not use["indent"])))
    return found


def _gone(old: list[_Use], new: list[_Use], unwanted: set[str]) -> list[_Use]:
    """One that is no longer at the margin has come under a condition."""
    if len(new) >= len(old) and sum(use.at_import for use in new) >= sum(use.at_import for use in old):
        return []
    kept = {use.text for use in new} & {use.text for use in old}
    unwanted = unwanted - intent.plain_words(" ".join(kept))
    return [use for use in old if use.text not in kept and unwanted.isdisjoint(intent.plain_words(use.text))]


def _filled(text: str, verb: str) -> Iterator[tuple[str, bool]]:
    """The lists to which a function adds, other than its own. With each, whether it belongs to an object."""
    head = _DEFINES.format(verb=verb)
    for function in re.finditer(rf"(?m)^([ \t]*)(?:\w+ )*{head}.*(?:\n(?:\1[ \t)].*)?$)*", text):
        for addition in _ADDITION.finditer(function[0]):
            owner, name = addition["owner"], addition["name"]
            is_global = name.isupper() or (not owner and re.search(rf"(?m)^(?:\w+ )*{name}\b.*=", text))
            if owner or is_global:
                yield name, not is_global
