"""The `typescript` check, in a project that has installed a compiler. Most test programs only strip the types."""

from dwch.builtin_plugins.checks.settings import COMMANDS
from dwch.hookspecs import Check, CheckContext, CheckResult, Harness, Suite, hookimpl

_NAME = "typescript"


@hookimpl
def dwch_verify_checks(harness: Harness) -> list[Check]:
    from dwch.builtin_plugins.checks.packages.folders import folders_with
    from dwch.builtin_plugins.checks.suites.commands import ProjectCommands

    if not harness.in_repository or any(entry.name == _NAME for entry in harness.setting(COMMANDS)):
        return []
    project = ProjectCommands(harness)
    if not (folders := folders_with(project.survey, "package.json")):
        return []
    from dwch.builtin_plugins.checks.blame.mendable import with_earlier_tasks
    from dwch.builtin_plugins.checks.suites.configured import is_planning
    from dwch.builtin_plugins.checks.typescript import configs

    if not any(configs.compiler(project.survey, folder) for folder in folders):
        return []

    def compilations(ctx: CheckContext) -> list[Suite]:
        return [] if is_planning(ctx) else configs.compilations(project, with_earlier_tasks(ctx).change)

    def run(ctx: CheckContext) -> CheckResult:
        from dwch.builtin_plugins.checks.typescript.check import check_types

        return check_types(with_earlier_tasks(ctx), compilations(ctx))

    # It waits for the tests, which may first build the packages whose declarations it reads.
    return [Check(_NAME, run, slow=True, read_only=True, runs=("tsc",), when=lambda ctx: bool(compilations(ctx)))]
