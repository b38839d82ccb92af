"""Noticing a change to a function of the product through which the tests of other code give their verdict.

Such a function is known by its use, wherever it lies: `assert same(total(), 3)`, or a bare call of one that asserts.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.blame import intent
from dwch.builtin_plugins.checks.blame.loops import holders, is_source
from dwch.builtin_plugins.checks.definitions.existing_tests import ASSERTION, TEST, names_of
from dwch.builtin_plugins.checks.definitions.helpers import tooling_folder
from dwch.builtin_plugins.checks.definitions.statements import Statement, parse, text_of
from dwch.builtin_plugins.checks.packages.folders import relative
from dwch.builtin_plugins.checks.paths import CODE, is_test
from dwch.builtin_plugins.checks.suites.detection import survey_before
from dwch.hookspecs import CheckContext, FileChange, Question, Suite, Survey, one_line

_LARGEST = 2**20
_MOST_NAMES = 300  # keeps a command line within the limit on Windows
_HOLDER = lazy_regex(r"module\.exports = \{|(?:\w+ )*?(?:class|object|module|namespace|impl(?:.* for)?) (\w+)")
_FUNCTION = lazy_regex(r"(?:\w+ )*(?:def|func|fn|function) ")
_ALIAS = lazy_regex(r"(\w+) as (\w+)")
_CHECKING = lazy_regex(r"(?i)_*(?:assert|check|verify|expect|must|should)")
_OPERATOR = lazy_regex(r"__eq__|__ne__|[eE]quals|eq")
_ABOUT_EQUALITY = lazy_regex(r"(?i)\bequal|\bcompar|相等|比较")
_MEMBER = lazy_regex(r"(?:\w+ )*(\w+) ?[(:]|(?:module\.)?exports\.(\w+) =")
_IMPORT = lazy_regex(r"(?:import|from|use|using) ")
_EQUALITY = lazy_regex(r"__eq__|__ne__|[eE]quals?|eq|[iI]sEqual")
_FAILS = lazy_regex(r"(?:raise|throw|panic|t\.(?:Error|Fatal|Fail)\w*|(?:\w+\.)?(?:fail|exit))\b")
# The patterns below are for a statement whose tokens are joined by spaces, and whose inner brackets are emptied.
_CALL = r"(?:\w+ (?:\.|: :) )*(\w+) \( ([^()]*)\)"
_AS_A_CONDITION = lazy_regex(
    rf"(?:not |! )?(?:await )?{_CALL}(?: (?:is|==|===) (?:True|true|False|false))?(?= ,| [{{:]|$)"
)
_ON_BOTH_SIDES = lazy_regex(rf"{_CALL} (?:==|===|,) (?:\w+ (?:\.|: :) )*\1 \( ([^()]*)\)(?= ,|$)")
_BARE = lazy_regex(rf"(?:await )?{_CALL}$")
_ASSERTS = lazy_regex(
    r"(?:\w+ \. )*(?:_?assert\w*|ok|True|False|true|false|equal|\w+Equal|expect)(?: !)? \( (?:t , )?(?=.*\)$)"
)
_IS_TRUE = lazy_regex(r" \. (?:toBe \( (?:true|false) \)|toBe(?:Truthy|Falsy) \( \)|to \. be \. (?:true|false))$")
_LITERAL = lazy_regex(r'(?:\b[br] )?""|\b(?:True|False|None|true|false|null|nil|undefined)\b|\w+ = ')

_Definitions = dict[tuple[str, str], list[Statement]]
"""By the name of their class, if they have one, and by their own."""


def questions(ctx: CheckContext, survey: Survey, suite: Suite, *, is_a_script: bool = False) -> Iterator[Question]:
    """If the command `is_a_script` that names no tests, the tooling may hold the assertions."""

    def tests(*patterns: str) -> list[str]:
        found = (path for path in holders(earlier, *patterns) if relative(path, suite.cwd))
        return [path for path in found if is_test(path) or path.endswith(".rs") or (is_a_script and is_script(path))]

    def is_script(path: str) -> bool:
        return relative(path, suite.cwd) in suite.command or bool(tooling_folder(path, earlier.files))

    goal, earlier = intent.words(ctx), survey_before(survey, ctx.change)
    for file in ctx.change.files:
        if not (file.before and file.after and CODE.search(file.path) and is_source(file.path)):
            continue
        if max(len(file.before.content), len(file.after.content)) > _LARGEST:
            continue
        if use := next(_uses(earlier, file, goal, tests), None):
            reason = f"{use[0]} judges other code with `{use[1]}`, which the task changed in {file.path}"
            yield Question(one_line(reason), path=file.path)


def _is_named(name: str, goal: str) -> bool:
    """A plain word such as "same" must be written as code."""
    plain = name.isalpha() and name.islower()
    return bool(re.search(rf"[`.]{name}\b|\b{name}\(" if plain else rf"\b{name}\b", goal))


def _uses(survey: Survey, file: FileChange, goal: str, tests: Callable[..., list[str]]) -> Iterator[tuple[str, str]]:
    """Each file of tests that gives a verdict on other code through a changed definition, with that one's name."""
    old, new = (_definitions(parse(file.path, text_of(state))) for state in (file.before, file.after))
    owners = {"", *(owner for owner, _ in old)}
    # Without a method, a class takes that of its base. Without any other definition, its users fail.
    keys = [*new, *(key for key in old if key[0] and key not in new)]
    keys = [key for key in keys if key[0] in owners and not _is_named(key[1], goal)]
    edited = [key for key in keys if _code(key[1], old.get(key, [])) != _code(key[1], new.get(key, []))]
    for owner, name in edited:  # `==` and `assertEquals` call these unseen
        if owner and (owner, name) in new and _OPERATOR.fullmatch(name) and not _ABOUT_EQUALITY.search(goal):
            stem = re.sub(r"\W", ".", posixpath.basename(file.path).partition(".")[0])
            yield from ((test, f"{owner}.{name}") for test in tests(owner, stem))
    changed = {name: checks for name, checks in _with_users(old, edited).items() if not _is_named(name, goal)}
    names = "|".join(name for name in list(changed)[:_MOST_NAMES] if name.isascii())
    for test in tests(rf"(^|[^[:alnum:]_])({names})(\(| as )") if names else ():
        text = survey.text(test)
        if test.endswith(".rs") and not is_test(test):
            text = text.partition("#[cfg(test)]")[2]
        statements = parse(test, text)
        own = {name for each in statements if _FUNCTION.match(each.text) for name in names_of(each)}
        wanted = {name: checks for name, checks in changed.items() if name not in own}
        wanted |= {alias: wanted[name] for name, alias in _ALIAS.findall(text) if name in wanted}
        yield from ((test, name) for name in _givers(statements, wanted, posixpath.basename(test)))


