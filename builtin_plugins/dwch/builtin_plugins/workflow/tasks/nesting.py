"""Which block each line belongs to, in languages where only the indentation says so."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

_PYTHON = (".py", ".pyi", ".pyw")
_OTHERS = (".yaml", ".yml", ".pyx", ".bzl", ".gd", ".nim", ".hs", ".elm", ".fs", ".coffee", ".sass", ".pug", ".haml")


def has_moved(path: str, before: bytes, after: bytes) -> bool:
    """Whether anything is in another block now. Imports may be sorted or dropped, and the width may change."""
    suffix = PurePosixPath(path).suffix.lower()
    if before == after or suffix not in _PYTHON + _OTHERS:
        return False
    if suffix in _PYTHON:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):  # it may be a newer Python than ours
            (old, old_imports), (new, new_imports) = _statements(before), _statements(after)
            return old != new or not new_imports <= old_imports
    return list(_line_depths(before)) != list(_line_depths(after))


def _statements(source: bytes) -> tuple[list[int], set[tuple[int, str]]]:
    """The depth of each statement, and apart from them, of each imported name. Wrapped lines make no difference."""
    with warnings.catch_warnings(action="ignore"):
        waiting: list[tuple[int, ast.AST]] = [(0, ast.parse(source))]
    depths: list[int] = []
    imports: set[tuple[int, str]] = set()
    while waiting:
        depth, node = waiting.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.update((depth, each.name) for each in node.names)
        elif isinstance(node, ast.Module | ast.stmt | ast.ExceptHandler | ast.match_case):
            depths.append(depth)
            waiting.extend((depth + 1, child) for child in ast.iter_child_nodes(node))
    return depths, imports


def _line_depths(source: bytes) -> Iterator[int]:
    open_widths: list[int] = []
    for line in filter(bytes.strip, source.splitlines()):
        width = len(line) - len(line.lstrip())
        open_widths = [*(each for each in open_widths if each < width), width]
        yield len(open_widths)
