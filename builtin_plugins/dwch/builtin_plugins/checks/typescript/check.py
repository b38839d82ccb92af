"""Running the project's own TypeScript compiler, and blaming a task only for the errors that it added."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError
from dwch.builtin_plugins.checks.blame.mendable import mendable
from dwch.builtin_plugins.checks.jobs import TRIAL_LABEL
from dwch.builtin_plugins.checks.packages.folders import resolve
from dwch.builtin_plugins.checks.packages.node_modules import lend_modules, refuse_missing_modules
from dwch.builtin_plugins.checks.paths import is_test
from dwch.builtin_plugins.checks.settings import CheckCommand
from dwch.builtin_plugins.checks.suites.commands import ProjectCommand
from dwch.builtin_plugins.checks.suites.detection import PROSE
from dwch.builtin_plugins.checks.suites.running import Finished, Program
from dwch.hookspecs import (
    CheckContext,
    CheckResult,
    Git,
    Launch,
    Question,
    Suite,
    SuiteRun,
    TestRunner,
    name_some,
    one_line,
)

# A `composite` project is always incremental, and would write its state among the sources.
_OPTIONS = ("--noEmit", "--emitDeclarationOnly", "false", "--pretty", "false", "--listFiles", "--incremental")
_ERROR = re.compile(r"^(?:(\S.*?)(\(\d+,\d+\)): )?error TS(\d+): (.*(?:\n .*)*)", re.MULTILINE)
_LISTED = re.compile(r"^(?:[A-Za-z]:)?/.*\.\w+", re.MULTILINE)
_COMPONENT = re.compile(r"""\.(?:svelte|astro|vue)["']""")  # tsc cannot read these
_INSTALLED = re.compile(r"node_modules/(?!(?:.*/)?\.prisma/)")  # Prisma generates its client there
_GENERATED = re.compile(r"generated|\.gen\.ts$|(?:auto-imports|components|typed-router)\.d\.ts$")
_NOT_BUILT = "error TS6305:"  # "Output file … has not been built from source file …"
# "Cannot find name", "Cannot find module", and the implicit `any` that follows from those.
_NO_DECLARATION = frozenset({"2304", "2307", "2580", "2582", "2591", "2593", "7006", "7016", "7026"})
_SHOWN = 20


@dataclass(frozen=True)
class _Error:
    """Two are equal wherever they stand in their file."""

    path: str
    code: str
    message: str
    place: str = field(compare=False)

    def __str__(self) -> str:
        return f"{self.path}{self.place}: error TS{self.code}: {self.message}".removeprefix(": ")

    @property
    def is_about_types(self) -> bool:
        """The compiler looks at types only if the settings and the syntax are right."""
        return bool(self.path) and not self.path.endswith(".json") and not re.fullmatch(r"1\d{3}", self.code)


def check_types(ctx: CheckContext, compilations: Sequence[Suite]) -> CheckResult:
    caveats: list[str] = []
    questions: list[Question] = []
    for suite in compilations:
        if not (result := _judge(ctx, suite)).ok:
            return result
        caveats += result.caveats
        questions += result.questions
    return CheckResult(True, caveats=tuple(dict.fromkeys(caveats)), questions=tuple(questions))


def _judge(ctx: CheckContext, suite: Suite) -> CheckResult:
    config = resolve(suite.cwd, suite.command[-1])
    run = _program(replace(suite, build=None)).run_all(ctx.harness)  # the tests have run the build already
    if run.ok:
        return CheckResult(True)
    if run.timed_out or not _ERROR.search(run.output):
        return _partly(f"{suite.command[0]} did not finish on {config}")
    try:
        errors = _errors(run, suite)
        old = _earlier_errors(ctx, suite, config) if errors else []
    except UnknownError as error:
        return _partly(f"{config} has errors, and could not be tried on the earlier content ({error})")
    if old and not any(error.is_about_types for error in old):
        return _partly(f"an old error has kept {suite.command[0]} from checking the types of {config}")
    added = _added(errors, old, {file.path: file.moved_from for file in ctx.change.files if file.moved_from})
    # The project allows such an error, or it lacks declarations that the new code lacks too.
    codes, messages = {error.code for error in old} & _NO_DECLARATION, {error.message for error in old}
    if new := [error for error in added if error.code not in codes and error.message not in messages]:
        return _blame(ctx, run, new, config)
    paths = sorted({error.path for error in added})
    return _partly(f"there are more type errors of an old kind in {name_some(paths)}") if added else CheckResult(True)