def _with_users(old: _Definitions, edited: list[tuple[str, str]]) -> dict[str, bool]:
    """The names of those, and of the file's definitions that use one. Each with whether it was a check."""
    found = {name for _, name in edited}
    words = {key: {token for each in old[key] for token in each.tokens} for key in old}
    while users := {name for owner, name in old if name not in found and not words[owner, name].isdisjoint(found)}:
        found |= users
    checks = {name for (_, name), statements in old.items() if any(_is_a_check(name, each) for each in statements)}
    return {name: name in checks for name in sorted(found)}


def _definitions(statements: list[Statement], owner: str = "") -> _Definitions:
    found: _Definitions = defaultdict(list)
    for each in statements:
        if (holder := _HOLDER.match(each.text)) or each.head[0] in ("if", "try", "else", "except"):
            for key, inner in _definitions(each.inner, (holder[1] or "") if holder else owner).items():
                found[key] += inner
            continue
        member = _MEMBER.match(each.text)
        for name in filter(str.isidentifier, names_of(each) or ([member[1] or member[2]] if member else [])):
            found[owner, name].append(each)
    return dict(found)


def _code(name: str, statements: list[Statement]) -> list[object]:
    """The other names that an import takes do not concern this one."""

    def origin(each: Statement) -> object:
        renamed = (
            [pair for pair in pairwise(each.tokens) if pair[1] == "as"] if ("as", name) in pairwise(each.tokens) else []
        )
        return each.text.partition(" import")[0] if each.head[0] == "from" else each.tokens[-1], renamed

    return [origin(each) if _IMPORT.match(each.text) else each.tokens for each in statements]


def _is_a_check(name: str, definition: Statement) -> bool:
    """A bare call of it demands something. A method that can fail is usually a test's step, so its name decides."""
    lines = list(_all(definition.inner))
    is_method = definition.text.startswith("func (") or (definition.indent and "static" not in definition.head)
    if is_method or any(each.head[0] in ("return", "yield") and len(each.head) > 1 for each in lines):
        return bool(_CHECKING.match(name))
    return bool(_CHECKING.match(name)) or any(ASSERTION.match(each.text) or _FAILS.match(each.text) for each in lines)


def _givers(statements: list[Statement], changed: dict[str, bool], titles: str) -> Iterator[str]:
    """`titles` are those of the file, the class and the test. One that has the function's name is about it."""
    for each in statements:
        if changed.keys().isdisjoint(each.tokens):
            continue
        if TEST.match(each.text):
            yield from _givers(each.inner, changed, f"{titles} {each.text}")
            continue
        for name, arguments in _verdicts(each, changed):
            is_computed = re.search(r"[^\W\d]", _LITERAL.sub("", arguments))
            if name in changed and is_computed and _plain(name) not in _plain(titles):
                yield name
        yield from _givers(each.inner, changed, titles)


def _verdicts(statement: Statement, changed: dict[str, bool]) -> Iterator[tuple[str, str]]:
    """The outermost call that decides whether a statement fails, with its arguments."""
    tokens = statement.head if statement.head[0] == "if" else statement.tokens
    line = " ".join('""' if token[0] in '"`' else token for token in tokens)
    if (bare := _BARE.match(_flat(line))) and changed.get(bare[1]):
        yield bare[1], bare[2]
    is_a_statement = tokens[0] == "assert" and tokens[1:2] not in ((".",), ("!",)) and not _ASSERTS.match(line)
    head = None
    if is_a_statement or (tokens[0] == "if" and any(_FAILS.match(each.text) for each in statement.inner)):
        condition = line.partition(" ")[2]
    elif head := _ASSERTS.match(line := _IS_TRUE.sub("", line)):
        condition = line[head.end() : -2]
    else:
        return
    condition = _flat(condition)
    if both := _ON_BOTH_SIDES.match(condition):
        yield both[1], both[2] + both[3]
    elif (call := _AS_A_CONDITION.match(condition)) and ("," in call[2] or _EQUALITY.fullmatch(call[1])):
        is_compared = condition[call.end() :].startswith(" ,") and head and re.search("(?i)eq", head[0])
        yield from [] if is_compared else [(call[1], call[2])]


def _flat(line: str) -> str:
    """Only the outermost brackets stay, with their own commas."""
    kept, depth = [], 0
    for token in line.split(" "):
        depth -= token in (")", "]", "}")
        is_inner = (depth > 1 and token == ",") or (depth > 0 and token in ("(", ")"))
        kept += [] if is_inner else [token]
        depth += token in ("(", "[", "{")
    return " ".join(kept)


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()


def _all(statements: Collection[Statement]) -> Iterator[Statement]:
    for each in statements:
        yield each
        yield from _all(each.inner)
