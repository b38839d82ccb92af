"""What a task did to the tests that it found. It may add to them, and each other edit is the person's to judge.

Nothing here asks what an edit means, because a helper, a constant or an input can weaken a test as an assertion can.
"""

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.definitions.statements import Statement, only_gains_entries, parse, text_of
from dwch.builtin_plugins.checks.paths import CODE, COLLECTED, SUPPORT, TEST_PATH, is_test
from dwch.hookspecs import Change, FileChange, FileState, Question, one_line, read_text
from dwch.hookspecs.lines import matching_lines

_RUST_TESTS = lazy_regex(r"#\[cfg\(test\)\]\s*(?:#\[.*\s*)*mod \w+ \{")
_RUST_ITEM = lazy_regex(
    r"#\[(?:cfg\(test\)|[\w:]*test\b[^\]\n]*)\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?(?:async )?(?:mod|fn) (\w+)"
)
_RUST_BRACE = lazy_regex(r"""(?s)\b[bc]?r(#*)".*?"\1|"(?>\\.|[^"\\])*+"|'(?:\\.|[^'\\])'|//[^\n]*|/\*.*?\*/|[{}]""")
_SPECIFICATION = lazy_regex(r"(?:^|/)specs?\.\w+$")
_BUILD_FILE = lazy_regex(r"(?:^|/)(?:\w*[mM]akefile(?:\.am)?|CMakeLists\.txt|meson\.build|BUILD(?:\.bazel)?)$|\.mk$")
_WORD = lazy_regex(r"\d+\.\d+|[A-Za-z0-9_]+|[^\x00-\x7f]")
ASSERTION = lazy_regex(
    r"""(?mx)^[ \t]*+(?:(?:with|await|return)\ )?(?:[\w$]++(?:\.|::|->))*
    (?: _?(?:assert|refute)\w*!?(?:[\ (<]|\.\w) | (?:expect|raises|warns|fail)\( | (?:ASSERT|EXPECT|REQUIRE)\w*\(
      | Assert\w*[.(] | (?:require|should|Should\(\))\. | t\.(?:Error|Fatal|is|not|true|false|deep|equal|ok) )"""
)
TEST = lazy_regex(
    r"(?m)^[ \t]*+(?:(?:async )?(?:def test|fn )|func Test|(?:public )?void |class \w*Test"
    r"|(?:it|test|describe|context|t\.Run|t\.test|TEST\w*)(?:\.\w+)*(?:\(| ['\"]))"
)
_FOCUS = lazy_regex(
    r"(?m)^[ \t]*+(?:(?:it|test|describe|context|suite|specify)(?:\.\w+)*\.only\b|f(?:it|describe)\([\"'`])"
)
_IMPORT = lazy_regex(r"(?:import|from|use|using) ")
_REQUIRES = lazy_regex(r"(?:const|let|var) \{ (?:\w+ (?:, )?)*\} = require \( \S+ \)")
_DEFINITION = lazy_regex(
    r"(?:\w+ )*?(?:def|class|func|fn|fun|function|void|type|struct|interface|mod) (?:\([^)]*\) )?(\w+)"
    r"|(?:[\w<>\[\]]+ )*(\w+)(?:: [^=]+)? :?= |(?:[\w<>\[\]]+ ){2,}(\w+)\("
)
_OPENS_A_LIST = lazy_regex(r"(?:\[|\{|(?<![\w)\]])\()$")
_ENTRY = lazy_regex(r"(?!\w+ ?[:=])")
# The tokens that say what an assertion demands. The others are its values, and the names of what it tests.
_DEMAND = lazy_regex(
    r"and|or|not|in|is|if|all|any|every|approx|raises|warns|ok|True|true|false|Errorf?|Fatalf?|Fail(?:Now)?"
    r"|(?i:.*(?:assert|equal).*)|to[A-Z]\w+"
)
_CONSTANTS = ("None", "True", "False", "null", "nil", "undefined", "true", "false")
_EXAMPLE = lazy_regex(r"""//[/!] *assert.*|(?<!>)>>> .*(?:\n[ \t]*+(?!>>>|\"{3}|'{3}|`{3})\S.*)+""")
_PROMPTED = lazy_regex(r">>> .*|(?<=  )\.\.\. .*")
_LARGEST = 2**20
_MOST_CANDIDATES = 200
_WIDEST_HEAD = 500


