"""A library that a task has begun to import, and that happens to be installed, although no manifest asks for it."""

import posixpath
import re
import sys

from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.packages import requirements
from dwch.builtin_plugins.checks.packages.additions import is_newly_written
from dwch.builtin_plugins.checks.packages.folders import is_ours
from dwch.builtin_plugins.checks.paths import is_test
from dwch.builtin_plugins.checks.suites.detection import survey
from dwch.hookspecs import CheckContext, name_some, one_line

# An indented import may be optional.
_IMPORT = re.compile(r"^(?:import (\w+)[\w.]*(?: as \w+)?\s*(?:#|$)|from (\w+)[\w.]* import )", re.MULTILINE)


def caveats(ctx: CheckContext) -> tuple[str, ...]:
    fresh: dict[str, str] = {}
    for file in (file for file in ctx.change.files if file.path.endswith(".py") and not is_test(file.path)):
        before, after = (set(map("".join, _IMPORT.findall(text_of(state)))) for state in (file.before, file.after))
        fresh |= dict.fromkeys(sorted(after - before - sys.stdlib_module_names), file.path)
    if not fresh:
        return ()
    files = survey(ctx.harness)
    own = {part.partition(".")[0] for path in files.files for part in path.split("/")}
    missing = [
        module
        for module, path in fresh.items()
        if module not in own
        and is_ours(files, path)
        and requirements.lacks(files, posixpath.dirname(path), module, ctx.changed)
        and is_newly_written(ctx.harness, requirements.import_of(module))
    ]
    return (one_line(f"the task imports {name_some(missing)}, which no manifest declares"),) if missing else ()
