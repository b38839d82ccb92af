"""The tests that a task has written: their names in a runner's report, and those that no runner can find."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.paths import is_test
from dwch.hookspecs import CheckContext, CheckResult, FileChange

# A title with an escape or a variable is spelt otherwise in a report.
_TESTS = {
    r"\.[cm]?[jt]sx?$": lazy_regex(r"""(?m)^[ \t]*+(?:it|test)\(\s*+(["'`])(?P<name>[^"'`\\$#\n]++)\1,"""),
    r"_test\.go$": lazy_regex(r"(?m)^func (?P<name>Test\w*)\(\w+ \*testing\.T\)"),
    r"\.rs$": lazy_regex(r"(?m)^[ \t]*+#\[test\]\s++fn (?P<name>\w+)"),
}
_KEEPS_A_TEST = lazy_regex(r"mark\.|patch|skip|parametri")  # other decorators make a fixture, a route or the like
_BARE_METHOD = lazy_regex(r"(?:[{};]|\*/)\s++(?:public )?void (test\w+)\(\)")
_MARKS_ALL_METHODS = lazy_regex(r"\bextends\b|(?m:^@Test\b)")  # as JUnit 3 and TestNG can


def added_tests(file: FileChange) -> list[str]:
    text, names = _text_of_tests(file), list[str]()
    if file.path.endswith(".py"):
        names += (name for name, _ in _in_python(text))
    for ending, pattern in _TESTS.items():
        if re.search(ending, file.path):
            names += (match["name"].strip() for match in pattern.finditer(text))
    earlier = text_of(file.before) if names else ""
    return [name for name in dict.fromkeys(names) if name not in earlier]


def check_places(ctx: CheckContext) -> CheckResult:
    faults = []
    for file in (file for file in ctx.change.files if ctx.task and file.path.endswith((".py", ".java"))):
        text, earlier = _text_of_tests(file), text_of(file.before)
        for name, fault in _in_python(text) if file.path.endswith(".py") else _in_java(text):
            faults += [f"{file.path}: {name} will never run, because {fault}"] if fault and name not in earlier else []
    return CheckResult(not faults, "\n".join(faults))


def _text_of_tests(file: FileChange) -> str:
    return text_of(file.after) if is_test(file.path) or file.path.endswith(".rs") else ""


def _in_python(text: str) -> Iterator[tuple[str, str]]:
    """Each with the reason why no runner finds it, if there is one. A function that the file uses is a helper."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(text)))
        used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        for outer, node in ((each, child) for each in nodes for child in ast.iter_child_nodes(each)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and re.match("test[_A-Z]", node.name):
                is_plain = all(_KEEPS_A_TEST.search(ast.unparse(each)) for each in node.decorator_list)
                yield from [(node.name, _fault_of_place(outer))] if is_plain and node.name not in used else []


def _fault_of_place(outer: ast.AST) -> str:
    if isinstance(outer, ast.FunctionDef | ast.AsyncFunctionDef):
        return f"it is indented into the function {outer.name}"
    is_main = isinstance(outer, ast.If) and "__main__" in ast.unparse(outer.test)
    return 'it is indented under `if __name__ == "__main__"`' if is_main else ""


def _in_java(text: str) -> Iterator[tuple[str, str]]:
    if "@Test" in text and not _MARKS_ALL_METHODS.search(text):
        yield from ((name, "it lacks @Test") for name in _BARE_METHOD.findall(text) if text.count(f"{name}(") == 1)
