"""Blaming a task only for the type errors that it added."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace

from dwch.builtin_plugins.checks.blame.earlier import Earlier, UnknownError
from dwch.builtin_plugins.checks.blame.mendable import mendable
from dwch.builtin_plugins.checks.jobs import TRIAL_LABEL
from dwch.builtin_plugins.checks.packages.folders import resolve
from dwch.builtin_plugins.checks.paths import is_test
from dwch.builtin_plugins.checks.suites.detection import PROSE, survey
from dwch.builtin_plugins.checks.suites.running import Finished
from dwch.builtin_plugins.checks.typescript import compiler
from dwch.builtin_plugins.checks.typescript.compiler import CompilerError
from dwch.hookspecs import CheckContext, CheckResult, Git, Question, Suite, name_some, one_line

_GENERATED = re.compile(r"generated|\.gen\.ts$|(?:auto-imports|components|typed-router)\.d\.ts$")
_NEVER_STALE = "next-env.d.ts"
_NOT_BUILT = "error TS6305:"  # "Output file … has not been built from source file …"
# "Cannot find name", "Cannot find module", and the implicit `any` that follows from those.
_NO_DECLARATION = frozenset({"2304", "2307", "2580", "2582", "2591", "2593", "7006", "7016", "7026"})
_AFTER_A_QUOTE, _NUMBER = re.compile(r"""(?<=["'])[^"']+"""), re.compile(r"\b\d{4,}\b")
_SHOWN = 20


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
    run = compiler.program(replace(suite, build=None)).run_all(ctx.harness)  # the tests have run the build already
    if not compiler.has_finished(run):
        return _partly(f"{suite.command[0]} did not finish on {config}")
    if not (errors := compiler.errors(run, suite)):
        return CheckResult(True)
    try:
        old = _earlier_errors(ctx, suite, config)
    except UnknownError as error:
        return _partly(f"{config} has errors, and could not be tried on the earlier content ({error})")
    if old and all(error.stops for error in old):
        return _partly(f"an old error has kept {suite.command[0]} from checking the types of {config}")
    origins = {file.moved_from: file.path for file in ctx.change.files if file.moved_from}
    old = [replace(error, path=origins.get(error.path, error.path)) for error in old]
    other = list((Counter(errors) - Counter(old)).elements())
    if new := _surely_new(other, errors, old):
        return _blame(ctx, run, new, config)
    paths = sorted({error.path for error in other})
    return _partly(f"there are other type errors of an old kind in {name_some(paths)}") if other else CheckResult(True)


def _surely_new(
    other: Sequence[CompilerError], errors: Sequence[CompilerError], old: Sequence[CompilerError]
) -> list[CompilerError]:
    """A message quotes types, which a right change can alter. So a file must have more errors of that code."""
    more = Counter((error.path, error.code) for error in errors) - Counter((error.path, error.code) for error in old)
    # The project allows such an error, or it lacks declarations that the new code lacks too.
    codes, messages = {error.code for error in old} & _NO_DECLARATION, {error.message for error in old}
    grown = (error for error in other if more[error.path, error.code])
    return [error for error in grown if error.code not in codes and error.message not in messages]


def _partly(caveat: str) -> CheckResult:
    return CheckResult(True, caveats=(one_line(caveat),))


def _blame(ctx: CheckContext, run: Finished, new: Sequence[CompilerError], config: str) -> CheckResult:
    files, caveats = mendable(ctx, (error.path or config for error in new), "types")
    if not (due := [error for error in new if (error.path or config) in files]):
        return CheckResult(True, caveats=caveats)
    read = compiler.files_read(run, ctx.root)
    lines = _without_withheld_values(ctx, due[:_SHOWN], read)
    if _NOT_BUILT in run.output or _may_be_stale(ctx, read):
        reason = one_line(f"the task added a type error, unless a generated file is only out of date: {lines[0]}")
        return replace(_partly("there are new type errors"), questions=(Question(reason),))
    more = [f"and {len(due) - _SHOWN} more"] if len(due) > _SHOWN else []
    return CheckResult(False, "\n".join([*lines, *more]), code=run.code)


def _without_withheld_values(ctx: CheckContext, errors: Sequence[CompilerError], read: set[str]) -> list[str]:
    """The type of a constant is its value, so a message can quote a file that the model may not read."""
    text = survey(ctx.harness).text
    withheld = "\n".join(map(text, read.difference(ctx.harness.readable(sorted(read)))))

    def masked(error: CompilerError) -> str:
        def shown(found: re.Match[str], *marks: str) -> str:
            value = found[0].partition("...")[0]  # the compiler shortens a long type
            is_withheld = re.search(r"\w", value) and any(mark + value in withheld for mark in marks)
            return "…" if is_withheld and value not in text(error.path) else found[0]

        message = _AFTER_A_QUOTE.sub(lambda found: shown(found, '"', "'", "`"), error.message)
        return str(replace(error, message=_NUMBER.sub(lambda found: shown(found, ""), message)))

    return list(map(masked, errors))


def _may_be_stale(ctx: CheckContext, read: Collection[str]) -> bool:
    """A generator or a build may have to run again if a file came or went, or if the compiler has not read one."""
    known = set(ctx.harness.get(Git).files())
    if all(path.endswith(_NEVER_STALE) or (path in known and not _GENERATED.search(path)) for path in read):
        return False
    files = (file for file in ctx.change.files if not is_test(file.path) and not file.path.endswith(PROSE))
    return any(not file.before or file.path not in read for file in files)


def _earlier_errors(ctx: CheckContext, suite: Suite, config: str) -> list[CompilerError]:
    if ctx.change.label == TRIAL_LABEL or any(file.path == config and not file.before for file in ctx.change.files):
        return []
    with ExitStack() as cleanup:
        run = Earlier(ctx, compiler.program(suite), cleanup).run()
    if not compiler.has_finished(run):
        raise UnknownError("it did not finish there")
    return compiler.errors(run, suite)
