"""What a check has written. Like a script, it may have copied any withheld data."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from dwch._support.clock import seconds
from dwch._support.digests import digest_of
from dwch._support.ignored_files import is_built_file
from dwch._support.project_files import content_of
from dwch._support.sensitive_names import is_picture
from dwch._support.stamps import CLOCK_TICK_SECONDS
from dwch.builtin_plugins.secrets.authors import latest_program
from dwch.builtin_plugins.secrets.candidates import find_candidates, is_log
from dwch.builtin_plugins.secrets.lines import distinctive_lines
from dwch.builtin_plugins.secrets.masks import readings_of
from dwch.builtin_plugins.secrets.memory import noting
from dwch.builtin_plugins.secrets.withheld import SAVED, ignored_files
from dwch.hookspecs import MAX_FILE_BYTES, OWN_FOLDER, Change, Checkpoints, FileChange, FileState, Git, Harness, digest
from dwch.hookspecs.events import Changed, ChangedFile, WrittenByChecks

_OWN = f"{OWN_FOLDER}/"
_SURELY_WATCHED = 5000  # by the checkpoint before a program


def after_program(harness: Harness, change: Change) -> Change:
    """Note the files that it wrote. Return its change with the logs, of which a checkpoint reports no rewrite."""
    made, written = {file.path for file in change.files if file.after}, _written(harness, change)
    if not (point := latest_program(harness)) or not (checkpoints := harness.find(Checkpoints)):
        return change
    logs = [path for path in checkpoints.ignored_data(point.id) if is_log(path) and not SAVED.match(path)]
    if not (logs := [path for path in logs if path not in made and not path.startswith(_OWN)]) and not written:
        return change
    _note_moved(harness, written, change, seconds(point.at))
    landed = {file.path for each in harness.journal.read(Changed, since=point.at) for file in each.files}
    if written := [file for file in written if file.path not in landed]:  # as those of a script have
        files = (ChangedFile(file.path, digest_of(file.before), digest_of(file.after)) for file in written)
        harness.journal.record(WrittenByChecks(checkpoint=point.id, files=tuple(files)))
        _note_pictures(harness, written, change)
    logs = [path for path in logs if (status := _status(harness, path)) and status.st_mtime >= seconds(point.at)]
    then = checkpoints.read(point.id, logs) if logs else {}
    now = {path: FileState(content_of(harness.root / path, MAX_FILE_BYTES)) for path in then}
    return replace(change, files=(*change.files, *(FileChange(path, then[path], now[path]) for path in then)))


def uncommitted_products(harness: Harness, change: Change) -> list[FileChange]:
    """A switch of branches writes many files, and none of them is a copy."""
    written = _written(harness, change)
    dirty = harness.get(Git).dirty() if written else {}
    return [file for file in written if file.path in dirty]


def _written(harness: Harness, change: Change) -> list[FileChange]:
    made = {file.path: file for file in change.files if file.after and not is_built_file(file.path)}
    return [made[path] for path in harness.readable(made) if not path.startswith(_OWN)] if made else []


def _note_moved(harness: Harness, written: list[FileChange], change: Change, began: float) -> None:
    """Among very many ignored files, dwch cannot see which one was moved. But a moved file keeps its old time."""
    old = [
        file
        for file in written
        if (status := _status(harness, file.path)) and status.st_mtime < began - CLOCK_TICK_SECONDS
    ]
    known = {file.before.content for file in change.files if file.before} if old else set()
    moved = {file.path: file.after.content for file in old if file.after and file.after.content not in known}
    if moved and any(islice(ignored_files(harness, None), _SURELY_WATCHED, None)):
        with noting(harness) as spread:
            spread.pictures |= {digest(content) for path, content in moved.items() if is_picture(path)}
            for path, content in moved.items():
                lines = distinctive_lines("\n".join(readings_of(harness, path, content)))
                spread.lines.setdefault(f"the original of {path}", set()).update(lines)


def _note_pictures(harness: Harness, written: list[FileChange], change: Change) -> None:
    """A host shows them to its model, and no mask can hide them. One that a public file has too is no secret."""
    if not (pictures := {file.after.content for file in written if file.after and is_picture(file.path)}):
        return
    found, sizes = find_candidates(harness), set(map(len, pictures))
    contents = {file.path: file.before.content if file.before else b"" for file in change.files}
    for path in (*found.other_files, *found.settings_files):
        if path not in contents and (status := _status(harness, path)) and status.st_size in sizes:
            contents[path] = content_of(harness.root / path, status.st_size)
    holders = {path: content for path, content in contents.items() if content and content in pictures}
    if copied := set(holders.values()).difference(holders[path] for path in harness.readable(holders)):
        with noting(harness) as spread:
            spread.pictures |= set(map(digest, copied))


def _status(harness: Harness, path: str) -> os.stat_result | None:
    with suppress(OSError):
        return os.stat(harness.root / path)
    return None