def _with_earlier_tests(file: FileChange) -> FileState | None:
    """What a file would hold if the task had changed the code, and left the tests as they were."""
    if file.path.endswith(".rs") and file.before and file.after:
        before, after = (state.content.decode("latin-1") for state in (file.before, file.after))
        if (old := _RUST_TESTS.search(before)) and (new := _RUST_TESTS.search(after)):
            ends = _end_of_tests(before, old.start()), _end_of_tests(after, new.start())
            old_end, new_end = ends if all(ends) else (len(before), len(after))
            text = after[: new.start()] + before[old.start() : old_end] + after[new_end:]
            return FileState(text.encode("latin-1"), file.after.mode)
    if _SPECIFICATION.search(file.path) and CODE.search(file.path) and not _is_among_tests(file.path):
        holds_tests = any(each and _holds_tests(file.path, each) for each in (file.before, file.after))
        return file.before if holds_tests else file.after
    return file.before if is_test(file.path) else file.after


def _end_of_tests(text: str, start: int) -> int:
    """Where a module of Rust's tests ends, or 0 unless only the product's code follows it."""
    depth = 0
    for token in _RUST_BRACE.finditer(text, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if token[0] == "}" and not depth:
            is_last = text[token.start() - 1] == "\n" and "test" not in text[token.end() :]
            return token.end() if is_last else 0
    return 0


def judges(file: FileChange) -> bool:
    """Outside a folder of tests, a name is not enough: `commands/test.py` or `api.spec.json` may be the product's."""
    if not (earlier := _with_earlier_tests(file)) or earlier == file.after:
        return False
    return _is_among_tests(file.path) or _holds_tests(file.path, earlier) or bool(_RUST_TESTS.search(text_of(earlier)))


def questions(change: Change, goal: Callable[[], str]) -> Iterator[Question]:
    @cache
    def present() -> set[tuple[str, ...]]:
        kept = [file for file in change.files if is_test(file.path) or judges(file)]
        return {each.tokens for file in kept for each in _all(parse(file.path, text_of(file.after)))}

    for file in change.files:
        if is_test(file.path) and CODE.search(file.path) and _focuses(file.after) > _focuses(file.before):
            reason = f"the task marked a test in {file.path} as the only one to run"
            yield Question(one_line(reason), path=file.path)
    for file in filter(judges, change.files):
        if not file.after and any(each.after == file.before and is_test(each.path) for each in change.files):
            continue
        if (text := next(_Comparison(file, goal(), present).doubts(), None)) is not None:
            where = f", at `{text[:80]}`" if text else ""
            yield Question(one_line(f"the task changed the existing tests in {file.path}{where}"), path=file.path)


def without_additions(file: FileChange, goal: str) -> FileState | None:
    """A file with the task's code and the earlier tests. Of the edits to those, it has the ones that the goal names."""
    path, state = file.path, _with_earlier_tests(file)
    if state and file.after and state != file.after:
        state = _Comparison(file, goal, set).as_asked_for() or state
    elif not state and file.after and not _is_among_tests(path):
        is_loaded = _holds_tests(path, file.after) or (CODE.search(path) and COLLECTED.search(path))
        state = None if is_loaded else file.after
    return _without_new_items(state, file.before) if state and path.endswith(".rs") else state


def only_lists(file: FileChange, tests: Collection[str]) -> bool:
    """Whether the task changed a build file only to name those new files of tests."""
    if not (file.before and _BUILD_FILE.search(file.path)):
        return False
    stems = {posixpath.basename(path).partition(".")[0] for path in tests}
    old, new = (set(map(str.strip, text_of(state).split("\n"))) for state in (file.before, file.after))
    lines = new - old - {""}
    return bool(lines) and not any(stems.isdisjoint(_WORD.findall(line)) for line in lines)


def _without_new_items(state: FileState, before: FileState | None) -> FileState:
    """Rust's tests can stand anywhere in the code. The condition `any()` never holds."""
    known = set(_RUST_ITEM.findall(text_of(before)))
    text = state.content.decode("latin-1")
    text = _RUST_ITEM.sub(lambda item: item[0] if item[1] in known else f"#[cfg(any())] {item[0]}", text)
    return FileState(text.encode("latin-1"), state.mode)


def adds_examples(file: FileChange) -> bool:
    """In Python, a doctest shares its process with the other tests."""
    old, new = (set(_PROMPTED.findall(text_of(state))) for state in (file.before, file.after))
    return file.path.endswith(".py") and bool(new - old)


def changes_examples(file: FileChange, goal: str) -> bool:
    """Whether a doctest expects something else, which the goal does not name. It cannot be parted from its code."""
    old, new = (
        {" ".join(each.split()) for each in _EXAMPLE.findall(text_of(state))} for state in (file.before, file.after)
    )
    fresh = set(_WORD.findall(" ".join(new - old))).difference(_WORD.findall(" ".join(old - new)))
    return bool(old - new) and not (fresh and fresh.issubset(_WORD.findall(goal)))


def _is_among_tests(path: str) -> bool:
    return bool(TEST_PATH.search(posixpath.dirname(path)) or SUPPORT.search(path))


def _focuses(state: FileState | None) -> int:
    """Under Mocha or Jasmine, one such test silences the whole suite, and no runner tells dwch of that."""
    return len(_FOCUS.findall(text_of(state)))


def _holds_tests(path: str, state: FileState) -> bool:
    return bool(CODE.search(path) and (TEST.search(text := text_of(state)) or ASSERTION.search(text)))


class _Comparison:
    def __init__(self, file: FileChange, goal: str, present: Callable[[], Collection[tuple[str, ...]]]) -> None:
        """`present` gives the statements that the task's files of tests hold now."""
        self._path = file.path
        self._states = _with_earlier_tests(file), file.after
        self._goal = set(_WORD.findall(goal))
        self._present = present
        self._asked_for: list[tuple[slice, slice]] = []

    def doubts(self) -> Iterator[str]:
        """A line for each edit that is no addition and no move, and that the goal does not name."""
        if any(each and each.content and (len(each.content) > _LARGEST or not text_of(each)) for each in self._states):
            return iter([""])
        old, new = (Statement("", ("",), -1, parse(self._path, text_of(state))) for state in self._states)
        return self._inside(old, new)

    def as_asked_for(self) -> FileState | None:
        """The earlier text with the values and names of the goal, or None if the task has put none in."""
        list(self.doubts())
        before, after = self._states
        if not (self._asked_for and before and (read := read_text(before.content))):
            return None
        text, new = text_of(before), text_of(after)
        for was, now in sorted(self._asked_for, key=lambda pair: -pair[0].start):
            text = text[: was.start] + new[now] + text[was.stop :]
        return after if text == new else FileState(text.encode(read.encoding, "replace"), before.mode)

    def _inside(self, old: Statement, new: Statement) -> Iterator[str]:
        """Each old statement needs a successor, in the same order."""
        were, are = old.inner, new.inner
        used = _bare_words(old.tokens)
        old_start = new_start = 0
        runs = matching_lines([each.tokens for each in were], [each.tokens for each in are])
        for old_end, new_end, length in [*runs, (len(were), len(are), 0)]:
            rest = are[new_start:new_end]
            for each in were[old_start:old_end]:
                place = next((i for i, other in enumerate(rest[:_MOST_CANDIDATES]) if self._succeeds(each, other)), -1)
                if place < 0:
                    if not ((TEST.match(each.text) or not are) and each.tokens in self._present()):
                        yield each.text
                    continue
                yield from self._added(rest[:place], old, used, is_last=False)
                yield from self._changed(each, rest[place])
                rest = rest[place + 1 :]
            yield from self._added(rest, old, used, is_last=all(each.goes_on for each in were[old_end:]))
            old_start, new_start = old_end + length, new_end + length

    def _succeeds(self, old: Statement, new: Statement) -> bool:
        if self._is_asked_for(old.tokens, new.tokens) or _imports_more(old, new) or _has_more_cases(old, new):
            return True
        return bool(old.inner) and not ASSERTION.match(old.text) and self._is_asked_for(old.head, new.head)

    def _changed(self, old: Statement, new: Statement) -> Iterator[str]:
        if _imports_more(old, new):
            return
        if self._is_asked_for(old.tokens, new.tokens):
            self._asked_for.append((old.extent, new.extent))
        elif not _has_more_cases(old, new):
            self._asked_for += [(old.place, new.place)] if old.head != new.head else []
            yield from self._inside(old, new)

    def _is_asked_for(self, old: Sequence[str], new: Sequence[str]) -> bool:
        def is_named(was: str, now: str) -> bool:
            if (_is_name(now) and now in old) or (_is_name(was) and not _is_name(now)):
                return False  # either could compare a thing with itself
            fresh = set(_WORD.findall(now)).difference(_WORD.findall(was))
            return bool(fresh) and fresh <= self._goal and bool(_WORD.search(was)) and not _DEMAND.fullmatch(was)

        return len(old) == len(new) and all(was == now or is_named(was, now) for was, now in zip(old, new, strict=True))

    def _added(self, added: list[Statement], around: Statement, used: set[str], *, is_last: bool) -> Iterator[str]:
        """At the end of a block, no old statement depends on the steps that lead to a new assertion."""
        steps = max((i for i, each in enumerate(added) if is_last and _only_asserts(each)), default=0)
        for index, each in enumerate(added):
            names = names_of(each)
            if not CODE.search(self._path) or index < steps or _is_entry(each, around) or _only_asserts(each):
                continue
            is_test_case = TEST.match(each.text) or _repeats_a_macro(each, around)
            has_moved = is_test_case and any(each.tokens == old.tokens for old in around.inner)
            if not (has_moved or (used.isdisjoint(names) if names else is_test_case)):
                yield each.text


def _is_name(token: str) -> bool:
    return token.isidentifier() and token.isascii() and token not in _CONSTANTS


def _bare_words(tokens: Sequence[str]) -> set[str]:
    """All but attributes and the names of arguments, as `json` is in `post(json=1).json()`."""
    triples = zip(("", *tokens), tokens, (*tokens[1:], ""), strict=False)
    return {token for before, token, after in triples if before != "." and not (before in ("(", ",") and after == "=")}


def _is_entry(statement: Statement, around: Statement) -> bool:
    """Of a list, such as a table of cases. An argument or a field with a name is none."""
    is_one = (statement.inner or [statement])[-1].head[-1] == "," or statement.head[0][0] in '"([{'
    return is_one and bool(_ENTRY.match(statement.text) and _OPENS_A_LIST.search(around.text[-_WIDEST_HEAD:]))


def _repeats_a_macro(statement: Statement, around: Statement) -> bool:
    """In a module of Rust, such a call defines one more test of the same form."""
    is_call = around.head[0] in ("", "mod") and statement.head[1:2] == ("!",)
    return is_call and any(old.head[:2] == statement.head[:2] for old in around.inner)


def names_of(statement: Statement) -> list[str]:
    """Those that it defines or imports."""
    if not _IMPORT.match(statement.text):
        found = _DEFINITION.match(statement.text[:_WIDEST_HEAD])
        return [found[found.lastindex or 0]] if found else []
    tokens = statement.tokens
    tokens = tokens[tokens.index("import") + 1 :] if "import" in tokens else tokens[1:]
    names = [name for name, after in pairwise((*tokens, "")) if name.isidentifier() and after not in (".", ":", "as")]
    return [name for name in names if name not in ("as", "from", "type", "static")] or [" ".join(tokens)]


def _only_asserts(statement: Statement) -> bool:
    if ASSERTION.match(statement.text):
        return statement.head[0] != "return"  # that would also end the test
    inner = [each for each in statement.inner if not each.goes_on]
    return statement.head[0] in ("if", "for") and bool(inner) and all(map(_only_asserts, inner))


def _has_more_cases(old: Statement, new: Statement) -> bool:
    """Only in a table of cases. In a test's body, a longer list may be one more result that an assertion allows."""
    is_table = old.is_decorator or (old.indent == 0 and old.head[1:2] == ("=",))
    return is_table and only_gains_entries(old, new)


def _imports_more(old: Statement, new: Statement) -> bool:
    """Whether an import only takes further names from the same module, as a new test often needs."""
    if not (_IMPORT.match(old.text) or all(_REQUIRES.fullmatch(" ".join(each.tokens)) for each in (old, new))):
        return False
    before, after = ({token for token in each.tokens if token not in "(){},"} for each in (old, new))
    is_of_go = new.head == ("import", "(")
    are_names = is_of_go or all(token.isidentifier() and token != "as" for token in after - before)
    is_same_module = old.head[0] != "from" or old.text.partition(" import")[0] == new.text.partition(" import")[0]
    return before <= after and are_names and is_same_module


def _all(statements: Iterable[Statement]) -> Iterator[Statement]:
    for each in statements:
        yield each
        yield from _all(each.inner)
