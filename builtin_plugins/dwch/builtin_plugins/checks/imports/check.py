"""Blaming a task for each import that was certain to work before it, and is certain to fail now."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from dwch.builtin_plugins.checks.blame.mendable import mendable
from dwch.builtin_plugins.checks.imports.javascript import ScriptModules
from dwch.builtin_plugins.checks.imports.modules import Modules, Use
from dwch.builtin_plugins.checks.imports.python import PythonModules
from dwch.builtin_plugins.checks.imports.suspects import SCRIPTS, suspects
from dwch.builtin_plugins.checks.packages.folders import is_ours
from dwch.builtin_plugins.checks.suites.detection import survey, survey_before
from dwch.builtin_plugins.checks.syntax import markup
from dwch.hookspecs import CheckContext, CheckResult, Git

_STAR = re.compile(r"port (?:type )?\*(?! as\b)")  # `import *` or `export *`
_PACKAGE = re.compile(r"__init__\.py$|index\.[cm]?[jt]sx?$")
_PYTHON_DOTS, _SCRIPT_DOTS = re.compile(r"from \.++ import"), re.compile(r"""\./?["']""")
_SHOWN = 30
_LONGEST_QUOTE = 200  # a longer line is left out, since half a credential could no longer be masked
_BATCH = 200  # keeps a command line within the limit on Windows
_ADVICE = (
    "Update these files, or keep what they import. "
    "If they are right, change nothing, and tell the person to run: dwch done --accept-failing lost-imports"
)


def check_imports(ctx: CheckContext) -> CheckResult:
    broken = list(_broken(ctx))
    files, caveats = mendable(ctx, (path for path, _ in broken), "imports")
    lines = list(dict.fromkeys(text for path, text in broken if path in files))
    more = [f"and {len(lines) - _SHOWN} more"] if len(lines) > _SHOWN else []
    output = "\n".join([*lines[:_SHOWN], *more, _ADVICE]) if lines else ""
    return CheckResult(not lines, output, caveats=caveats)


def _broken(ctx: CheckContext) -> Iterator[tuple[str, str]]:
    deleted = {file.path for file in ctx.change.files if not file.after}
    present = survey(ctx.harness)
    present = replace(present, files=sorted({*present.files, *ctx.changed} - deleted), everywhere=True)
    earlier, losers = survey_before(present, ctx.change), suspects(ctx.change)
    languages = (
        (PythonModules, (".py",), [path for path in losers if path.endswith(".py")]),
        (ScriptModules, (*SCRIPTS, *markup.SUFFIXES), [path for path in losers if not path.endswith(".py")]),
    )
    for language, suffixes, paths in languages:
        if not paths:
            continue
        before, after = language(earlier), language(present)
        for importer in sorted(_importers(before, after, paths, suffixes)):
            for use in after.uses(importer):
                if loss := _loss(before, after, importer, use):
                    line = "".join(present.text(importer).split("\n")[use.line - 1 : use.line]).strip()
                    quote = f"\n    {line}" if len(line) <= _LONGEST_QUOTE else ""
                    yield importer, f"{importer}:{use.line}: {loss}{quote}"


def _loss(before: Modules, after: Modules, importer: str, use: Use) -> str:
    if after.offers(importer, use) is not False or before.offers(importer, use) is not True:
        return ""
    if after.find(importer, use.source):
        return f"'{use.source}' no longer has '{use.name}'"
    earlier = before.find(importer, use.source) or ()
    if not use.name and before.files.isdisjoint(earlier):
        return ""  # a plain folder, and an installed package of that name comes first
    is_gone = not any(after.may_lie_elsewhere(importer, use.source, path) for path in earlier)
    return f"'{use.source}' no longer exists" if is_gone else ""


def _importers(before: Modules, after: Modules, paths: Collection[str], suffixes: tuple[str, ...]) -> set[str]:
    """The files that are worth parsing: they name such a module, or one that passes it on, and a name that it lost."""
    lost = {path: before.all_names(path) - (after.all_names(path) if path in after.files else set()) for path in paths}
    # No word in an import shows that it needs the module itself, or its default export.
    whole = [path for path in paths if path not in after.files or "default" in lost[path]]
    sources = {path for path in after.files if path.endswith(suffixes)}

    def naming(modules: Collection[str]) -> set[str]:
        found = _naming(after, modules, sources) if sources else set()
        return {path for path in found if is_ours(after.survey, path)}

    def passes_on(path: str) -> bool:
        stars = before.module(path).stars if _STAR.search(before.survey.text(path)) else ()
        return any(starred.intersection(before.find(path, source) or ()) for source in stars)

    found = naming([path for path in paths if lost[path]])
    starred = {path for path in paths if lost[path] - before.module(path).hidden}
    while starred and (fresh := set(filter(passes_on, found - starred))):
        starred |= fresh
        found |= naming(fresh)
    names, modules = set[str]().union(*lost.values()), set(map(_word, starred.union(paths)))
    holders = (path for path in found if any(name in after.survey.text(path) for name in names))
    return naming(whole) | {path for path in holders if names & after.mentions(path, modules)}


def _word(path: str) -> str:
    """A package goes by the name of its folder."""
    folder, name = posixpath.split(path)
    return posixpath.basename(folder) if folder and _PACKAGE.match(name) else name.partition(".")[0] or name


def _naming(modules: Modules, paths: Collection[str], sources: set[str]) -> set[str]:
    """The files inside a package need no name for it."""
    folders = tuple(path.removesuffix(name) for path in paths if _PACKAGE.match(name := posixpath.basename(path)))
    dots = _PYTHON_DOTS if isinstance(modules, PythonModules) else _SCRIPT_DOTS
    found = {path for path in sources if path.startswith(folders) and dots.search(modules.survey.text(path))}
    git, words = modules.survey.harness.get(Git), sorted(set(map(_word, paths)))
    for start in range(0, len(words), _BATCH):
        patterns = (option for word in words[start : start + _BATCH] for option in ("-e", word))
        output = git.run("grep", "-z", "-l", "-I", "-F", "-w", "--untracked", *patterns, ok=(0, 1))
        found.update(os.fsdecode(output).split("\0"))
    return found & sources
