"""The project's own commands as checks, and what a prompt says of them."""

import shlex
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from pathlib import Path

from dwch.builtin_plugins.checks.packages.recipes import split_variables
from dwch.builtin_plugins.checks.settings import COMMANDS, DETECT
from dwch.builtin_plugins.checks.suites.commands import TESTS, ProjectCommand, ProjectCommands
from dwch.hookspecs import (
    CONFIG_FILE,
    Brief,
    Check,
    CheckContext,
    CheckResult,
    Harness,
    PhaseKind,
    Position,
    Section,
    Suite,
    name_some,
    one_line,
)

_FIRST_ORDER = 200
_MOST_IN_A_PROMPT = 8
_NO_SIGN = "dwch saw no sign that it ran a test"
_ADVICE = f"set verify.commands in {CONFIG_FILE}"
_suggested: dict[Path, str] = {}


def as_checks(harness: Harness) -> list[Check]:
    project = ProjectCommands(harness)
    commands = project.all(aside=True)
    checks = [
        Check(
            command.entry.name,
            partial(_run, project, command),
            order=_FIRST_ORDER + number,
            required=command.entry.required,
            slow=command.entry.slow,
            when=partial(_applies, project, command),
        )
        for number, command in enumerate(commands, 1)
    ]
    always = (each for each in commands if not each.aside)
    has_tests = any(each.entry.name == TESTS or (not each.planning and project.may_test(each)) for each in always)
    if harness.setting(DETECT) and not has_tests:
        checks.append(Check(TESTS, lambda _: CheckResult(True), when=partial(_explain_absence, project)))
    elif harness.setting(DETECT):
        run, order = partial(_untested_packages, project), _FIRST_ORDER + len(commands) + 1
        checks.append(Check("other-tests", run, order=order, read_only=True, when=lambda ctx: bool(run(ctx).caveats)))
    return checks


def sections(harness: Harness, brief: Brief) -> list[Section]:
    """Without this, a model spends a round on reading the config, or an approval on running the tests itself."""
    if not brief.task:
        return []
    if suites := [command.suite for command in ProjectCommands(harness).all() if not command.planning]:
        when = "each planned task" if brief.task.kind is PhaseKind.PLANNING else "your reply"
        lines = [f"dwch runs these after {when} and tells you of a failure, so do not RUN them:"]
        for suite in suites[:_MOST_IN_A_PROMPT]:
            _, command = split_variables(suite.command)  # a variable may hold a password
            lines.append(f"- {shlex.join(command)}" + (f" (in {suite.cwd})" if suite.cwd else ""))
        if rest := suites[_MOST_IN_A_PROMPT:]:
            lines.append(f"- and {len(rest)} more")
    elif harness.setting(DETECT):
        lines = ["No tests exist yet. Once they do, dwch runs them, so do not RUN them."]
    else:
        return []
    return [Section("checks", "\n".join(["## Checks", *lines]), layer=Position.SESSION)]


def _run(project: ProjectCommands, command: ProjectCommand, ctx: CheckContext) -> CheckResult:
    from dwch.builtin_plugins.checks.suites.check import check_command  # a prompt does not need it
    from dwch.builtin_plugins.checks.suites.evidence import ran_a_test

    result = check_command(project, command, ctx)
    if not result.ok or command.planning or not project.may_test(command):
        return result
    if options := project.options_left_out(command):
        caveat = one_line(f"they ran without the Makefile's {name_some(options)}; to use that, {_ADVICE}")
        result = replace(result, caveats=(*result.caveats, caveat))
    elif result.excused and (way := project.left_out(command)):
        caveat = f"the old failures may only lack what `{way}` prepares; to run that instead, {_ADVICE}"
        result = replace(result, caveats=(*result.caveats, caveat))
    if ran_a_test(command.suite, result, lambda path: project.survey.text(path)):
        project.tested = ctx.change
    elif not result.caveats and (command.found_by or not _is_beside_tests(project, command, ctx)):
        return replace(result, caveats=(_NO_SIGN,))
    return result


def _is_beside_tests(project: ProjectCommands, command: ProjectCommand, ctx: CheckContext) -> bool:
    """Beside the tests, an unknown program is one more check. The last that may be a test answers for all."""
    in_order = sorted(project.all(), key=lambda each: each.entry.slow)
    later = list(dropwhile(lambda each: each.entry.name != command.entry.name, in_order))[1:]
    required = (each for each in later if each.entry.required and _applies(project, each, ctx))
    return project.tested == ctx.change or any(map(project.may_test, required))


def is_planning(ctx: CheckContext) -> bool:
    return ctx.task is not None and ctx.task.kind is PhaseKind.PLANNING


def _applies(project: ProjectCommands, command: ProjectCommand, ctx: CheckContext) -> bool:
    return command.planning == is_planning(ctx) and project.touched(command, ctx.change)


def _untested_packages(project: ProjectCommands, ctx: CheckContext) -> CheckResult:
    if is_planning(ctx):
        return CheckResult(True)
    unlisted = (f"verify.commands does not list the tests in {folder}" for folder in project.unlisted(ctx.change))
    bare = (f"the package {folder} has no tests" for folder in project.without_tests(ctx.change))
    commands = (each for each in project.all(aside=True) if each.entry.required and _applies(project, each, ctx))
    suites = [each.suite for each in commands if project.may_test(each)]
    suites += [Suite(("sh", "-c", line)) for line in (ctx.task.commands if ctx.task else ())]
    languages = project.untested_languages(ctx.change, suites) if suites else ()
    caveats = (*unlisted, *bare) or tuple(f"no suite ran for the changed {name} code" for name in languages)
    return CheckResult(True, caveats=caveats)


def _explain_absence(project: ProjectCommands, ctx: CheckContext) -> bool:
    """There is nothing to run. A project that lists its own commands is only told what else there is."""
    if is_planning(ctx) or (project.detects and any(project.touched(each, ctx.change) for each in project.aside)):
        return False
    if ctx.harness.setting(COMMANDS) and (command := _suggestion(project, ctx.harness)):
        ctx.harness.ui.warn(f"no test command is configured; to run `{command}`, {_ADVICE}")
    else:
        ctx.harness.ui.warn(f"no test command is configured and none was found, so no tests ran; {_ADVICE}")
    return False


def _suggestion(project: ProjectCommands, harness: Harness) -> str:
    """A loop searches only until it has found a suite, as the search takes 30 ms on Django and serves only a hint."""
    if not (harness.looping and _suggested.get(harness.root)):
        _suggested[harness.root] = "".join(shlex.join(each.suite.command) for each in project.detected[:1])
    return _suggested[harness.root]
