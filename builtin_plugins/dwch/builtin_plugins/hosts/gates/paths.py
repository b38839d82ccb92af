"""Judging a path as a host's model wrote it."""

import os
from pathlib import Path

from dwch._support.paths import is_remote
from dwch._support.sensitive_names import holds_credentials
from dwch.builtin_plugins.hosts.gates import worktrees
from dwch.builtin_plugins.hosts.gates.session import Session
from dwch.builtin_plugins.hosts.setup.launching import host_files
from dwch.builtin_plugins.hosts.vault.shelf import projects_folder
from dwch.hookspecs import Access, Consent, Contracts, DwchError, Harness, Refusal, RefusedError, one_line

_CREDENTIALS = "withheld, because files of this name hold credentials"


def locate(session: Session, argument: str) -> tuple[Path, str | None]:
    """Where a path leads, and its name in the project. That is None if it lies outside."""
    if any(each == "\0" or "\ud800" <= each <= "\udfff" for each in set(argument)):
        raise RefusedError("the path holds a character that no file name can hold")
    place = session.cwd / os.path.expanduser(argument)
    if is_remote(session.cwd, str(place)):
        raise RefusedError(f"the path '{argument}' names another machine or a device")
    real = Path(os.path.realpath(place))
    if ".." in place.parts and real != Path(os.path.realpath(os.path.normpath(place))):
        raise RefusedError(f"the path '{argument}' goes back out of a symlink")
    worktrees.refuse_place(session.harness, real)
    try:
        return real, session.harness.relative(str(place))
    except DwchError:
        return real, None


def admit_read(session: Session, argument: str) -> str:
    """The question for the person, if the file is withheld. It raises `RefusedError` if no model may read it."""
    harness = session.harness
    real, path = locate(session, argument)
    reason = _withheld_outside(harness, real) if path is None else _withheld_inside(harness, path)
    return reason and f"Show {one_line(path or real)} to the model? It is {one_line(reason)}."


def _withheld_inside(harness: Harness, path: str) -> str:
    if not path or not (refusal := harness.judge(path, Access.READ)):
        return ""
    _refuse_if_forbidden(harness, path)
    return refusal.reason.partition(";")[0]


def _withheld_outside(harness: Harness, real: Path) -> str:
    """What the project ignores says nothing of such a file. Only its name and its place do."""
    _refuse_own_places(harness, real)
    if real.name:
        _refuse_if_forbidden(harness, real.name)
    return _CREDENTIALS if holds_credentials(real.as_posix(), tracked=False) else ""


def _refuse_if_forbidden(harness: Harness, path: str) -> None:
    consent = harness.find(Consent)
    if forbidden := consent.refusal(path) if consent else harness.judge(path, Access.READ):
        raise RefusedError(forbidden)


def admit_write(session: Session, argument: str) -> tuple[str | None, str]:
    """The path in the project, or None and a question for the person. It raises `RefusedError` if it is forbidden."""
    harness = session.harness
    real, path = locate(session, argument)
    if any(_same(real, file.path) for file in host_files(harness)):
        raise RefusedError(Refusal("only the person can change the settings that connect dwch", path=argument))
    _refuse_own_places(harness, real)
    if path is not None:
        if refusal := harness.judge(path, Access.WRITE):
            raise RefusedError(refusal)
        return path, ""
    if session.host and any(real.is_relative_to(folder.resolve()) for folder in session.host.own_folders):
        return None, ""
    if (contracts := harness.find(Contracts)) and contracts.is_open:
        raise RefusedError(Refusal("outside the project, and so outside the contract", path=argument))
    return None, f"Write {one_line(real)}? It is outside the project, so dwch cannot undo that."


def _refuse_own_places(harness: Harness, real: Path) -> None:
    for folder in (harness.home.resolve(), projects_folder(harness).resolve()):
        if real.is_relative_to(folder) and not harness.project.is_relative_to(folder):
            raise RefusedError("the person's dwch folder is off limits")
    if ".git" in map(str.casefold, real.parts[len(harness.root.parts) if real.is_relative_to(harness.root) else 0 :]):
        raise RefusedError("a .git directory is off limits")


def _same(real: Path, other: Path) -> bool:
    return str(real).casefold() == os.path.realpath(other).casefold()
