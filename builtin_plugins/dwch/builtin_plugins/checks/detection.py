"""Working out how a project runs its tests."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from dwch.builtin_plugins.checks.settings import CheckCommand
from dwch.hookspecs import Git, Harness, Processes

_PYTEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$|^(?:tests?/)?conftest\.py$|^\.?pytest\.(?:ini|toml)$")
_PYTEST_TABLES = {"pyproject.toml": "[tool.pytest", "setup.cfg": "[tool:pytest]", "tox.ini": "[pytest]"}
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}


def detect(harness: Harness) -> list[CheckCommand]:
    """A command for each kind of project that this is. The first is named `tests`."""
    root = harness.root
    found = {
        "npm": _package_script(root),
        "cargo": ["cargo", "test"] if (root / "Cargo.toml").is_file() else None,
        "go": ["go", "test", "./..."] if (root / "go.mod").is_file() else None,
    }
    if _uses_pytest(harness, other_language=any(found.values())):
        found = {"pytest": _pytest(harness), **found}
    commands = [(kind, command) for kind, command in found.items() if command]
    return [CheckCommand(command, f"tests-{kind}" if n else "tests") for n, (kind, command) in enumerate(commands)]


def _uses_pytest(harness: Harness, *, other_language: bool) -> bool:
    if any(table in _text(harness.root / name) for name, table in _PYTEST_TABLES.items()):
        return True
    if other_language and not any((harness.root / name).is_file() for name in (*_PYTEST_TABLES, "pytest.ini")):
        return False  # a stray script does not make a Python project
    return any(_PYTEST_FILE.search(path) for path in harness.get(Git).files())


def _pytest(harness: Harness) -> list[str]:
    """`python -m` also makes a project importable that is not installed; but pytest may live apart from Python."""
    processes = harness.find(Processes)
    if processes and not processes.venv and (pytest := processes.which("pytest")):
        python = processes.which("python")
        if not python or os.path.dirname(python) != os.path.dirname(pytest):
            return ["pytest", "-q"]
    return ["python", "-m", "pytest", "-q"]


def _package_script(root: Path) -> list[str] | None:
    try:
        script = json.loads(_text(root / "package.json"))["scripts"]["test"]
    except (ValueError, KeyError, TypeError):
        return None
    if not isinstance(script, str) or "no test specified" in script:  # what `npm init` writes
        return None
    return [next((manager for lock, manager in _LOCK_FILES.items() if (root / lock).is_file()), "npm"), "test"]


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
