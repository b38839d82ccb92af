"""Which packages use a changed one, although no manifest may say so."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from dwch.builtin_plugins.checks.packages.folders import folders_with, inside, resolve, upwards
from dwch.hookspecs import Change, Git, Survey

MANIFESTS = ("package.json", "pyproject.toml", "setup.py")
"""Cargo, Go, Maven and Gradle build nothing that is not declared."""
_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')
_ALIAS = re.compile(r'"([^"\s]+)"\s*:\s*\[\s*"([^"/]*/[^"]*)"')
_RUNS_THINGS = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cs|sh|ps1|ya?ml|toml|ini|cfg|mk)$"
    r"|(?:^|/)(?:package\.json|tsconfig[\w.]*|Makefile|Procfile|Dockerfile|[jJ]ustfile|\.env[\w.]*)$"
)
SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|vue|svelte)$")


def importers(survey: Survey, change: Change) -> list[str]:
    """The files with an import that names the folder, the package, an alias or the top module of a changed file."""
    packages, names = {"", *folders_with(survey, *MANIFESTS, "requirements.txt")}, set()
    for file in change.files:
        folder = next(above for above in upwards(file.path) if above in packages)
        names |= {posixpath.basename(folder), *_NAME.findall(survey.text(posixpath.join(folder, "package.json")))[:1]}
        names.update(_aliases(survey, file.path, folder), _top_module(file.path, folder))
    if not (named := _any_of(names)):
        return []
    python = rf"^ *(import|from) ([a-z_]+\.)*({named})([[:space:].,]|$)"
    script = rf"(import|from|require)[ (]+.([./a-z]*/)?({named})[^[:alnum:]_-]"
    return list(filter(SOURCE.search, holding(survey, python, script)))


def mentioners(survey: Survey, change: Change, packages: Collection[str]) -> list[str]:
    """The files that name a changed package in a path or a string, as one must to start it or to load it by name."""
    folders, modules = set(), set()
    for file in change.files:
        if folder := next((above for above in upwards(file.path) if above in packages), ""):
            folders.add(posixpath.basename(folder))
            modules.update(_top_module(file.path, folder))
    if not folders:
        return []
    path = rf"\.\./([[:alnum:]_-]+/)*({_any_of(folders)})([^[:alnum:]_.-]|$)"
    string = rf"""(["'`](\./)?([[:alnum:]_-]+/)*|-m )({_any_of(folders | modules)})(["'`/]|\.[^ ]| -|$)"""
    return [found for found in holding(survey, path, string) if _RUNS_THINGS.search(found)]


def _top_module(file: str, folder: str) -> list[str]:
    (path,) = inside([file], folder)
    if path.endswith(".py") and not path.startswith("test"):
        return re.split(r"[/.]", path.removeprefix("src/"))[:1]
    # The top folder has no name in a relative import.
    return re.split(r"[/.]", path)[:1] if not folder and SOURCE.search(path) and not path.startswith("test") else []


def _aliases(survey: Survey, path: str, package: str) -> Iterator[str]:
    """Those that TypeScript's settings above a package give to the folder of a file. Its own are private to it."""
    for folder in upwards(posixpath.dirname(package)) if SOURCE.search(path) else ():
        text = "".join(survey.text(posixpath.join(folder, name)) for name in ("tsconfig.json", "tsconfig.base.json"))
        for alias, target in _ALIAS.findall(text):
            if f"{path}/".startswith(f"{resolve(folder, posixpath.dirname(target.partition('*')[0]))}/"):
                yield alias.removesuffix("/*")


def _any_of(names: Iterable[str]) -> str:
    return "|".join(re.sub(r"[^\w@/-]", ".", name) for name in sorted(names) if name)


def holding(survey: Survey, *patterns: str) -> list[str]:
    options = ("-z", "-l", "-I", "-E", "--untracked", *(word for pattern in patterns for word in ("-e", pattern)))
    found = survey.harness.get(Git).run("grep", *options, ok=(0, 1)) if survey.harness.in_repository else b""
    return found.decode(errors="replace").split("\0")
