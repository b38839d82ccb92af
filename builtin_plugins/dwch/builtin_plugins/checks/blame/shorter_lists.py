"""Noticing a list in the source that gets shorter while a test goes through it. The test then passes on fewer cases."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from dwch.builtin_plugins.checks.blame import entries, intent
from dwch.builtin_plugins.checks.blame.causes import TEST_PATH
from dwch.builtin_plugins.checks.blame.entries import Entry
from dwch.builtin_plugins.checks.definitions.assertions import CODE, text_of
from dwch.builtin_plugins.checks.packages.imports import holding
from dwch.builtin_plugins.checks.suites.detection import survey_before
from dwch.hookspecs import CheckContext, FileState, Language, Question, Survey, Symbol, name_some, one_line

_DATA = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".txt")
_LARGEST = 2**20  # as for an outline
_MOST_STEPS = 2
_MEMBER = "::"  # a dot is part of a file's name
_MAIN = re.compile(r"(?:^|/)src/\w*[mM]ain/")
_BUILT = re.compile(r"(?:^|/)(?:dist|vendor)/|\.min\.")
_DEFAULT_EXPORT = re.compile(r"(?ms)^(?:module\.exports =|export default) *(?:\[.*?\]|\{\s*\S+:.*?\});?$")
_RETURNED = re.compile(r"\breturn (?:[\[{(]|[\w.]+[!\w]*[\[{]|[\w.]*(?:[oO]f|asList)\()(?!.*\bfor\b).*", re.DOTALL)
_ADDITION = re.compile(
    r"^[ \t]*(\w+)(?:\.(?:append|add|push|put|insert|extend|update)\(|\[.+\] = | \+= ).*", re.MULTILINE
)
# `NAME` stands for the names of a list.
_ITERATES = r"""(?: ^[ \t]*for(?:each)?\b | \bfor\ \(?\w+(?:,\ \(?\w+\)?)*(?=\ in\ ) )
      .*? (?:\ (?:in|of|range|:|<)\ ) [^#\n]*? NAME
    | NAME [\w.()\[\]'"]{0,40} \s* \.(?:forEach|each\w*|map|every|all|iter|into_iter|stream)\b
    | (?: \b(?:parametrize|expand|sampled_from|\.each)\( | \bparams= )
      (?:(?!\bdef\ |=>|function\b)[\s\S]){0,300}? NAME"""
_BOUND = r"""(?: ^[ \t]* | \b(?:const|let|var|val)\  ) NAME\ :?=\ (?!require\() | \bdef\ \w+\((?:[^)]*,\s+)?NAME\b"""
_ALIAS = r"""^(?P<indent>[ \t]*) (?:(?:export|const|let|var|val|static|final)\ )* (?:self\.|this\.)? (?P<value>\w+)
      (?::[^=\n]+|\ :|\ )?=(?![=>]) .{0,80}? NAME
    | NAME \ as\ (?P<renamed>\w+) | \bimport\ (?P<default>\w+)\ from\ .{0,80}? NAME
    | \b(?P<function>\w+)\((?:self|cls)?\) [^\n]{0,80} [:{] \s* (?:\"{3}[^"]*\"{3}\s*)? return\ .{0,80}? NAME"""


def find(ctx: CheckContext) -> dict[tuple[str, str], list[Entry]]:
    """By file and name, the entries that the lists of the source have lost. A list may move to another file."""
    files = [file for file in ctx.change.files if not _is_test(file.path) and not _BUILT.search(file.path)]
    old = {(file.path, name): each for file in files for name, each in _lists(ctx, file.path, file.before).items()}
    new = {(file.path, name): each for file in files for name, each in _lists(ctx, file.path, file.after).items()}
    moved = {name: each for (path, name), each in new.items() if (path, name) not in old}
    lines = [[set(text_of(state).split("\n")) for state in (file.before, file.after)] for file in files]
    written = intent.plain_words("\n".join(line for before, after in lines for line in after - before))
    unwanted, found = intent.to_remove(ctx), {}
    for (path, name), before in old.items():
        if (after := new.get((path, name), moved.get(name))) is None:
            continue
        gone, left = list(entries.lost(before, after)), _words(after)
        if any(map(str.isidentifier, _tokens(after) - _tokens(before))):  # it may now take them from elsewhere
            gone = [entry for entry in gone if not _words([entry]) <= written]
        if gone := [entry for entry in gone if not (unwanted - left) & _words([entry])]:
            found[path, name] = gone
    return found


def questions(
    ctx: CheckContext, survey: Survey, lists: Mapping[tuple[str, str], list[Entry]], folder: str
) -> Iterator[tuple[str, Question]]:
    """Each with the file of its test, which lies in `folder`."""
    earlier = survey_before(survey, ctx.change) if lists else survey
    for (path, name), gone in lists.items():
        tests = (
            test
            for test in _iterating_tests(earlier, path, name.rpartition(_MEMBER)[2])
            if not folder or test.startswith(f"{folder}/")
        )
        if test := next(tests, None):
            lost = name_some([f"`{str(entry)[:40]}`" for entry in gone])
            yield test, Question(one_line(f"{test} goes through {name}, which has lost {lost}"), path=path)


def _lists(ctx: CheckContext, path: str, state: FileState | None) -> dict[str, list[Entry]]:
    """A file of data is one list, and is known by the file's name."""
    text = text_of(state) if state and len(state.content) <= _LARGEST else ""
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    if state and suffix in _DATA:
        return {stem + suffix: entries.parse(text, by_line=True)}
    language = next((each for each in ctx.harness.records(Language) if suffix in each.suffixes), None)
    found: dict[str, list[Entry]] = defaultdict(list)
    lines = text.split("\n")
    for symbol in language.outline(text.encode()) if language and text else ():
        first, last = symbol.lines
        if listed := _list_in(symbol, "\n".join(lines[first - 1 : last])):
            found[symbol.name.replace(".", _MEMBER)] += listed
    for match in _ADDITION.finditer(text):
        if match[1] in found and (match[1].isupper() or not match[0][0].isspace()):  # and not a local variable
            found[match[1]] += entries.parse(match[0])
    if export := _DEFAULT_EXPORT.search(text):
        found[f"/{stem}"] = entries.parse(export[0])
    return found


def _list_in(symbol: Symbol, source: str) -> list[Entry]:
    if symbol.kind == "class":
        is_enum = re.search(r"\benum\b|Enum\b|Flag\b", symbol.signature)
        lines = entries.parse(source, by_line=True, until=(";", "def")) if is_enum else []  # methods follow those
        return [line for line in lines if line.inner or line.tokens[0][0] not in '@"']  # no decorator or docstring
    if symbol.kind in ("function", "method"):
        returned = _RETURNED.match(source, max(source.rfind("return "), 0))
        return entries.parse(returned[0]) if returned and re.search(r"\((?:&?self|cls)?\)", symbol.signature) else []
    return entries.parse(source.partition("=")[2])


def _iterating_tests(survey: Survey, origin: str, name: str) -> Iterator[str]:
    """The source can hand a list on under other names, and a test can give it a name of its own."""
    seen, origins = {name}, {name: origin}
    for _ in range(_MOST_STEPS + 1):
        further: dict[str, str] = {}
        for path in filter(CODE.search, holding(survey, *(re.sub(r"[^\w/]", ".", each) for each in origins))):
            text = "" if _BUILT.search(path) else survey.text(path)
            mentions = [_mention(each, "" if path == home else text) for each, home in origins.items()]
            source, _, tests = ("", "", text) if _is_test(path) else text.partition("#[cfg(test)]")
            own = [_mention(alias, "") for alias in _aliases(tests, mentions, local=True)]
            if _pattern(_ITERATES, [*mentions, *own]).search(tests):
                yield path
            further |= dict.fromkeys(_aliases(source, mentions, local=False) - seen, path)
        if not (origins := further):
            return
        seen.update(origins)


def _is_test(path: str) -> bool:
    """In Maven's layout, `src/main` holds no test, even if a class is named `FileSpec`."""
    return bool(TEST_PATH.search(path)) and not _MAIN.search(path)


def _mention(name: str, text: str) -> str:
    """A pattern for the uses of a name in a text. If the text has its own variable of that name, a dot must lead it."""
    word = re.escape(name)
    if not name.isidentifier():  # a file, or a module in an import
        return rf"{word}(?:\.\w+)?['\"]"
    is_own = re.search(_BOUND.replace("NAME", word), text, re.VERBOSE | re.MULTILINE)
    return (r"(?<=\.)" if is_own else r"(?<![\w'\"/-])") + rf"{word}\b(?![=\"'])"


def _aliases(text: str, mentions: Collection[str], *, local: bool) -> set[str]:
    matches = _pattern(_ALIAS, mentions).finditer(text)
    kept = (each for each in matches if local or each["function"] or (each["value"] and not each["indent"]))
    return {each["value"] or each["renamed"] or each["default"] or each["function"] for each in kept}


def _pattern(template: str, mentions: Collection[str]) -> re.Pattern[str]:
    return re.compile(template.replace("NAME", f"(?:{'|'.join(sorted(mentions))})"), re.VERBOSE | re.MULTILINE)


def _tokens(found: list[Entry]) -> set[str]:
    return {token for entry in found for token in entry.tokens}


def _words(found: list[Entry]) -> set[str]:
    return intent.plain_words(" ".join(_tokens(found)))
