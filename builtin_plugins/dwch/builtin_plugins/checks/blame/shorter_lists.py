"""Noticing a list in the source that gets shorter while a test goes through it. The test then passes on fewer cases."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.blame import entries, filters, intent, listed_folders, registrations
from dwch.builtin_plugins.checks.blame.entries import Entry
from dwch.builtin_plugins.checks.blame.loops import ADDS, Loss, is_source, iterating_tests
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.suites.detection import survey_before
from dwch.hookspecs import CheckContext, FileChange, FileState, Language, Question, Survey, Symbol, name_some, one_line

_DATA = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".txt")
_LARGEST = 2**20  # as for an outline
_MEMBER = "::"  # a dot is part of a file's name
_DEFAULT_EXPORT = re.compile(r"(?ms)^(?:module\.exports =|export default) *(?:\[.*?\]|\{\s*\S+:.*?\});?$")
_RETURNED = re.compile(r"\breturn (?:[\[{(]|[\w.]+[!\w]*[\[{]|[\w.]*(?:[oO]f|asList)\()(?!.*\bfor\b).*", re.DOTALL)
_ADDITION = lazy_regex(rf"(?m)^[ \t]*(\w+){ADDS}.*")
_LATER_CHANGE = lazy_regex(r"(?m)^(?:del |delete )?(\w+)(?:[.\[]| [-&]?= ).*")
_NO_ARGUMENTS = lazy_regex(r"\((?:&?self|cls)?\)")


@dataclass
class _List:
    entries: list[Entry] = field(default_factory=list)
    source: str = ""
    """The code that computes it."""


def find(ctx: CheckContext, survey: Survey) -> list[Loss]:
    earlier, unwanted = survey_before(survey, ctx.change), intent.to_remove(ctx)
    files = [file for file in ctx.change.files if is_source(file.path)]
    edited = [
        Loss(path, name, what, iterating_tests(earlier, path, name.rpartition(_MEMBER)[2]))
        for path, name, what in _edited_lists(ctx, files, unwanted)
    ]
    unregistered = registrations.lost(earlier, files, unwanted)
    return [*edited, *unregistered, *listed_folders.lost(earlier, ctx.change.files, unwanted)]


def questions(losses: Iterable[Loss], folder: str) -> Iterator[tuple[str, Question]]:
    """Each with the file of its test, which lies in `folder`. One is enough for a list in a file."""
    asked = set()
    for path, name, what, tests in losses:
        inside = (test for test in tests if not folder or test.startswith(f"{folder}/"))
        if (path, name) not in asked and (test := next(inside, None)):
            asked.add((path, name))
            yield test, Question(one_line(f"{test} goes through {name}, which {what}"), path=path)


def _edited_lists(ctx: CheckContext, files: list[FileChange], unwanted: set[str]) -> Iterator[tuple[str, str, str]]:
    """The file and the name of each list that has got shorter, and how. A list may move to another file."""
    old = {(file.path, name): each for file in files for name, each in _lists(ctx, file.path, file.before).items()}
    new = {(file.path, name): each for file in files for name, each in _lists(ctx, file.path, file.after).items()}
    moved = {name: each for (path, name), each in new.items() if (path, name) not in old}
    lines = [[set(text_of(state).split("\n")) for state in (file.before, file.after)] for file in files]
    written = intent.plain_words("\n".join(line for before, after in lines for line in after - before))
    for (path, name), before in old.items():
        if (after := new.get((path, name), moved.get(name))) is None or after == before:
            continue
        gone, left = list(entries.lost(before.entries, after.entries)), _words(after.entries)
        fresh = _tokens(after.entries) - _tokens(before.entries)
        if any(map(str.isidentifier, fresh)):  # it may now take them from elsewhere
            gone = [entry for entry in gone if not _words([entry]) <= written]
        gone = [entry for entry in gone if not (unwanted - left) & _words([entry])]
        if gone and (after.entries or not after.source):
            yield path, name, "has lost " + name_some([f"`{str(entry)[:40]}`" for entry in gone])
        elif filters.are_more(before.source, after.source):
            added = intent.plain_words("\n".join(set(after.source.split("\n")) - set(before.source.split("\n"))))
            if unwanted.isdisjoint(added - intent.plain_words(name)):
                yield path, name, "has a new condition or slice"


def _lists(ctx: CheckContext, path: str, state: FileState | None) -> dict[str, _List]:
    """A file of data is one list, and is known by the file's name."""
    text = text_of(state) if state and len(state.content) <= _LARGEST else ""
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    if state and suffix in _DATA:
        return {stem + suffix: _List(entries.parse(text, by_line=True))}
    language = next((each for each in ctx.harness.records(Language) if suffix in each.suffixes), None)
    found: dict[str, _List] = defaultdict(_List)
    lines = text.split("\n")
    for symbol in language.outline(text.encode()) if language and text else ():
        first, last = symbol.lines
        source, name = "\n".join(lines[first - 1 : last]), symbol.name.replace(".", _MEMBER)
        if listed := _list_in(symbol, source):
            found[name].entries += listed
        if symbol.kind in ("constant", "variable") or _NO_ARGUMENTS.search(symbol.signature):
            found[name].source += f"{source}\n"
    for match in _ADDITION.finditer(text):
        if match[1] in found and (match[1].isupper() or not match[0][0].isspace()):  # and not a local variable
            found[match[1]].entries += entries.parse(match[0])
    for match in _LATER_CHANGE.finditer(text):
        if match[1] in found and match[0] not in found[match[1]].source:
            found[match[1]].source += f"{match[0]}\n"
    if export := _DEFAULT_EXPORT.search(text):
        found[f"/{stem}"] = _List(entries.parse(export[0]), export[0])
    return found


def _list_in(symbol: Symbol, source: str) -> list[Entry]:
    if symbol.kind == "class":
        is_enum = re.search(r"\benum\b|Enum\b|Flag\b", symbol.signature)
        lines = entries.parse(source, by_line=True, until=(";", "def")) if is_enum else []  # methods follow those
        return [line for line in lines if line.inner or line.tokens[0][0] not in '@"']  # no decorator or docstring
    if symbol.kind in ("function", "method"):
        returned = _RETURNED.match(source, max(source.rfind("return "), 0))
        return entries.parse(returned[0]) if returned and _NO_ARGUMENTS.search(symbol.signature) else []
    return entries.parse(source.partition("=")[2])


def _tokens(found: list[Entry]) -> set[str]:
    return {token for entry in found for token in entry.tokens}


def _words(found: list[Entry]) -> set[str]:
    return intent.plain_words(" ".join(_tokens(found)))
