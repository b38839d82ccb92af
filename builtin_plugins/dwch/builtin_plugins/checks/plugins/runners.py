"""The built-in test runners."""

from importlib import import_module

from dwch.hookspecs import TestRunner, hookimpl

_MODULES = (
    *("django", "pytest", "unittest", "jest", "vitest", "node_test", "package_script"),
    *("cargo", "go", "maven", "gradle", "dotnet", "make"),
)


@hookimpl
def dwch_test_runners() -> list[TestRunner]:
    return [import_module(f"dwch.builtin_plugins.checks.runners.{name}").RUNNER for name in _MODULES]
