"""A run of Python's tests is void if it imported other code than the code under test."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dwch.builtin_plugins.checks.packages.folders import upwards
from dwch.builtin_plugins.checks.packages.python import may_build
from dwch.builtin_plugins.checks.packages.python_managers import manager_of
from dwch.builtin_plugins.checks.suites import detection
from dwch.hookspecs import DwchError, SuiteRun

_SOURCE_FOLDERS = ("src", "lib", "")
_PYTHONS_OWN = {*sys.stdlib_module_names, "__main__", "sitecustomize", "usercustomize"}


def refuse_strays(run: SuiteRun, paths: list[str]) -> None:
    """A run in a copy of the project took these files from the project itself."""
    for path in paths:
        if _differ(run.harness.root / path, run.harness.project / path):
            raise DwchError(f"in a copy of the project, the tests still import {path} from the project itself")


def refuse_installed_copies(run: SuiteRun, installed: Mapping[str, Path], output: str) -> None:
    """A copy that equals the project is sound: tox, for one, installs the package before each run."""
    root = run.harness.root
    for folder, own, copy in _installed_twice(run, installed):
        source = own.parent
        for file in own.rglob("*.py") if own.is_dir() else [own]:
            inner = file.relative_to(source)
            module = ".".join(inner.with_suffix("").parts).removesuffix(".__init__")
            # A build may leave files out, so a missing one counts only if the tests wanted it.
            if _differ(file, copy.parent / inner) or (
                f"No module named '{module}'" in output and not (copy.parent / inner).exists()
            ):
                managed = manager_of(run.harness, folder)
                command = managed[0].install if managed else "pip install -e ."
                raise DwchError(
                    f"the tests import {copy}, which differs from {own.relative_to(root).as_posix()}",
                    hint=f"run `{command}` in {run.harness.project / folder}, so that they import the project's code",
                )


def _installed_twice(run: SuiteRun, installed: Mapping[str, Path]) -> Iterator[tuple[str, Path, Path]]:
    """A package's folder, a top module or package in it, and the copy of that which was imported."""
    for name in sorted(installed.keys() - _PYTHONS_OWN):
        file = installed[name]
        is_package = file.name == "__init__.py"
        copy = file.parent if is_package else file
        for folder in (run.suite.cwd, *run.suite.depends_on) if copy.stem == name else ():
            for own in (run.harness.root / folder / source / copy.name for source in _SOURCE_FOLDERS):
                if (own / file.name if is_package else own).is_file() and not _is_a_namesake(run, folder, copy):
                    yield folder, own, copy


def _is_a_namesake(run: SuiteRun, folder: str, copy: Path) -> bool:
    """Whether another distribution installed it, as when `src/stripe` wraps the library of that name."""
    from importlib.metadata import distributions

    owners = []
    with suppress(OSError, ValueError):
        for each in distributions(path=[str(copy.parent)]):
            files, tops = (f"\n{each.read_text(name) or ''}\n" for name in ("RECORD", "top_level.txt"))
            if f"\n{copy.name}/" in files or f"\n{copy.name}," in files or copy.stem in tops.split():
                owners.append(each.name or "")
    survey = detection.survey(run.harness)
    return bool(owners) and not any(may_build(survey, at, name) for name in owners for at in (folder, *upwards(folder)))


def _differ(one: Path, other: Path) -> bool:
    with suppress(OSError):  # a generated module is in only one place
        return one.read_bytes().splitlines() != other.read_bytes().splitlines()
    return False
