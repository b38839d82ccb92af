"""Data that the checks have destroyed. Git shows nothing of it, and `undo` reaches it only until the commit."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, filterfalse, islice

from dwch._support.ignored_files import files_under, is_built_file, is_built_folder
from dwch.builtin_plugins.checks.blame.intent import task_events
from dwch.builtin_plugins.checks.events import CreatedByChecks
from dwch.builtin_plugins.checks.paths import is_test
from dwch.hookspecs import CheckContext, CheckReport, DwchError, Git, Harness, Question, digest, name_some, one_line
from dwch.hookspecs.events import ChangedByChecks, ChangedFile, Committed, Verified

_NAME = "your-data"
_MOST_RECORDED, _LARGEST = 200, 2**22


def note_created(harness: Harness, untracked: Iterable[str], ignored_before: frozenset[str]) -> None:
    """Record the files that the checks have made. Those in an older ignored folder are not found."""
    places = [place for place in harness.get(Git).inventory().ignored - ignored_before if not is_built_folder(place)]
    files = {}
    for path in islice(filterfalse(is_built_file, chain(untracked, files_under(harness.root, places))), _MOST_RECORDED):
        with suppress(OSError, DwchError):
            if (harness.root / path).lstat().st_size <= _LARGEST and (present := _present(harness, path)):
                files[path] = present
    if files:
        harness.journal.record(CreatedByChecks(files))


def losses(harness: Harness, files: Iterable[ChangedFile]) -> list[ChangedFile]:
    """The deleted files, and the overwritten ones that git does not list. What the checks had written is no loss."""
    changed = [file for file in files if file.after != file.before]
    dirty = harness.get(Git).dirty() if any(file.after for file in changed) else {}
    if not (unseen := [file for file in changed if not file.after or file.path not in dirty]):
        return []
    products = {(file.path, file.after) for event in harness.journal.read(ChangedByChecks) for file in event.files}
    products.update(each for event in harness.journal.read(CreatedByChecks) for each in event.files.items())
    return [file for file in unseen if (file.path, file.before) not in products]


def report(ctx: CheckContext) -> list[CheckReport]:
    """A pass with a question about each loss of the task's checks, if there is any."""
    harness, own = ctx.harness, {file.path for file in ctx.change.files}
    files = (file for event in task_events(ctx, ChangedByChecks) for file in event.files if file.path not in own)
    first = {file.path: file for file in reversed(losses(harness, files))}
    if not first:
        return []
    # An approval was for the tests of that time.
    known = {*harness.get(Git).tracked(harness.root), *(() if any(map(is_test, own)) else _approved(harness))}
    if not (lost := [path for path in sorted(first.keys() - known) if _present(harness, path) != first[path].before]):
        return []
    reason = one_line(
        f"git has no copy of {name_some(lost, 10)}, which the checks or a running program deleted or overwrote; "
        "`dwch undo --all PATH` puts that back"
    )
    questions = tuple(Question(reason, path=path) for path in lost[:_MOST_RECORDED])
    return [CheckReport(name=_NAME, ok=True, output=reason, questions=questions)]


def _approved(harness: Harness) -> Iterator[str]:
    """The files about which dwch asked before a commit that the person then allowed."""
    latest: dict[str, Verified] = {}
    for event in harness.journal.read(Verified, Committed):
        if isinstance(event, Verified):
            latest[event.task] = event
        elif verdict := latest.pop(event.task, None):
            yield from (each.path for check in verdict.checks if check.name == _NAME for each in check.questions)


def _present(harness: Harness, path: str) -> str | None:
    state = harness.read(path)
    return digest(state.content) if state else None
