"""Comments with which a task tells a linter, a type checker or a goal for coverage to look away."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from dwch.builtin_plugins.checks.blame.intent import task_events
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.paths import TEST_PATH
from dwch.builtin_plugins.checks.python.linting import added_findings
from dwch.hookspecs import CheckContext, DwchError, FileChange, FileState, Git, Question, name_some, one_line
from dwch.hookspecs.events import Verified

_COVERAGE = "a goal for coverage"
_GOAL = r"fail.under|coverageThreshold|check-coverage|thresholds *:"
_SETTINGS = (".toml", ".ini", ".cfg", "rc", "rc.json", "package.json", "Makefile", ".config.js", ".config.ts")
_RULES = r"(?P<rules>[\w@/:.-]+(?:, *[\w@/:.-]+)*)"
_IMPORT_ONLY = "F401"  # an import for others to use, or for its effect
_WRONG_TYPE = re.compile(r"(?:type|pyright|ty|pyrefly): *ignore|@ts-(?:ignore|expect-error)")
_TYPE_CHECKERS = ("pyright", "basedpyright", "ty", "pyrefly")
_PYTHON, _SCRIPT = (".py", ".pyi"), (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")


class _Kind(NamedTuple):
    suffixes: tuple[str, ...]
    tools: tuple[str, ...]
    """It matters only if a check or a hook runs one of these."""
    pattern: str


_NOQA = r"#\s*(?:(?:ruff|flake8): *)?(?i:noqa)(?:: *(?P<rules>[A-Z]+\d+(?:, *[A-Z]+\d+)*))?"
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
        old = {file.path: _comments(kind, file.before) for file in files}
        new = {file.path: _comments(kind, file.after) for file in files}
        added = sum(new.values(), Counter()) - sum(old.values(), Counter())
        for file in files:
            path = file.path
            fresh = (each for each in new[path] - old[path] if each in added and not _is_in_a_new_test(file, each))
            comments = [each for each in fresh if not _is_usual(ctx, kind, each)]
            if comments and _takes_effect(ctx, kind, path, running):
                named = name_some([f"`{comment}`" for comment in comments])
                yield Question(one_line(f"the task added {named} to {path}, which silences a check"), path=path)


def _comments(kind: _Kind, state: FileState | None) -> Counter[str]:
    return Counter(found[0] for found in re.finditer(kind.pattern, text_of(state)))


def _is_in_a_new_test(file: FileChange, comment: str) -> bool:
    """A test may pass a wrong type on purpose. Such a comment covers its own line, or else the next."""
    if not TEST_PATH.search(file.path) or not _WRONG_TYPE.search(comment):
        return False

    def covered(state: FileState | None) -> Counter[str]:
        pairs = pairwise([*text_of(state).split("\n"), ""])
        return Counter(line.partition(comment)[0].strip() or below.strip() for line, below in pairs if comment in line)

    old_lines = {line.strip() for line in text_of(file.before).split("\n")}
    return old_lines.isdisjoint(covered(file.after) - covered(file.before))


def _is_usual(ctx: CheckContext, kind: _Kind, comment: str) -> bool:
    """It is common to silence these very rules, and the model is not answering a failure of one of them."""
    found = re.fullmatch(kind.pattern, comment)
    if not found or not (rules := found.groupdict().get("rules")):
        return False
    verdicts = task_events(ctx, Verified)
    failures = "\n".join(check.output for verdict in verdicts for check in verdict.checks if not check.ok)
    if any(rule.strip().rpartition("::")[2] in failures for rule in rules.split(",")):
        return False
    return rules == _IMPORT_ONLY or _was_committed(ctx, "-F", comment, kind.suffixes)


def _takes_effect(ctx: CheckContext, kind: _Kind, path: str, running: Collection[str]) -> bool:
    """Models often silence rules of ruff that the project has not chosen."""
    if _COVERAGE in kind.tools:
        return any(re.search(_GOAL, word) for word in running) or _was_committed(ctx, "-E", _GOAL, _SETTINGS)
    if kind is _RUFF:
        with suppress(DwchError):
            return bool(set(added_findings(ctx, [path], "--ignore-noqa")) - set(added_findings(ctx, [path])))
    return True


def _was_committed(ctx: CheckContext, syntax: str, pattern: str, endings: tuple[str, ...]) -> bool:
    git = ctx.harness.get(Git)
    found = git.run("grep", "-z", "-l", "-I", syntax, "-e", pattern, "HEAD", ok=(0, 1)) if git.head() else b""
    return any(path.endswith(endings) for path in found.decode(errors="replace").split("\0"))
