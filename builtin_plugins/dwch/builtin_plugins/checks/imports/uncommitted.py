"""Imports that work only with the person's uncommitted files. The checks see those, but the commit lacks them."""

from dataclasses import replace

from dwch.builtin_plugins.checks.imports.javascript import ScriptModules
from dwch.builtin_plugins.checks.imports.python import PythonModules
from dwch.builtin_plugins.checks.suites.detection import survey, survey_before
from dwch.hookspecs import CheckContext, CheckResult, FileChange, FileState, Git, name_some, one_line


def check_uncommitted(ctx: CheckContext, sources: list[str], theirs: list[str]) -> CheckResult:
    """`sources` are the task's files, and `theirs` those that the person has changed since the last commit."""
    git, present = ctx.harness.get(Git), replace(survey(ctx.harness), everywhere=True)
    contents = {path: git.content(path) if git.head() else None for path in theirs}
    reverted = (FileChange(path, None if old is None else FileState(old), None) for path, old in contents.items())
    surveys = present, survey_before(present, replace(ctx.change, files=tuple(reverted)))
    needed: dict[str, None] = {}
    for language in (PythonModules, ScriptModules):
        now, committed, earlier = map(language, (*surveys, survey_before(present, ctx.change)))
        for path in (path for path in sources if path.endswith(".py") == (language is PythonModules)):
            old = {(use.source, use.name) for use in earlier.uses(path)}
            for use in (use for use in now.uses(path) if (use.source, use.name) not in old):
                if now.offers(path, use) is True and committed.offers(path, use) is False:
                    needed[f"{use.name} from {use.source}" if use.name else use.source] = None
    caveat = one_line(f"the task imports {name_some(list(needed))}, which only your uncommitted files have")
    return CheckResult(True, caveats=(caveat,) if needed else ())
