"""What `dwch test` does."""

import os
import re
from typing import Annotated

import typer

from dwch._support.paths import exists_locally
from dwch.builtin_plugins.checks.jobs import excerpt
from dwch.builtin_plugins.checks.side_effects import drop_bytecode, undoable
from dwch.builtin_plugins.checks.suites.commands import ProjectCommand, ProjectCommands
from dwch.builtin_plugins.checks.suites.detection import claims
from dwch.builtin_plugins.checks.suites.running import EVERYTHING, Finished, Program
from dwch.hookspecs import DwchError, Git, Harness, Outcome, Places, Processes, Selection, Suite, name_some

_MOST_IDS = 100
_FILE_NAME = re.compile(r"\w[\w.-]*\.\w+")


def test(
    harness: Harness,
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Tests, files or folders; by default all tests.")
    ] = None,
    word: Annotated[str, typer.Option("-k", metavar="WORD", help="Only the tests whose ids hold this word.")] = "",
) -> Outcome:
    """Run some of the project's tests. It needs no task, counts for none, and shows old failures too."""
    project, selection = ProjectCommands(harness), _selection(harness, ids or [])
    commands = (
        each for each in project.all(aside=True) if project.may_test(each) and _may_hold(harness, each, selection)
    )
    programs = [Program(each, project.runner(each)) for each in commands]
    if not programs:
        raise DwchError("dwch knows no command that runs these tests", hint="set verify.commands")
    confined = harness.get(Processes).confined()
    drop_bytecode(harness.root, harness.get(Git).dirty() if harness.in_repository else ())
    with undoable(harness) as breach:
        if word:
            selection = _holding(word, _listed(confined, programs), selection)
        runs = {program.command.entry.name: run for program in programs if (run := program.run(confined, selection))}
    if not runs:
        raise DwchError("the project's commands cannot select tests", hint="run `test` with no id")
    if selection and not any(run.tests.passed or run.tests.skipped or not run.ok for run in runs.values()):
        raise _unknown(_listed(confined, programs), ids or [])
    failing = [name for name, run in runs.items() if not run.ok] + (["contract"] if breach else [])
    return Outcome(
        "\n".join([*(_describe(harness, name, run) for name, run in runs.items()), *breach]),
        data={"ok": not failing, "failed": [test for run in runs.values() for test in run.tests.failed]},
        code=1 if failing else 0,
        error=f"failed: {name_some(failing)}" if failing else "",
    )


def _selection(harness: Harness, ids: list[str]) -> Selection:
    if len(ids) > _MOST_IDS:
        raise DwchError(f"that is {len(ids)} ids, and the limit is {_MOST_IDS}", hint="name their files")
    tests, files = [], []
    for given in ids:
        if given.startswith(("-", "@")) or not given.strip():
            raise DwchError(f"'{given}' is not the id of a test", hint="give ids, files or folders, and no options")
        place, separator, name = given.partition("::")
        if _FILE_NAME.fullmatch(place) and (file := harness.root / harness.get(Places).path(place)).is_file():
            place = str(file)
        if not exists_locally(harness.cwd, place):
            tests.append(given)
        elif separator:
            tests.append(f"{harness.relative(place)}::{name}")
        elif path := harness.relative(place):
            files.append(path)
        else:
            return EVERYTHING
    return Selection(tests=tuple(tests), files=tuple(files))


def _may_hold(harness: Harness, command: ProjectCommand, selection: Selection) -> bool:
    """An id that begins with a path tells in which package it is."""
    if command.planning:
        return False
    places = [*selection.files, *(test.partition("::")[0] for test in selection.tests)]
    suite = Suite(command.suite.command, command.suite.cwd)
    if command.aside:
        return any(claims(suite, place) for place in places)
    return not places or any(
        claims(suite, place) or suite.cwd.startswith(f"{place}/") or not os.path.exists(harness.root / place)
        for place in places
    )


def _describe(harness: Harness, name: str, run: Finished) -> str:
    tests = run.tests
    counts = {"failed": len(tests.failed), "passed": len(tests.passed), "skipped": len(tests.skipped)}
    facts = [f"{count:,} {word}" for word, count in counts.items() if count]
    facts += ["stopped at the time limit"] if run.timed_out else []
    summary = f"{name}: {', '.join(facts) or ('no tests ran' if run.counted else f'exit code {run.code}')}"
    return summary if run.ok else f"{summary}\n{excerpt(harness, tests.failed, run.output)}"


def _holding(word: str, known: list[str], selection: Selection) -> Selection:
    starts = [path + end for path in selection.files for end in ("/", "::")]
    starts += [group + end for group in selection.tests for end in ("/", "::", "[", " ", ".")]
    wanted = tuple(starts) or ("",)
    found = [test for test in known if word.casefold() in test.casefold() and f"{test}::".startswith(wanted)]
    if not found:
        raise DwchError(f"no test holds '{word}'", hint="if a file of tests does not load, `test` alone shows why")
    if len(found) > _MOST_IDS:
        raise DwchError(f"{len(found):,} tests hold '{word}', and the limit is {_MOST_IDS}", hint="name their files")
    return Selection(tests=tuple(found))


def _listed(harness: Harness, programs: list[Program]) -> list[str]:
    """The ids of all tests, but for those in files that no model may read."""
    listings = (program.run(harness, Selection(listing=True), stage="listing the tests") for program in programs)
    known = sorted(test for run in listings if run for test in (*run.tests.listed, *run.tests.passed))
    files = {test.partition("::")[0] for test in known if "::" in test}
    private = files.difference(harness.readable(files))
    return [test for test in known if test.partition("::")[0] not in private]


def _unknown(known: list[str], ids: list[str]) -> DwchError:
    """A model often knows the name of a test, but not its file."""
    alike = [test for test in known if ids[0].rpartition("::")[2] in test]
    hint = f"did you mean {name_some(alike, 5)}?" if alike else f"an id looks like {known[0]}" if known else ""
    return DwchError(f"no test matches {name_some(ids)}", hint=hint)
