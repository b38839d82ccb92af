"""Git's objects, index and logs, while `.git` is open to the model's code.

Git replaces or extends these files, and never rewrites one. So a hard link is as good as a copy, and takes no space.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from dwch._support import durable_files, mirrors
from dwch._support.removal import delete, delete_folder
from dwch.builtin_plugins.processes.confinement import outside, refs
from dwch.hookspecs import DwchError, Git, Harness, digest

_ORIGIN = "origin"
_MARK = "dwch-kept"  # it tells a repository that was made anew from one whose history was rewritten
_HEADING = b"dwch has kept links to this history, with these commits at the tips:"
_LARGEST_MARK = 2**28
_STORE = "dwch/"
_OBJECT = re.compile(r"^(?!dwch/)(?:.*/)?objects/(?:[0-9a-f]{2}/[0-9a-f]{38,}|pack/pack-\w+\.(?:pack|idx))$")
_UNFINISHED = re.compile(r"\.lock$|(?:^|/)objects/(?:.*/)?tmp_")
_CHECKPOINTS = re.compile(r"dwch(?:/projects(?:/[^/]+)?)?(?:/checkpoints(?:/(?!ignored/links).*)?)?")


def keep(harness: Harness, git: Path, *, with_checkpoints: bool = False) -> None:
    """Call it before a program runs. While another one runs, that may have done harm already, so the links stay."""

    def is_kept(name: str) -> bool:
        return _is_gits(name) or (with_checkpoints and bool(_CHECKPOINTS.fullmatch(name)))

    if outside.records(harness):
        return
    place = _place(harness, git)
    try:
        if not place.exists():
            durable_files.save(place / _ORIGIN, os.fsencode(git), synced=False)
            durable_files.restrict(outside.folder(harness))
            _delete_orphans(place.parent)
            if git.stat().st_dev != place.stat().st_dev:
                harness.ui.note(f"the model's code could delete {git}, so dwch keeps a copy in {place}")
        elif is_destroyed(harness, git):  # the person may have meant it, but these links can be the only copy
            earlier = (place / "git").rename(place / f"earlier-{os.urandom(4).hex()}")
            harness.ui.warn(f"{git} has a new history; the earlier one is in {earlier}, until you delete that folder")
        mark = b"\n".join([_HEADING, *sorted(set(refs.look(harness, git).commits.values())), b""])
        if durable_files.load(git / _MARK, limit=_LARGEST_MARK) != mark:
            durable_files.save(git / _MARK, mark, synced=False)
        mirrors.mirror(git, place / "git", is_kept, _link)
    except OSError as error:  # as inside another confinement
        harness.ui.warn(f"dwch cannot keep a copy of git's history while the model's code runs: {error}")


def is_destroyed(harness: Harness, git: Path) -> bool:
    if not (mark := _place(harness, git) / "git" / _MARK).exists():
        return False
    if not all((git / name).exists() for name in ("HEAD", "objects", "refs")):
        return True
    with suppress(DwchError):  # git may only refuse a setting
        if not (git / _MARK).exists():
            return any(_missing(harness, git, mark.read_bytes().splitlines()[1:]))
        missing = _missing(harness, git, list(refs.look(harness, git).commits.values()))
        return bool(missing) and all(missing)
    return False


def put_back(harness: Harness, git: Path) -> str:
    """For one that `is_destroyed`. It says what it did. What stood in its place may be the person's, and is kept."""
    copy, aside = _place(harness, git) / "git", git / _STORE / "recovered" / f"git-{os.urandom(4).hex()}"
    kept, present = mirrors.files_in(copy), mirrors.files_in(git, _is_gits)
    for name in (name for name, _ in present.items() - kept.items() if not _OBJECT.search(name)):
        mirrors.copy_file(git, aside, name)
        delete(git / name)
    for name in (name for name in kept if not os.path.lexists(git / name)):
        mirrors.copy_file(copy, git, name, _link)
    for folder in ("objects", "refs"):  # git needs them even if they are empty
        (git / folder).mkdir(exist_ok=True)
    if (git / _STORE).is_dir():
        durable_files.restrict(git / _STORE)
    note = f"git's history in {git} was deleted while the model's code ran, and dwch has put that back"
    note += f"; what stood in its place is in {aside}" if aside.exists() else ""
    return f"{note}. Only the person can begin a new history, at their own terminal"


def put_back_objects(harness: Harness, git: Path) -> None:
    """A check may have pruned those of a branch that it deleted. What `git gc` has only packed does no harm."""
    copy = _place(harness, git) / "git"
    for name in filter(_OBJECT.search, mirrors.files_in(copy).keys() - mirrors.files_in(git, _is_gits).keys()):
        mirrors.copy_file(copy, git, name, _link)


def _missing(harness: Harness, git: Path, commits: list[bytes]) -> list[bool]:
    answers = harness.get(Git).run("--git-dir", str(git), "cat-file", "--batch-check", stdin=b"\n".join(commits))
    return [answer.endswith(b" missing") for answer in answers.splitlines()]


def _place(harness: Harness, git: Path) -> Path:
    return outside.folder(harness) / "history" / digest(repr(git))[:16]


def _is_gits(name: str) -> bool:
    return not (f"{name}/".startswith(_STORE) or _UNFINISHED.search(name))


def _link(source: Path, target: Path) -> None:
    """Another disk can hold no link."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _delete_orphans(folder: Path) -> None:
    for origin in folder.glob(f"*/{_ORIGIN}"):
        with suppress(OSError):
            if not os.path.exists(os.path.dirname(origin.read_bytes())):
                delete_folder(origin.parent)
