"""Comments with which a task tells a linter, a type checker or a goal for coverage to look away."""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.paths import TEST_PATH
from dwch.builtin_plugins.checks.python.linting import added_findings
from dwch.hookspecs import CheckContext, DwchError, FileChange, FileState, Git, Question, name_some, one_line

_COVERAGE = "a goal for coverage"
_GOAL = r"fail.under|coverageThreshold|check-coverage|thresholds *:"
_SETTINGS = (".toml", ".ini", ".cfg", "rc", "rc.json", "package.json", "Makefile", ".config.js", ".config.ts")
_RULES = r"(?:[\w@/:.-]+(?:, *[\w@/:.-]+)*)"
_IMPORT_ONLY = re.compile(r"#\s*noqa: *F401")
_LONGEST_LINES = 2000
_SAME_LINE = 60  # per cent of its text
_WRONG_TYPE = re.compile(r"(?:type|pyright|ty|pyrefly): *ignore|@ts-(?:ignore|expect-error)")
_TYPE_CHECKERS = ("pyright", "basedpyright", "ty", "pyrefly")
_PYTHON, _SCRIPT = (".py", ".pyi"), (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")


class _Comment(NamedTuple):
    text: str
    line: str


class _Kind(NamedTuple):
    suffixes: tuple[str, ...]
    tools: tuple[str, ...]
    """It matters only if a check or a hook runs one of these."""
    pattern: str


_NOQA = r"#\s*(?:(?:ruff|flake8): *)?(?i:noqa)(?:: *(?:[A-Z]+\d+(?:, *[A-Z]+\d+)*))?"
_RUFF = _Kind(_PYTHON, ("ruff",), _NOQA)
_KINDS = (
    _RUFF,
    _Kind(_PYTHON, ("flake8",), _NOQA),
    _Kind(_PYTHON, ("mypy", "dmypy", *_TYPE_CHECKERS), rf"#\s*type: *ignore(?:\[{_RULES}\])?"),
    _Kind(_PYTHON, ("mypy", "dmypy"), r"#\s*mypy: *(?:ignore-errors|disable-error-code)"),
    _Kind(_PYTHON, _TYPE_CHECKERS, rf"#\s*(?:pyright|ty|pyrefly): *ignore(?:\[{_RULES}\])?"),
    _Kind(_PYTHON, ("pylint",), rf"#\s*pylint: *(?:disable(?:-next)? *= *{_RULES}|skip-file)"),
    _Kind(_PYTHON, (_COVERAGE,), r"#\s*pragma:? *no (?:cover|branch)"),
    _Kind(_SCRIPT, ("tsc", "tsgo", "vue-tsc", "svelte-check"), r"/[/*]\s*@ts-(?:ignore|nocheck|expect-error)"),
    _Kind(
        _SCRIPT,
        ("eslint", "oxlint", "xo", "biome"),
        rf"/[/*]\s*(?:(?:es|ox)lint-disable[\w-]*|biome-ignore[\w-]*)(?: (?!--){_RULES})?",
    ),
    _Kind(_SCRIPT, (_COVERAGE,), r"/[/*]\s*(?:istanbul|c8|v8) ignore"),
    _Kind((".rs",), ("clippy",), rf"#!?\[(?:allow|expect)\({_RULES}"),
    _Kind((".go",), ("golangci-lint",), rf"//\s*nolint(?::{_RULES})?"),
)


def questions(ctx: CheckContext, running: Collection[str]) -> Iterator[Question]:
    """`running` holds the words of the commands that a check or a hook runs. A comment may move to another file."""
    for kind in _KINDS:
        if kind is not _RUFF and _COVERAGE not in kind.tools and not any(tool in running for tool in kind.tools):
            continue
        files = [file for file in ctx.change.files if file.path.endswith(kind.suffixes)]
        old = [each for file in files for each in _comments(kind, file.before)]
        new = {file.path: _comments(kind, file.after) for file in files}
        for is_same in (operator.eq, _is_edited):  # the unchanged lines take their comments first
            new = {path: [each for each in found if not _take(old, each, is_same)] for path, found in new.items()}
        for file in files:
            path = file.path
            comments = dict.fromkeys(each.text for each in new[path] if not _is_harmless(file, each))
            if comments and _takes_effect(ctx, kind, path, running):
                named = name_some([f"`{comment}`" for comment in comments])
                yield Question(one_line(f"the task added {named} to {path}, which silences a check"), path=path)


def _comments(kind: _Kind, state: FileState | None) -> list[_Comment]:
    """A comment covers its own line, or else the next."""
    text, found = text_of(state), []
    for match in re.finditer(kind.pattern, text):
        own = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        below = text[match.end() : match.end() + _LONGEST_LINES].partition("\n")[2].partition("\n")[0]
        found.append(_Comment(match[0], own.strip() or below.strip()))
    return found


def _take(old: list[_Comment], new: _Comment, is_same: Callable[[_Comment, _Comment], bool]) -> bool:
    """Each old comment stands for one new one."""
    if found := next((each for each in old if is_same(each, new)), None):
        old.remove(found)
    return bool(found)


def _is_edited(old: _Comment, new: _Comment) -> bool:
    from rapidfuzz.fuzz import ratio

    return old.text == new.text and ratio(old.line, new.line) >= _SAME_LINE


def _is_harmless(file: FileChange, comment: _Comment) -> bool:
    """A package may import a name for others, and a new test may pass a wrong type on purpose."""
    if file.path.endswith("__init__.py") and _IMPORT_ONLY.fullmatch(comment.text):
        return True
    if not TEST_PATH.search(file.path) or not _WRONG_TYPE.search(comment.text):
        return False
    return all(line.strip() != comment.line for line in text_of(file.before).split("\n"))


def _takes_effect(ctx: CheckContext, kind: _Kind, path: str, running: Collection[str]) -> bool:
    """Models often silence rules of ruff that the project has not chosen."""
    if _COVERAGE in kind.tools:
        return any(re.search(_GOAL, word) for word in running) or _has_a_goal(ctx)
    if kind is _RUFF:
        with suppress(DwchError):
            return bool(set(added_findings(ctx, [path], "--ignore-noqa")) - set(added_findings(ctx, [path])))
    return True


def _has_a_goal(ctx: CheckContext) -> bool:
    git = ctx.harness.get(Git)
    found = git.run("grep", "-z", "-l", "-I", "-E", "-e", _GOAL, "HEAD", ok=(0, 1)) if git.head() else b""
    return any(path.endswith(_SETTINGS) for path in found.decode(errors="replace").split("\0"))
