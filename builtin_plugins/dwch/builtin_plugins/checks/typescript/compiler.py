"""Starting the TypeScript compiler, and reading its errors and the files that it has read."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from dwch.builtin_plugins.checks.packages.folders import resolve
from dwch.builtin_plugins.checks.packages.node_modules import lend_modules, refuse_missing_modules
from dwch.builtin_plugins.checks.settings import CheckCommand
from dwch.builtin_plugins.checks.suites.commands import ProjectCommand
from dwch.builtin_plugins.checks.suites.running import Finished, Program
from dwch.hookspecs import Launch, Suite, SuiteRun, TestRunner

# A `composite` project is always incremental, and would write its state among the sources.
_OPTIONS = ("--noEmit", "--emitDeclarationOnly", "false", "--pretty", "false", "--listFiles", "--incremental")
_ERROR = re.compile(r"^(?:(\S.*?)(\(\d+,\d+\)): )?error TS(\d+): (.*(?:\n .*)*)", re.MULTILINE)
_LISTED = re.compile(r"^(?:[A-Za-z]:)?/.*\.\w+", re.MULTILINE)
_COMPONENT = re.compile(r"""\.(?:svelte|astro|vue)["']""")  # tsc cannot read these
_INSTALLED = re.compile(r"node_modules/(?!(?:.*/)?\.prisma/)")  # Prisma generates its client there
_SYNTAX = re.compile(r"1(?:0\d\d|1[0-8]\d|38[12]|43[4-9]|44[0-3])|170(?:02|08|14|15)")
_NO_INPUTS = "18003"


@dataclass(frozen=True)
class CompilerError:
    """Two are equal wherever they stand in their file."""

    path: str
    code: str
    message: str
    place: str = field(compare=False)

    def __str__(self) -> str:
        return f"{self.path}{self.place}: error TS{self.code}: {self.message}".removeprefix(": ")

    @property
    def stops(self) -> bool:
        """The compiler looks at types only if the settings and the syntax are right."""
        return not self.path or self.path.endswith(".json") or bool(_SYNTAX.fullmatch(self.code))


def program(suite: Suite) -> Program:
    runner = TestRunner("typescript", lambda _: (), prepare=_prepare, parse=refuse_missing_modules)
    return Program(ProjectCommand(CheckCommand(list(suite.command), "typescript"), suite), runner)


def has_finished(run: Finished) -> bool:
    return run.ok or not (run.timed_out or run.tests.incomplete or not _ERROR.search(run.output))


def errors(run: Finished, suite: Suite) -> list[CompilerError]:
    found = []
    for path, place, code, message in _ERROR.findall(run.output):
        # A copy of the project reaches an installed package by another way.
        _, modules, inside = path.rpartition("node_modules/")
        path = modules + inside if modules else path and resolve(suite.cwd, path)
        if code != _NO_INPUTS and not (suite.command[0] == "tsc" and _COMPONENT.search(message)):
            found.append(CompilerError(path, code, message, place))
    return found


def files_read(run: Finished, root: Path) -> set[str]:
    """Those of the project, without the installed packages."""
    root = root.resolve()
    listed = (path for path in map(Path, _LISTED.findall(run.output)) if path.is_relative_to(root))
    return {name for path in listed if not _INSTALLED.search(name := path.relative_to(root).as_posix())}


def _prepare(run: SuiteRun) -> Launch:
    lend_modules(run)
    return Launch((*run.suite.command, *_OPTIONS, "--tsBuildInfoFile", str(run.scratch / "state")))
