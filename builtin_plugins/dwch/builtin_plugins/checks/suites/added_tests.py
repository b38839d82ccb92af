"""The tests that a task has written: their names in a runner's report, and those that no runner can find."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.packages.languages import language_of
from dwch.builtin_plugins.checks.paths import is_test
from dwch.hookspecs import Change, CheckContext, CheckResult

# A title with an escape or a variable is spelt otherwise in a report.
_TESTS = {
    r"\.[cm]?[jt]sx?$": lazy_regex(r"""(?m)^[ \t]*+(?:it|test)\(\s*+(["'`])(?P<name>[^"'`\\$#\n]++)\1,"""),
    r"_test\.go$": lazy_regex(r"(?m)^func (?P<name>Test\w*)\(\w+ \*testing\.T\)"),
    r"\.rs$": lazy_regex(r"(?m)^[ \t]*+#\[test\]\s++fn (?P<name>\w+)"),
}
# Other decorators make a fixture, a route or the like.
_KEEPS_A_TEST = lazy_regex(r"(?:\w+\.)*(?:mark\.|skip|parametri)|(?:unittest\.)?(?:mock\.)?patch\b")
_STAND_IN = lazy_regex(r"_|Fake|Mock|Stub|Dummy")
_BARE_METHOD = lazy_regex(r"[{};]\s*?(\n[ \t]*+)(?:public )?void (test\w+)\(\)")
_MARKS_ALL_METHODS = lazy_regex(r"\bextends\b|(?m:^@Test\b)")  # as JUnit 3 and TestNG can


def added_tests(change: Change) -> Iterator[tuple[str, str]]:
    """The file and the name of each. A file that has no more tests than before has only renamed some."""
    for path, text, earlier in _files_of_tests(change):
        if len(names := _names(path, text)) > len(_names(path, earlier)):
            yield from ((path, name) for name in dict.fromkeys(names) if name not in earlier)


def check_places(ctx: CheckContext) -> CheckResult:
    faults = []
    for path, text, earlier in _files_of_tests(ctx.change) if ctx.task else ():
        found = _in_python(text) if path.endswith(".py") else _in_java(text) if path.endswith(".java") else ()
        faults += [
            f"{path}: {name} will never run, because {why}" for name, why in found if why and name not in earlier
        ]
    return CheckResult(not faults, "\n".join(faults))


def _files_of_tests(change: Change) -> Iterator[tuple[str, str, str]]:
    """Each with its text, and its text before the task."""
    before = {file.path: file.before for file in change.files}
    for file in change.files:
        if file.after and language_of(file.path) and (is_test(file.path) or file.path.endswith(".rs")):
            yield file.path, text_of(file.after), text_of(before.get(file.moved_from or file.path))


def _names(path: str, text: str) -> list[str]:
    if path.endswith(".py"):
        return [name for name, _ in _in_python(text)]
    patterns = (pattern for ending, pattern in _TESTS.items() if re.search(ending, path))
    return [match["name"].strip() for pattern in patterns for match in pattern.finditer(text)]


@lru_cache(maxsize=8)  # both rules read each changed file
def _in_python(text: str) -> tuple[tuple[str, str], ...]:
    """Each with the reason why no runner finds it, if there is one. A function that the file uses is a helper."""
    found = []
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(text)))
        used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        for outer, node in ((each, child) for each in nodes for child in ast.iter_child_nodes(each)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and re.match("test[_A-Z]", node.name):
                is_plain = all(_KEEPS_A_TEST.match(ast.unparse(each)) for each in node.decorator_list)
                is_helper = node.name in used or (isinstance(outer, ast.ClassDef) and _STAND_IN.match(outer.name))
                if is_plain and not is_helper:
                    found.append((node.name, _fault_of_place(outer)))
    return tuple(found)


def _fault_of_place(outer: ast.AST) -> str:
    if isinstance(outer, ast.FunctionDef | ast.AsyncFunctionDef):
        return f"it is indented into the function {outer.name}"
    is_main = isinstance(outer, ast.If) and "__main__" in ast.unparse(outer.test)
    return 'it is indented under `if __name__ == "__main__"`' if is_main else ""


def _in_java(text: str) -> Iterator[tuple[str, str]]:
    """A method that is indented further than the tests belongs to another class."""
    for indent, name in () if _MARKS_ALL_METHODS.search(text) else _BARE_METHOD.findall(text):
        if f"{indent}@Test" in text and text.count(f"{name}(") == 1:
            yield name, "it lacks @Test"
