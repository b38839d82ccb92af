"""Asking the runners which suites a project has, and which of those a change touches."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from dwch.builtin_plugins.checks.packages.folders import is_aside, relative
from dwch.hookspecs import Change, DwchError, Git, Harness, Suite, Survey, TestRunner, decode, read_text

PROSE = (".md", ".rst", ".adoc")


def survey(harness: Harness) -> Survey:
    @cache
    def text(path: str) -> str:
        try:
            return decode(harness.load(harness.root / path) or b"", path)
        except (DwchError, OSError):
            return ""

    return Survey(harness=harness, files=harness.get(Git).files(), text=text)


def survey_before(present: Survey, change: Change) -> Survey:
    """The files as they were before a change."""
    earlier = {file.path: file.before for file in change.files}

    def text(path: str) -> str:
        if path not in earlier:
            return present.text(path)
        state = earlier[path]
        decoded = read_text(state.content) if state and not state.symlink else None
        return decoded.string if decoded else ""

    files = {path for path in present.files if path not in earlier} | {path for path in earlier if earlier[path]}
    return replace(present, files=sorted(files), text=text)


def detect(files: Survey) -> dict[Suite, TestRunner]:
    found: dict[Suite, TestRunner] = {}
    for runner in files.harness.records(TestRunner):
        for suite in runner.detect(replace(files, found=tuple(found))):
            found.setdefault(replace(suite, command=tuple(suite.command), depends_on=tuple(suite.depends_on)), runner)
    return found


def aside(files: Survey, found: Collection[Suite]) -> dict[Suite, TestRunner]:
    """The suites in folders such as `examples`, beside those that were `found` without looking there."""
    known = {suite.cwd for suite in found}
    everywhere = detect(replace(files, everywhere=True)).items()
    return {suite: runner for suite, runner in everywhere if is_aside(f"{suite.cwd}/") and suite.cwd not in known}


def recognise(files: Survey, suite: Suite) -> TestRunner | None:
    runners = files.harness.records(TestRunner)
    return next((runner for runner in runners if runner.recognises and runner.recognises(files, suite)), None)


def touches(change: Change, suite: Suite, suites: Sequence[Suite]) -> bool:
    """A file that no suite claims may matter to any of them, unless it is prose. So may an empty change."""
    paths = [file.path for file in change.files]
    unclaimed = (path for path in paths if not any(claims(each, path) for each in suites))
    return not paths or any(claims(suite, path) for path in paths) or any(not p.endswith(PROSE) for p in unclaimed)


def changes_code(change: Change, folder: str) -> bool:
    return any(relative(file.path, folder) and not file.path.endswith(PROSE) for file in change.files)


def claims(suite: Suite, path: str) -> bool:
    return any(not place or f"{path}/".startswith(f"{place}/") for place in (suite.cwd, *suite.depends_on))
