"""New files that git ignores. The checks saw them, but the commit would lack them."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse, islice

from dwch._support.clock import seconds
from dwch._support.ignored_files import files_under, is_built_folder
from dwch._support.mentions import is_named
from dwch.builtin_plugins.workflow.commits import owned
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges
from dwch.hookspecs import Checkpoints, PhaseKind, Question, name_some, one_line
from dwch.hookspecs.constants import SCRIPT_LABEL
from dwch.hookspecs.events import Changed, CheckpointTaken, Said

_MOST_EXAMINED = 20_000  # an ignored folder may hold millions of files


def questions(work: TaskChanges) -> list[Question]:
    """There is none about a file that the person named, or that was there and ignored before."""
    workspace, phase = work.workspace, work.workspace.state.phase
    if not workspace.commits:
        return []
    new = (file for file in work.change.files if file.after and not file.before)
    paths = [file.path for file in new if file.path in work.uncommitted and file.moved_from not in work.uncommitted]
    if not (paths := [*paths, *_from_scripts(work, _ignored_files(work))]):
        return []
    said = [*([phase.goal] if work.task.kind is PhaseKind.ASK else []), *(each.text for each in work.events(Said))]
    words, paths = " ".join(said), [path for path in paths if path not in phase.paths]
    paths = [path for path in paths if not is_named(path, words, joiners="./@+-") and not owned.is_own(workspace, path)]
    reason = f"git ignores the new {name_some(paths, 10)}, which the commit lacks unless you `git add -f` and verify"
    return [Question(one_line(reason), path=path) for path in paths]


def forced_in(work: TaskChanges) -> list[str]:
    """A script's ignored files that the person has added with `git add -f`. They belong in the task's commit."""
    return list(_from_scripts(work, (path for path, status in work.dirty.items() if status == "A ")))


def _ignored_files(work: TaskChanges) -> Iterator[str]:
    places = sorted(place for place in work.workspace.git.inventory().ignored if not is_built_folder(place))
    yield from islice(files_under(work.workspace.harness.root, places), _MOST_EXAMINED)


def _from_scripts(work: TaskChanges, candidates: Iterable[str]) -> Iterator[str]:
    """No change lists the ignored files that a script creates. Those count that look like the project's sources."""
    harness, git, undone = work.workspace.harness, work.workspace.git, work.undone()
    scripts = [each for each in work.events(Changed) if each.label == SCRIPT_LABEL and each.id not in undone]
    if not scripts:
        return
    points = harness.journal.read(CheckpointTaken, since=work.workspace.state.phase.opened_at)
    starts = {point.id: point.at for point in points}
    runs = [(seconds(starts.get(each.checkpoint, each.at)), seconds(each.at)) for each in scripts]
    suffixes = {posixpath.splitext(path)[1] for path in git.tracked(harness.root)} - {""}
    # The files of a moved folder keep their times.
    deleted = (file for file in work.change.files if not file.after)
    gone = {(posixpath.basename(file.path), file.before.content) for file in deleted if file.before}
    names = {name for name, _ in gone}
    checkpoints = harness.find(Checkpoints)
    older = set(checkpoints.ignored_data(scripts[0].checkpoint)) if checkpoints else set()
    older_folders = set(map(posixpath.dirname, older))
    for path in filterfalse(older.__contains__, candidates):
        name = posixpath.basename(path)
        with suppress(OSError):
            is_moved = name in names and (name, (harness.root / path).read_bytes()) in gone
            status = (harness.root / path).lstat()
            # A copy may keep its original's time. Among older ignored files, such a file has only been renamed.
            made = status.st_mtime if posixpath.dirname(path) in older_folders else status.st_ctime
            is_made = posixpath.splitext(name)[1] in suffixes and any(start <= made <= end for start, end in runs)
            if (is_moved or is_made) and path not in work.paths:
                yield path
