"""What Maven and Gradle share: wrapper scripts, the names of tests, and reports in build folders."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path, PurePath

from dwch.builtin_plugins.checks.packages.folders import inside
from dwch.builtin_plugins.checks.runners.junit import read_reports
from dwch.builtin_plugins.checks.runners.related import by_name
from dwch.hookspecs import Git, Selection, Suite, SuiteResult, SuiteRun, Survey

related = partial(by_name, re.compile(r"(?:^|/)src/test/.*(?:/Test[^/]*|Tests?|Spec)\.(?:java|kt|groovy|scala)$"))
_CLOCK_SLACK = 0.05  # a file's time comes from a coarser clock


def launcher(survey: Survey, folder: str, program: str) -> str:
    """The project's wrapper fixes the tool's version. One that was committed on Windows may not be executable."""
    wrapper = posixpath.join(folder, f"{program}w")
    return f"./{program}w" if wrapper in survey.files and os.access(survey.harness.root / wrapper, os.X_OK) else program


def starts(program: str, _: Survey, suite: Suite) -> bool:
    return PurePath(suite.command[0]).stem in (program, f"{program}w")


def selected_classes(selection: Selection) -> list[str] | None:
    """A test is selected by its class, whose simple name will do. None if an id names no class."""
    names = [PurePath(path).stem for path in selection.files]
    names += (re.split(r"::|[#$]", test)[0].rpartition(".")[2] for test in selection.tests)
    return sorted(set(names)) if all(name.isidentifier() for name in names) else None


def fresh_reports(run: SuiteRun, manifests: tuple[str, ...], pattern: str) -> SuiteResult | None:
    """The reports that this run wrote. `pattern` is relative to each folder that has a manifest."""
    paths = inside(run.harness.get(Git).files(), run.suite.cwd)
    modules = {posixpath.dirname(path) for path in paths if posixpath.basename(path) in manifests}
    modules.update(path.partition("/src/test/")[0] for path in paths if "/src/test/" in path)
    reports: Iterable[Path] = (path for module in sorted(modules) for path in (run.folder / module).glob(pattern))
    return read_reports(run.harness, [path for path in reports if path.stat().st_mtime >= run.started - _CLOCK_SLACK])
