"""The checks that only read code: a task added no syntax error, and its commit has all that is imported."""

from dwch.hookspecs import Check, CheckContext, CheckResult, CommitMode, Git, Workflow, hookimpl


@hookimpl
def dwch_verify_checks() -> list[Check]:
    from dwch.builtin_plugins.checks.syntax.check import check_syntax

    return [
        Check("compile", check_syntax, order=10, read_only=True),
        Check("lost-imports", _check_imports, order=45, read_only=True, when=_may_break_imports),
        # It comes last, because it waits for git's list of changed files.
        Check("uncommitted-imports", _check_uncommitted, order=900, read_only=True, when=_lacks_imports),
    ]


def _may_break_imports(ctx: CheckContext) -> bool:
    from dwch.builtin_plugins.checks.blame.mendable import with_earlier_tasks
    from dwch.builtin_plugins.checks.imports.suspects import suspects

    return ctx.harness.in_repository and bool(suspects(with_earlier_tasks(ctx).change))


def _check_imports(ctx: CheckContext) -> CheckResult:
    from dwch.builtin_plugins.checks.blame.mendable import with_earlier_tasks
    from dwch.builtin_plugins.checks.imports.check import check_imports

    return check_imports(with_earlier_tasks(ctx))


def _check_uncommitted(ctx: CheckContext) -> CheckResult:
    from dwch.builtin_plugins.checks.packages.imports import SOURCE

    workflow, sources = ctx.harness.find(Workflow), list(filter(SOURCE.search, ctx.changed))
    if not (sources and ctx.task and workflow) or workflow.commit_mode is CommitMode.NEVER:
        return CheckResult(True)
    others = ctx.harness.get(Git).dirty().keys() - {file.path for file in ctx.change.files}
    if not (theirs := list(filter(SOURCE.search, others))):
        return CheckResult(True)
    from dwch.builtin_plugins.checks.imports.uncommitted import check_uncommitted

    return check_uncommitted(ctx, sources, theirs)


def _lacks_imports(ctx: CheckContext) -> bool:
    return bool(_check_uncommitted(ctx).caveats)
