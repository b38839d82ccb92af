"""Reading a task's edits to existing tests, in any language. Nothing runs here."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, takewhile
from typing import NamedTuple

from dwch.builtin_plugins.checks.blame.causes import TEST_PATH
from dwch.builtin_plugins.checks.definitions import bounds
from dwch.hookspecs import Change, FileChange, FileState, Question, name_some, one_line, read_text
from dwch.hookspecs.lines import matching_lines

_SUPPORT = re.compile(r"(?:^|/)(?:conftest\.py$|(?:jest|vitest)\.setup\.|_*(?:testdata|snapshots|mocks)_*/)")
# These only have "test" or "spec" in their names. A Markdown file among the tests can be their input.
_NO_INPUT = re.compile(
    r"^\.github/|^(?:docs?/.*|[^/]*)\.(?:md|rst|adoc)$|(?:^|/)README[^/]*$|requirements.*\.(?:txt|in)$"
)
CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|groovy|cs|fs|rb|php|swift|dart|exs|lua|c|cc|cpp|sh)$")
_RUST_TESTS = re.compile(rb"#\[cfg\(test\)\]\s*(?:#\[.*\s*)*mod \w+ \{")
_COMMENT = re.compile(r"#(?![\[!])|//|/?\*(?:[\s*/]|$)")
_STRING = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_TOKEN = re.compile(rf"{_STRING}|\d+\.\d+|\w+|[=!<>]=+|\|\||&&|\S")
_WORD = re.compile(r"\d+\.\d+|[A-Za-z0-9_]+|[^\x00-\x7f]")
_ASSERTION = re.compile(
    r"""(?:(?:with|await|return|if\ .*\ \.{3})\ )?(?:[\w$]+(?:\.|::|->))*
    (?: _?(?:assert|refute)\w*!?(?:[\ (<]|\.\w) | (?:expect|raises|warns|fail)\( | (?:ASSERT|EXPECT|REQUIRE)\w*\(
      | Assert\w*[.(] | (?:require|should|Should\(\))\. | t\.(?:Error|Fatal|is|not|true|false|deep|equal|ok) )""",
    re.VERBOSE,
)
# In Go, the condition above such a call is what the test demands.
_GUARDED = re.compile(r"^([ \t]*+if .*) \{\s+(?=t\.(?:Error|Fatal))", re.MULTILINE)
# The tokens that say what an assertion demands. The others are its values, and the names of what it tests.
_DEMAND = re.compile(
    r"[=!]=+|[<>]=?|\|\||!|or|not|in|is|if|any|approx|raises|warns|ok|True|true|false|(?i:.*(?:assert|equal).*)|to[A-Z]\w+"
)
_EXACT = re.compile(r"===?|toBe|assert_eq|(?:assert|to|Are)?(?:[Dd]eep|[Ss]trict)*[Ee]quals?")
_ESCAPES = frozenset(("or", "||", "if", "not", "approx"))
_RETURN = re.compile(r"(?:if\b.*[\s{:])?(?:return(?: None| Ok\(\(\)\))?|(?:\w+\.)?_?exit\(0?\))[\s;}]*(?:(?:#|//).*)?")
_FUNCTION = re.compile(r"\b(?:def|func|fn|fun|function|void)\b|=>|->")
_NEW_TEST = re.compile(r"(?:async )?(?:def test|fn |func Test|(?:public )?void |(?:it|test|describe)\(|class \w*Test)")
_IMPORT = re.compile(r"(?:import|from|use) ")
_MARK = re.compile(r"@|#\[")
_EXAMPLE = re.compile(r"""//[/!] *assert.*|>>> .*(?:\n[ \t]*+(?!>>>|\"{3}|'{3}|`{3})\S.*)+""")
_LONGEST_STATEMENT = 60
_WIDEST_LINE = 2000


class _Line(NamedTuple):
    """A line of code, or a whole assertion or import. Two are the same if their tokens are."""

    text: str
    indent: int
    tokens: tuple[str, ...]
    asserts: bool


class _Hunk(NamedTuple):
    old: list[_Line]
    new: list[_Line]
    is_before_an_assertion: bool


def with_earlier_tests(file: FileChange) -> FileState | None:
    """What a file would hold if the task had changed the code, and left the tests as they were."""
    if file.path.endswith(".rs") and file.before and file.after:
        old, new = (_RUST_TESTS.search(state.content) for state in (file.before, file.after))
        if old and new:
            return FileState(file.after.content[: new.start()] + file.before.content[old.start() :], file.after.mode)
    is_for_tests = TEST_PATH.search(file.path) or _SUPPORT.search(file.path)
    return file.before if is_for_tests and not _NO_INPUT.search(file.path) else file.after


def weakened(change: Change, goal: Callable[[], str]) -> Iterator[Question]:
    """An assertion may move, and may get other values and names. It may not go, or demand something weaker."""
    hunks = {file.path: _hunks(file) for file in change.files if CODE.search(file.path)}
    added = {line.tokens for hunk in chain(*hunks.values()) for line in hunk.new}
    removed = {line.tokens for hunk in chain(*hunks.values()) for line in hunk.old}
    for file in change.files:
        if not hunks.get(path := file.path):
            continue
        lost = list(_with_looser_limits(file, hunks[path], goal))
        for old, new, is_before_an_assertion in hunks[path]:
            gone = [line for line in old if line.asserts and line.tokens not in added]
            lost += _unmatched(gone, [line for line in new if line.asserts and line.tokens not in removed])
            if is_before_an_assertion and _returns(new) > _returns(old):
                yield Question(one_line(f"a test in {path} can now end before its assertions"), path=path)
        if lost:
            named = name_some([f"`{text[:80]}`" for text in dict.fromkeys(lost)])
            yield Question(one_line(f"assertions that are gone or looser in {path}: {named}"), path=path)


def changes_tests(file: FileChange) -> bool:
    """Whether an edit could alter the result of an existing test. New tests and new assertions cannot."""
    earlier = with_earlier_tests(file)
    if earlier == file.after:
        return False
    if not CODE.search(file.path):
        return bool(earlier)
    if not earlier:  # a new fixture or mock can take the place of another
        return bool(_SUPPORT.search(file.path))
    return not _are_harmless(_hunks(file), _imports_more)


def follows(file: FileChange, goal: str) -> bool:
    """Whether all that an edit puts into existing tests is values and names which stand in the goal."""
    words, hunks = set(_WORD.findall(goal)), _hunks(file)

    def is_asked_for(old: str, new: str) -> bool:
        fresh = set(_WORD.findall(new)).difference(_WORD.findall(old))
        return old == new or (bool(fresh) and fresh <= words and not _DEMAND.fullmatch(old))

    def is_updated(old: _Line, new: _Line) -> bool:
        return len(old.tokens) == len(new.tokens) and all(map(is_asked_for, old.tokens, new.tokens))

    return bool(hunks) and _are_harmless(hunks, lambda old, new: is_updated(old, new) or _imports_more(old, new))


def changes_examples(file: FileChange, goal: str) -> bool:
    """Whether a doctest expects something else, which the goal does not name. It cannot be parted from its code."""
    old, new = (
        {" ".join(each.split()) for each in _EXAMPLE.findall(text_of(state))} for state in (file.before, file.after)
    )
    fresh = set(_WORD.findall(" ".join(new - old))).difference(_WORD.findall(" ".join(old - new)))
    return bool(old - new) and not (fresh and fresh.issubset(_WORD.findall(goal)))


def _with_looser_limits(file: FileChange, hunks: list[_Hunk], goal: Callable[[], str]) -> Iterator[str]:
    """An assertion that keeps its text can get looser too, through a constant."""
    earlier = with_earlier_tests(file)
    were, are = (bounds.constants(text_of(state)) for state in (earlier, file.after))
    altered = {name for name in were if were[name] != are.get(name)}
    kept = {line.tokens for line in _lines(file.after)}
    through_constants = [line for line in _lines(earlier) if line.tokens in kept and altered.intersection(line.tokens)]
    edits = [([line for line in old if line.tokens not in kept], new) for old, new, _ in hunks]
    for old, new in (*edits, *(([line], [line]) for line in through_constants)):
        successors = [(_demands(line), bounds.limits(line.text, are)) for line in new if line.asserts]
        for line in (line for line in old if line.asserts):
            demands, limits = _demands(line), bounds.limits(line.text, were)
            rivals = [each for kind, each in successors if kind == demands]
            fits = (
                each for each in rivals if not bounds.are_looser(limits, each) or bounds.are_named(limits, each, goal())
            )
            if (successor := next(fits, None)) is not None:
                successors.remove((demands, successor))
            elif rivals:
                yield line.text


def _unmatched(gone: list[_Line], added: list[_Line]) -> list[str]:
    """Each assertion needs a successor of its own, which demands the same or an exact value."""
    successors, lost = Counter(map(_demands, added)), []
    for line in gone:
        successors[demands := _demands(line)] -= 1
        lost += [line.text] if successors[demands] < 0 else []
    exact = (each for each in successors.elements() if any(map(_EXACT.fullmatch, each)) and _ESCAPES.isdisjoint(each))
    return lost[len(list(exact)) :]


def _demands(line: _Line) -> tuple[str, ...]:
    return tuple(token for token in line.tokens if token[0] not in "\"'" and _DEMAND.fullmatch(token))


def _returns(lines: Iterable[_Line]) -> int:
    """Those that leave a function which begins above these lines."""
    inside = takewhile(lambda line: not _FUNCTION.search(line.text), lines)
    return sum(bool(_RETURN.fullmatch(line.text)) for line in inside)


def _are_harmless(hunks: list[_Hunk], may_replace: Callable[[_Line, _Line], bool]) -> bool:
    return all(
        len(old) <= len(new) and all(map(may_replace, old, new)) and _only_adds_tests(new[len(old) :])
        for old, new, _ in hunks
    )


def _imports_more(old: _Line, new: _Line) -> bool:
    """Whether an import only takes further names from the same module, as a new test often needs."""
    before, after = (Counter(token for token in line.tokens if token not in "(){},") for line in (old, new))
    are_names = all(token.isidentifier() and token != "as" for token in after - before)
    return bool(_IMPORT.match(old.text)) and before <= after and are_names


def _only_adds_tests(lines: list[_Line]) -> bool:
    margin = lines[0].indent if lines else 0
    outer = [line for line in lines if line.indent <= margin and line.text[0] not in ")]}"]
    if outer and _MARK.match(outer[-1].text):  # it decorates an existing test
        return False
    return all(line.asserts or _NEW_TEST.match(line.text) or _MARK.match(line.text) for line in outer)


def _hunks(file: FileChange) -> list[_Hunk]:
    if (earlier := with_earlier_tests(file)) == file.after:
        return []
    old, new = _lines(earlier), _lines(file.after)
    runs = matching_lines([line.tokens for line in old], [line.tokens for line in new])
    last_assertion = max((number for number, line in enumerate(old) if line.asserts), default=-1)
    hunks, old_start, new_start = [], 0, 0
    for old_end, new_end, length in [*runs, (len(old), len(new), 0)]:
        if (old_start, new_start) != (old_end, new_end):
            hunks.append(_Hunk(old[old_start:old_end], new[new_start:new_end], old_start <= last_assertion))
        old_start, new_start = old_end + length, new_end + length
    return hunks


def _lines(state: FileState | None) -> list[_Line]:
    """Without comments, and without what a formatter changes in an assertion."""
    rows = (row for row in _GUARDED.sub(r"\1 ... ", text_of(state)).splitlines() if row.strip())
    rows, lines = (row for row in rows if not _COMMENT.match(row.lstrip())), []
    for row in rows:
        text, tokens = row.strip(), _tokens(row)
        asserts = bool(_ASSERTION.match(text[:_WIDEST_LINE]))
        for _ in range(_LONGEST_STATEMENT if asserts or _IMPORT.match(text) else 0):
            if sum(map(tokens.count, "([{")) <= sum(map(tokens.count, ")]}")):
                break
            more = next(rows, "")
            text, tokens = f"{text} {more.strip()}", tokens + _tokens(more)
        plain = (token.replace("'", '"') for token in tokens if not asserts or token not in "(),;")
        lines.append(_Line(text[:_WIDEST_LINE], len(row) - len(row.lstrip()), tuple(plain), asserts))
    return lines


def text_of(state: FileState | None) -> str:
    text = read_text(state.content) if state else None
    return text.string.replace("\r\n", "\n") if text else ""


def _tokens(row: str) -> list[str]:
    tokens = _TOKEN.findall(row) if len(row) <= _WIDEST_LINE else [row.strip()]
    is_commented = "#" in tokens[1:] and "  # " in row
    return tokens[: tokens.index("#", 1)] if is_commented else tokens