def _added(errors: Sequence[_Error], old: Sequence[_Error], origins: Mapping[str, str]) -> list[_Error]:
    """A message quotes types, which a right change can alter. So a file must have more errors of some code."""
    more = Counter((origins.get(error.path, error.path), error.code) for error in errors)
    more.subtract((error.path, error.code) for error in old)
    known = set(old)
    grown = [error for error in errors if more[origins.get(error.path, error.path), error.code] > 0]
    return [error for error in grown if error not in known] or grown


def _partly(caveat: str) -> CheckResult:
    return CheckResult(True, caveats=(one_line(caveat),))


def _blame(ctx: CheckContext, run: Finished, new: Sequence[_Error], config: str) -> CheckResult:
    files, caveats = mendable(ctx, (error.path or config for error in new), "types")
    if not (lines := [str(error) for error in new if (error.path or config) in files]):
        return CheckResult(True, caveats=caveats)
    if _NOT_BUILT in run.output or _may_have_read_stale_files(ctx, run):
        reason = one_line(f"the task added a type error, unless a generated file is only out of date: {lines[0]}")
        return replace(_partly("there are new type errors"), questions=(Question(reason),))
    more = [f"and {len(lines) - _SHOWN} more"] if len(lines) > _SHOWN else []
    return CheckResult(False, "\n".join([*lines[:_SHOWN], *more]), code=run.code)


def _may_have_read_stale_files(ctx: CheckContext, run: Finished) -> bool:
    """A generator or a build may have to run again if a file came or went, or if the compiler has not read one."""
    root, known = ctx.root.resolve(), set(ctx.harness.get(Git).files())
    listed = (path for path in map(Path, _LISTED.findall(run.output)) if path.is_relative_to(root))
    read = {path.relative_to(root).as_posix() for path in listed}
    if all(path in known and not _GENERATED.search(path) for path in read if not _INSTALLED.search(path)):
        return False
    files = (file for file in ctx.change.files if not is_test(file.path) and not file.path.endswith(PROSE))
    return any(not file.before or file.path not in read for file in files)


def _earlier_errors(ctx: CheckContext, suite: Suite, config: str) -> list[_Error]:
    if ctx.change.label == TRIAL_LABEL or any(file.path == config and not file.before for file in ctx.change.files):
        return []
    with ExitStack() as cleanup:
        run = Earlier(ctx, _program(suite), cleanup).run()
    if run.timed_out or run.tests.incomplete or not (run.ok or _ERROR.search(run.output)):
        raise UnknownError("it did not finish there")
    return _errors(run, suite)


def _errors(run: Finished, suite: Suite) -> list[_Error]:
    found = []
    for path, place, code, message in _ERROR.findall(run.output):
        # A copy of the project reaches an installed package by another way.
        _, modules, inside = path.rpartition("node_modules/")
        if suite.command[0] != "tsc" or not _COMPONENT.search(message):
            found.append(
                _Error(modules + inside if modules else path and resolve(suite.cwd, path), code, message, place)
            )
    return found


def _program(suite: Suite) -> Program:
    runner = TestRunner("typescript", lambda _: (), prepare=_prepare, parse=refuse_missing_modules)
    return Program(ProjectCommand(CheckCommand(list(suite.command), "typescript"), suite), runner)


def _prepare(run: SuiteRun) -> Launch:
    lend_modules(run)
    return Launch((*run.suite.command, *_OPTIONS, "--tsBuildInfoFile", str(run.scratch / "state")))
