"""Data that the checks have destroyed. Git has no copy of it, and `undo` reaches it only until the commit."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, filterfalse, islice

from dwch._support.digests import digest_of
from dwch._support.git_paths import folders_above
from dwch._support.ignored_files import LOCK_FILES, files_under, is_built_file, is_built_folder
from dwch.builtin_plugins.checks.blame.intent import task_events
from dwch.builtin_plugins.checks.events import CreatedByChecks
from dwch.builtin_plugins.checks.packages.languages import language_of
from dwch.builtin_plugins.checks.paths import is_test
from dwch.hookspecs import CheckContext, CheckReport, DwchError, Git, Harness, Question, digest, name_some, one_line
from dwch.hookspecs.events import ChangedByChecks, ChangedFile, Committed, Verified

_NAME = "your-data"
_OUTPUT = re.compile(r"\.(?:[cm]?js|css|map|d\.[cm]?ts|log)$|(?:^|/)\.?te?mp/")
_MOST_RECORDED, _LARGEST = 200, 2**22


def note_created(harness: Harness, untracked: Iterable[str], ignored_before: frozenset[str]) -> None:
    """Record the files that the checks have made. Those in an older ignored folder are not found."""
    places = [place for place in harness.get(Git).inventory().ignored - ignored_before if not is_built_folder(place)]
    files = {}
    for path in islice(filterfalse(is_built_file, chain(untracked, files_under(harness.root, places))), _MOST_RECORDED):
        with suppress(OSError, DwchError):
            if (harness.root / path).lstat().st_size <= _LARGEST and (present := digest_of(harness.read(path))):
                files[path] = present
    if files:
        harness.journal.record(CreatedByChecks(files))


def without_products(harness: Harness, files: Iterable[ChangedFile]) -> list[ChangedFile]:
    """What the checks had written themselves is no loss."""
    if not (changed := [file for file in files if file.after != file.before]):
        return []
    products = {(file.path, file.after) for event in harness.journal.read(ChangedByChecks) for file in event.files}
    products.update(each for event in harness.journal.read(CreatedByChecks) for each in event.files.items())
    return [file for file in changed if (file.path, file.before) not in products]


def report(ctx: CheckContext) -> list[CheckReport]:
    """A pass with a question about each loss of the task's checks, if there is any."""
    harness, own = ctx.harness, {file.path for file in ctx.change.files}
    files = (file for event in task_events(ctx, ChangedByChecks) for file in event.files if file.path not in own)
    if not (changed := without_products(harness, files)):
        return []
    approved = () if any(map(is_test, own)) else set(_approved(harness))  # it was for the tests of that time
    ignored = harness.get(Git).inventory().ignored
    candidates = (file for file in changed if file.path not in approved and not _tools_rewrite(file, ignored))
    if not (lost := sorted(set(islice((file.path for file in candidates if _is_lost(harness, file)), _MOST_RECORDED)))):
        return []
    reason = one_line(
        f"git has no copy of {name_some(lost, 10)}, which the checks or a running program deleted or overwrote; "
        "`dwch undo --all PATH` puts that back"
    )
    questions = tuple(Question(reason, path=path) for path in lost)
    return [CheckReport(name=_NAME, ok=True, output=reason, questions=questions)]


def _tools_rewrite(file: ChangedFile, ignored: frozenset[str]) -> bool:
    """Formatters and compilers write code, and a build also removes its earlier output."""
    path, folders = file.path, list(folders_above(file.path))
    if is_built_file(path) or (file.after and language_of(path)):
        return True
    if not ignored.isdisjoint([path, *folders]):
        return bool(_OUTPUT.search(path))
    return path.endswith(LOCK_FILES) or any(map(is_built_folder, folders))


def _is_lost(harness: Harness, file: ChangedFile) -> bool:
    git = harness.get(Git)
    committed = git.content(file.path) if git.head() else None
    return file.before not in (digest_of(harness.read(file.path)), None if committed is None else digest(committed))


def _approved(harness: Harness) -> Iterator[str]:
    """The files about which dwch asked before a commit that the person then allowed."""
    latest: dict[str, Verified] = {}
    for event in harness.journal.read(Verified, Committed):
        if isinstance(event, Verified):
            latest[event.task] = event
        elif verdict := latest.pop(event.task, None):
            yield from (each.path for check in verdict.checks if check.name == _NAME for each in check.questions)
