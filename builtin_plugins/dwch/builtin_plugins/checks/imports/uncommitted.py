"""Code that works only with the person's uncommitted files. The checks see those, but the commit lacks them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.imports.javascript import ScriptModules
from dwch.builtin_plugins.checks.imports.python import PythonModules
from dwch.builtin_plugins.checks.packages.languages import JAVASCRIPT, PYTHON, language_of
from dwch.builtin_plugins.checks.suites.detection import survey, survey_before
from dwch.hookspecs import CheckContext, FileChange, FileState, Git, Survey, name_some, one_line

_MODULES = {PYTHON: PythonModules, JAVASCRIPT: ScriptModules}
_KEYWORDS = "func|fn|fun|def|function|class|struct|enum|interface|trait|type|record"
_DEFINITION = re.compile(rf"(?m)^[\w() \t]{{0,60}}?\b(?:{_KEYWORDS}) (?:\([^()]*\) )?(\w+)")
_MOST_NAMES = 50  # each may cost a search


def caveats(ctx: CheckContext, theirs: list[str]) -> tuple[str, ...]:
    """`theirs` are the files of code that the person has changed since the last commit."""
    git, present = ctx.harness.get(Git), replace(survey(ctx.harness), everywhere=True)
    contents = {path: git.content(path) if git.head() else None for path in theirs}
    reverted = (FileChange(path, None if old is None else FileState(old), None) for path, old in contents.items())
    committed = survey_before(present, replace(ctx.change, files=tuple(reverted)))
    needed = [*_imports(ctx, present, committed), *_names(ctx, present, theirs)]
    caveat = one_line(f"the task uses {name_some(list(dict.fromkeys(needed)))}, which only your uncommitted files have")
    return (caveat,) if needed else ()


def _imports(ctx: CheckContext, *surveys: Survey) -> Iterator[str]:
    for language, modules in _MODULES.items():
        now, committed, earlier = map(modules, (*surveys, survey_before(surveys[0], ctx.change)))
        for path in (path for path in ctx.changed if language_of(path) == language):
            old = {(use.source, use.name) for use in earlier.uses(path)}
            for use in (use for use in now.uses(path) if (use.source, use.name) not in old):
                if now.offers(path, use) is True and committed.offers(path, use) is False:
                    yield f"{use.name} from {use.source}" if use.name else use.source


def _names(ctx: CheckContext, present: Survey, theirs: list[str]) -> Iterator[str]:
    """Other languages need no import inside a package. There, a name counts if no committed file has that word."""
    git = ctx.harness.get(Git)
    for language in set(map(language_of, theirs)).difference(_MODULES):
        files = [file for file in ctx.change.files if language_of(file.path) == language]
        before, after = "\n".join(text_of(f.before) for f in files), "\n".join(text_of(f.after) for f in files)
        used = set(re.findall(r"\w+", after)).difference(re.findall(r"\w+", before), _DEFINITION.findall(after))
        texts = (present.text(path) for path in theirs if used and language_of(path) == language)
        for name in sorted(used.intersection(_DEFINITION.findall("\n".join(texts))))[:_MOST_NAMES]:
            if not git.head() or not git.run("grep", "-l", "-I", "-F", "-w", "-e", name, "HEAD", ok=(0, 1)):
                yield name
