"""The names of the tests that a task has written, as a runner would report them."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.paths import is_test
from dwch.hookspecs import FileChange

# A title with an escape or a variable is spelt otherwise in a report.
_TESTS = {
    r"\.[cm]?[jt]sx?$": lazy_regex(r"""(?m)^[ \t]*+(?:it|test)\(\s*+(["'`])(?P<name>[^"'`\\$#\n]++)\1,"""),
    r"_test\.go$": lazy_regex(r"(?m)^func (?P<name>Test\w*)\(\w+ \*testing\.T\)"),
    r"\.rs$": lazy_regex(r"(?m)^[ \t]*+#\[test\]\s++fn (?P<name>\w+)"),
}
_KEEPS_A_TEST = lazy_regex(r"mark\.|patch|skip|parametri")  # other decorators make a fixture, a route or the like


def added_tests(file: FileChange) -> list[str]:
    if not file.after or not (is_test(file.path) or file.path.endswith(".rs")):
        return []
    earlier = text_of(file.before)
    return [name for name in dict.fromkeys(_names(file.path, text_of(file.after))) if name not in earlier]


def _names(path: str, text: str) -> Iterator[str]:
    if path.endswith(".py"):
        yield from _in_python(text)
    for ending, pattern in _TESTS.items():
        if re.search(ending, path):
            yield from (match["name"].strip() for match in pattern.finditer(text))


def _in_python(text: str) -> Iterator[str]:
    """Those at any depth, as a test with the wrong indentation never runs. One that the file calls is a helper."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        nodes = list(ast.walk(ast.parse(text)))
        used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and re.match("test[_A-Z]", node.name):
                is_plain = all(_KEEPS_A_TEST.search(ast.unparse(each)) for each in node.decorator_list)
                yield from [node.name] if is_plain and node.name not in used else []
