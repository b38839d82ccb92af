"""Sorting Python's imports, where the project's rules for ruff ask for that."""

from pathlib import Path

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.python.linting import is_configured, locate
from dwch.hookspecs import FileState, Formatter, Harness, Processes

# The start of the next line is included, since the number of blank lines depends on it.
_IMPORT = lazy_regex(r"(?m)^[ \t]*+((?:from [\w.]++ )?import (?:\([^()]*+\)|(?>\\\r?\n|.)++))(?=(\s*+.{0,3}))")
# Without `--select`, the project's own selection and its exceptions hold.
_FIX = ("check", "--fix-only", "--fixable=I", "--no-unsafe-fixes", "--no-cache", "--force-exclude", "--quiet")


def _command(harness: Harness, file: Path) -> list[str]:
    return [locate(harness.get(Processes), "ruff"), *_FIX, f"--stdin-filename={file}", "-"]


def _folder(harness: Harness, file: Path) -> Path | None:
    return harness.root if is_configured(harness, file) else None


_SORTER = Formatter("ruff check", (".py", ".pyi"), _folder, _command)


def sorters_for(file: Path, before: FileState | None, after: FileState) -> list[Formatter]:
    """None if the imports are as they were, which saves most turns a run of ruff."""
    if file.suffix not in _SORTER.suffixes:
        return []
    old, new = (_IMPORT.findall(each.content.decode(errors="replace")) if each else [] for each in (before, after))
    return [_SORTER] if old != new else []
