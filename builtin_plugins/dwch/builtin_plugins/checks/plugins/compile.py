"""`compile` and `lost-imports`: a task added no syntax error, and took nothing away that is still imported."""

from dwch.hookspecs import Check, CheckContext, CheckResult, hookimpl


@hookimpl
def dwch_verify_checks() -> list[Check]:
    from dwch.builtin_plugins.checks.syntax.check import check_syntax

    return [
        Check("compile", check_syntax, order=10, read_only=True),
        Check("lost-imports", _check_imports, order=45, read_only=True, when=_may_break_imports),
    ]


def _may_break_imports(ctx: CheckContext) -> bool:
    from dwch.builtin_plugins.checks.imports.suspects import suspects

    return ctx.harness.in_repository and bool(suspects(ctx.change))


def _check_imports(ctx: CheckContext) -> CheckResult:
    from dwch.builtin_plugins.checks.imports.check import check_imports

    return check_imports(ctx)
