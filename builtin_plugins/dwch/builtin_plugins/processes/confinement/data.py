"""Data that dwch could not restore. It is closed to checks, or the person is asked once."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from dwch._support.git_paths import joined, split
from dwch.builtin_plugins.processes.plugin import WRITABLE
from dwch.hookspecs import Harness, digest, name_some, one_line

Data = Mapping[str, Sequence[str]]
"""As `Checkpoints.unsaved` returns it."""

_closed: list[dict[Path, str]] = []  # of all threads, as a plugin's check may start its programs in one


@contextmanager
def closing(harness: Harness, data: Data) -> Iterator[None]:
    root = harness.project.resolve()
    _closed.append(paths := {Path(os.path.normpath(root / path)): place for place in data for path in data[place]})
    try:
        yield
    finally:
        _closed.remove(paths)


def closed() -> dict[Path, str]:
    """The files and folders that are closed at present, each with the place that the person would allow."""
    return {path: place for paths in list(_closed) for path, place in paths.copy().items()}


def reopen(place: str) -> None:
    for paths in list(_closed):
        for path in [path for path in paths if paths[path] == place]:
            del paths[path]


def not_allowed(harness: Harness, unsaved: Data, widened: Collection[Path]) -> Data:
    """A setting that opens the home folder, or another above the project, was not meant for the project's data."""
    if not unsaved:
        return {}
    root = harness.project.resolve()
    allowed = {*(root / each for each in _answers(harness)), *(path for path in widened if path.is_relative_to(root))}
    left = {
        place: [path for path in paths if allowed.isdisjoint((root / path, *(root / path).parents))]
        for place, paths in unsaved.items()
    }
    return {place: paths for place, paths in left.items() if paths}


def ask(harness: Harness, places: Collection[str], reason: str) -> bool:
    names = one_line(name_some(list(places), 20))
    detail = f"dwch cannot restore this data: {names}\n{reason}"
    if not harness.approve("Let the model's code change or delete it, now and later?", detail=detail, risky=True):
        return False
    if is_answered_by_hand(harness):  # `--yes` is for one command
        allow(harness, places)
    return True


def allow(harness: Harness, places: Collection[str]) -> None:
    with harness.lock():
        harness.save(_answers_file(harness), joined(sorted({*_answers(harness), *places})))


def is_answered_by_hand(harness: Harness) -> bool:
    return harness.looping or not harness.yes


def how_to_allow(harness: Harness) -> str:
    return f"approve that at a terminal, or add it to {WRITABLE.name} in {harness.home / 'config.toml'}"


def _answers(harness: Harness) -> list[str]:
    return split(harness.load(_answers_file(harness)) or b"")


def _answers_file(harness: Harness) -> Path:
    """It is outside the project, where a host's shell could forge a yes."""
    return harness.home / "exposed-data" / digest(str(harness.project.resolve()))[:16]
