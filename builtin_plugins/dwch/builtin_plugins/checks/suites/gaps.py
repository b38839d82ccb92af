"""The tests of a change that have not passed, although nothing blocks it. Each gap makes the pass partial."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.blame.earlier import is_new
from dwch.builtin_plugins.checks.blame.lost_tests import names
from dwch.builtin_plugins.checks.packages.folders import is_ours, relative, upwards
from dwch.builtin_plugins.checks.packages.languages import language_of
from dwch.builtin_plugins.checks.paths import CODE, is_test
from dwch.builtin_plugins.checks.suites.added_tests import added_tests
from dwch.builtin_plugins.checks.suites.related_tests import RelatedTests
from dwch.builtin_plugins.checks.suites.running import Finished
from dwch.hookspecs import CheckContext, Survey, name_some, one_line

_FRAME = lazy_regex(r'(?<![\w./-])(?>\.\.?/)*+([\w./-]+\.[a-zA-Z]+)(?::|:line |", line )\d')
# Such a test can run any code of the project. With its own variables, it may even run the task's code from a copy.
_STARTS_THE_PROJECT = lazy_regex(
    r"sys\.executable|process\.execPath|CARGO_BIN_EXE|cargo_bin|\bsubprocess\b.*\benv=", re.DOTALL
)
_CASE = lazy_regex(r"\[.*\]$", re.DOTALL)


def old_failures(ctx: CheckContext, survey: Survey, failed: Mapping[str, str], passed: Collection[str]) -> list[str]:
    """A test that fails anyway cannot show that the task broke what it tests."""
    related, failed = RelatedTests(survey), {test: why for test, why in failed.items() if not test.startswith("(")}
    files, sound = related.files_with(failed), related.files_with(passed)
    changed = [file.path for file in ctx.change.files]
    near = set(changed)
    for file in ctx.change.files if failed else ():
        own = {*related.named_after(file.path), *related.users(file, files | sound)}
        near |= own
        if _is_product(file.path) and own.isdisjoint(sound):  # it is tested only through other code, if at all
            near.update([path for path in files - near if file.path in related.reach(path)])
    if any(map(_is_product, changed)):
        starts = cache(lambda path: is_test(path) and _STARTS_THE_PROJECT.search(survey.text(path)))
        near.update([path for path in files - near if any(map(starts, related.reach(path)))])

    def passes_through_the_change(why: str) -> bool:
        frames = _FRAME.findall(why.replace("\\", "/").replace(f"{ctx.root.as_posix()}/", " "))
        return any(f"/{path}".endswith(f"/{frame}") for frame in set(frames) for path in changed)

    tests = [test for test in failed if near & set(related.files_of(test)) or passes_through_the_change(failed[test])]
    return _caveat("tests of the changed code fail, and are not counted", tests)


def idle_tests(ctx: CheckContext, survey: Survey, runs: Sequence[Finished], folders: Collection[str]) -> list[str]:
    """`runs` are those of all commands, as each may have a part of the tests. `folders` have suites of their own."""
    idle = _not_run(ctx, survey, runs, folders)
    if all(run.counted or run.has_no_new_test for run in runs):
        reported = "\n".join(test for run in runs for test in names(run.tests))
        survey = replace(survey, everywhere=True)
        added = [(path, name) for path, name in added_tests(ctx.change) if path not in idle and is_ours(survey, path)]
        idle += [f"{path}::{name}" for path, name in added if name not in reported]
    return _caveat("dwch did not see these tests run", idle)


def _not_run(ctx: CheckContext, survey: Survey, runs: Sequence[Finished], folders: Collection[str]) -> list[str]:
    ended = {test for run in runs for test in (*run.tests.passed, *run.tests.failed)}
    if not ended:  # the command's own caveat says so
        return []
    related, skipped = RelatedTests(survey), {test for run in runs for test in run.tests.skipped} - ended
    ran, seen = related.files_with(ended), related.files_with(skipped)
    is_blind = not all(run.counted for run in runs) or not all(map(related.files_of, ended))
    languages = set(map(language_of, ran))

    def is_idle(path: str) -> bool:
        """A command that does not name its files may have run those of a language that no other has run."""
        is_known = not is_blind or language_of(path) in languages
        is_unused = path not in ran and (path in seen or (is_known and related.holds_tests(path)))
        return is_unused and (path in seen or not related.is_inherited(path, ran))

    def of_its_package(source: str, tests: Collection[str]) -> list[str]:
        tops = {path: next((each for each in upwards(path) if each in folders), "") for path in tests}
        return [path for path in tests if relative(source, tops[path]) and (path in ran or is_idle(path))]

    idle = list(filter(is_idle, ctx.changed))
    for file in ctx.change.files:
        if file.after and _is_product(file.path):
            own = of_its_package(file.path, related.named_after(file.path))
            own = own or of_its_package(file.path, related.users(file, related.files))
            idle += own if ran.isdisjoint(own) else []
    added = {
        _CASE.sub("", test) for test in skipped if not ran.isdisjoint(related.files_of(test)) and is_new(ctx, test)
    }
    added -= {_CASE.sub("", test) for test in ended} if added else set()  # another case has run
    return [*dict.fromkeys(idle), *sorted(added)]


def _is_product(path: str) -> bool:
    return bool(CODE.search(path) or path.endswith((".vue", ".svelte"))) and not is_test(path)


def _caveat(what: str, tests: list[str]) -> list[str]:
    return [one_line(f"{what}: {name_some(tests)}")] if tests else []
