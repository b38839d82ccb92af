"""The checks that only read code: its syntax, its imports, and whether its new tests can run."""

from collections.abc import Callable

from dwch.hookspecs import Check, CheckContext, CheckResult, CommitMode, Git, Workflow, hookimpl


@hookimpl
def dwch_verify_checks() -> list[Check]:
    from dwch.builtin_plugins.checks.suites.added_tests import check_places
    from dwch.builtin_plugins.checks.syntax.check import check_syntax

    return [
        Check("compile", check_syntax, order=10, read_only=True),
        Check("lost-imports", _check_imports, order=45, read_only=True, when=_may_break_imports),
        Check("misplaced-tests", check_places, order=46, read_only=True, when=lambda ctx: not check_places(ctx).ok),
        _for_caveats("undeclared-imports", _undeclared),
        _for_caveats("uncommitted-imports", _uncommitted),
    ]


def _for_caveats(name: str, find: Callable[[CheckContext], tuple[str, ...]]) -> Check:
    """It never fails, and shows only if it has something to say. It comes last, as it may wait for git."""

    found: list[tuple[str, ...]] = []

    def applies(ctx: CheckContext) -> bool:
        found[:] = [find(ctx) if ctx.task else ()]
        return bool(found[0])

    return Check(name, lambda _: CheckResult(True, caveats=found[0]), order=900, read_only=True, when=applies)


def _may_break_imports(ctx: CheckContext) -> bool:
    from dwch.builtin_plugins.checks.blame.mendable import with_earlier_tasks
    from dwch.builtin_plugins.checks.imports.suspects import suspects

    return ctx.harness.in_repository and bool(suspects(with_earlier_tasks(ctx).change))


def _check_imports(ctx: CheckContext) -> CheckResult:
    from dwch.builtin_plugins.checks.blame.mendable import with_earlier_tasks
    from dwch.builtin_plugins.checks.imports.check import check_imports

    return check_imports(with_earlier_tasks(ctx))


def _undeclared(ctx: CheckContext) -> tuple[str, ...]:
    from dwch.builtin_plugins.checks.imports import undeclared

    return undeclared.caveats(ctx)


def _uncommitted(ctx: CheckContext) -> tuple[str, ...]:
    from dwch.builtin_plugins.checks.packages.languages import language_of

    workflow, languages = ctx.harness.find(Workflow), set(map(language_of, ctx.changed)) - {""}
    if not languages or not workflow or workflow.commit_mode is CommitMode.NEVER:
        return ()
    others = ctx.harness.get(Git).dirty().keys() - {file.path for file in ctx.change.files}
    if not (theirs := [path for path in others if language_of(path) in languages]):
        return ()
    from dwch.builtin_plugins.checks.imports import uncommitted

    return uncommitted.caveats(ctx, theirs)
