"""Which of a project's `tsconfig.json` files cover a change, and which compiler reads each."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from dwch.builtin_plugins.checks.definitions.reach import Reach
from dwch.builtin_plugins.checks.packages.folders import folders_with, is_ours, resolve, upwards
from dwch.builtin_plugins.checks.packages.imports import importers
from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.builtin_plugins.checks.syntax.data_formats import without_comments
from dwch.hookspecs import Change, Suite, Survey

_CONFIG = "tsconfig.json"
_TYPED = re.compile(r"\.(?:[cm]?[jt]sx?|vue)$|(?:^|/)tsconfig[\w.-]*\.json$")
_COMPILERS = ("vue-tsc", "tsc")  # only the first can read a `.vue` file


def compiler(survey: Survey, folder: str) -> str:
    """Empty if none is installed for that folder."""
    for above in upwards(folder):
        for program in _COMPILERS:
            if (survey.harness.project / above / "node_modules/.bin" / program).exists():
                return program
    return ""


def compilations(project: ProjectCommands, change: Change) -> list[Suite]:
    """Those of the changed files, and of the packages that import them."""
    survey = replace(project.survey, everywhere=True)
    if not (paths := [file.path for file in change.files if _TYPED.search(file.path)]):
        return []
    known = set(folders_with(survey, _CONFIG))
    paths += importers(survey, change) if len(known) > 1 else []
    above = (filter(known.__contains__, upwards(path)) for path in paths if is_ours(survey, path))
    nearest = dict.fromkeys(folder for folders in above if (folder := next(folders, None)) is not None)
    return [
        Suite((program, "-p", config), folder, build=_build(project, folder))
        for folder in nearest
        if (program := compiler(survey, folder)) and not _runs_anyway(project, folder, change)
        for config in _configs(survey, folder)
    ]


def _configs(survey: Survey, folder: str) -> Iterator[str]:
    """Templates such as Vite's leave `tsconfig.json` empty, and let it refer to `tsconfig.app.json` and others."""
    settings: dict[str, object] = {}
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        found = json.loads(without_comments(survey.text(posixpath.join(folder, _CONFIG))))
        paths = [resolve("", each["path"]) for each in found["references"]]
        settings = found
        for path in paths:
            is_another_package = path.startswith(("../", "/")) or posixpath.basename(path) == _CONFIG
            if not is_another_package and survey.text(posixpath.join(folder, path)):
                yield f"./{path}"
    if settings.get("files") != [] or settings.get("include"):
        yield f"./{_CONFIG}"


def _build(project: ProjectCommands, folder: str) -> Suite | None:
    return next((each.suite.build for each in project.all() if each.suite.cwd == folder), None)


def _runs_anyway(project: ProjectCommands, folder: str, change: Change) -> bool:
    """Whether one of the project's own commands starts a compiler there."""
    survey, place = project.survey, project.survey.harness.root / folder
    manifest = survey.text(posixpath.join(folder, "package.json"))
    commands = (each for each in project.all() if each.suite.cwd == folder and not each.planning)
    due = (each for each in commands if each.entry.required and project.touched(each, change))
    reach = Reach({place / "package.json": manifest}.get, [place])
    reach.follow((shlex.join(each.suite.command), place) for each in due)
    return not reach.tools.isdisjoint([*_COMPILERS, "tsgo"])
