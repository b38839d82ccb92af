"""Judging Python syntax, when the project's Python may be newer than the one that runs dwch."""

from __future__ import annotations

import re
import sys
import warnings
from contextlib import suppress
from pathlib import Path

from dwch.builtin_plugins.checks.linting import findings
from dwch.hookspecs import CheckContext, CheckResult, DwchError, Processes

_ACCEPT_IF_NEWER = (
    "import sys; compile(sys.stdin.buffer.read(), 'source', 'exec'); "
    f"sys.exit(sys.version_info[:2] <= {sys.version_info[:2]})"
)
_DECLARATIONS = {
    ".python-version": rb"^3\.(\d+)",
    "pyproject.toml": rb"""^requires-python\s*=\s*["'][>~=]=\s*3\.(\d+)""",
}


def check_syntax(ctx: CheckContext) -> CheckResult:
    faults = []
    for path in (path for path in ctx.changed if path.endswith(".py")):
        source = (ctx.root / path).read_bytes()
        if (fault := _fault(path, source)) and not _newer_python_accepts(ctx, source):
            faults.append(fault)
    return CheckResult(not faults, "\n".join(faults))


def _fault(path: str, source: bytes) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        lines = source.splitlines()[error.lineno - 1 : error.lineno] if error.lineno else []
        quoted = "".join(f"\n    {line.decode(errors='replace').strip()}" for line in lines)
        return f"{path}:{error.lineno or 1}: {type(error).__name__}: {error.msg}{quoted}"
    except (ValueError, RecursionError, MemoryError) as error:  # a null byte, or nesting beyond the parser
        return f"{path}:1: {type(error).__name__}: {error}"
    return ""


def _newer_python_accepts(ctx: CheckContext, source: bytes) -> bool:
    """Ask the project's interpreter; and ruff's parser, if the project declares a Python that may not be here."""
    with suppress(DwchError):
        command = ["python", "-I", "-S", "-c", _ACCEPT_IF_NEWER]
        if ctx.harness.get(Processes).run(command, label="compile", stdin=source).code == 0:
            return True
    with suppress(DwchError):
        if (minor := _declared_minor(ctx.root)) > sys.version_info.minor:
            options = ["--isolated", "--select=F7", f"--target-version=py3{minor}", "--stdin-filename=./source.py"]
            return not findings(ctx, [*options, "-"], source)
    return False


def _declared_minor(root: Path) -> int:
    texts = (
        (pattern, (root / name).read_bytes()) for name, pattern in _DECLARATIONS.items() if (root / name).is_file()
    )
    return max((int(minor) for pattern, text in texts for minor in re.findall(pattern, text, re.MULTILINE)), default=0)
