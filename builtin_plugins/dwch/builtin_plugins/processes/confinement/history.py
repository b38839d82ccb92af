"""Git's objects, index and logs, while `.git` is open to a program: a script, or a check on some systems.

Git replaces or extends these files, and never rewrites one. So a hard link is as good as a copy, and takes no space.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from dwch._support import durable_files, mirrors
from dwch._support.removal import delete_folder
from dwch.builtin_plugins.processes.confinement import outside
from dwch.builtin_plugins.processes.confinement.refs import Refs
from dwch.hookspecs import DwchError, Git, Harness, digest

_ORIGIN = "origin"
_OBJECT = re.compile(r"(?:^|/)objects/(?:[0-9a-f]{2}/[0-9a-f]{38,}|pack/pack-\w+\.(?:pack|idx))$")
_NOT_KEPT = re.compile(r"^dwch$|\.lock$|(?:^|/)tmp_")  # another guard has the store


def keep(harness: Harness, git: Path) -> None:
    """Call it before a program runs. While another one runs, that may have done harm already, so the links stay."""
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
        mirrors.mirror(git, place / "git", _is_kept, _link)
    except OSError as error:  # as inside another confinement
        harness.ui.warn(f"dwch cannot keep a copy of git's history while the model's code runs: {error}")


def put_back(harness: Harness, before: Refs) -> None:
    """It raises if the repository was destroyed. `git gc` also takes objects away, but not the branches' commits."""
    git = before.path
    copy = _place(harness, git) / "git"
    kept, present = mirrors.files_in(copy), mirrors.files_in(git, _is_kept)
    lost = set(filter(_OBJECT.search, kept.keys() - present.keys()))
    is_destroyed = ("HEAD" in kept and "HEAD" not in present) or (bool(lost) and _lacks_all_commits(harness, before))
    whole = (kept.keys() - present.keys()) | ({"HEAD", "index"} & kept.keys())
    for name in whole if is_destroyed else () if before.may_change else lost:
        mirrors.copy_file(copy, git, name, _link)
    if is_destroyed:
        (git / "refs").mkdir(exist_ok=True)  # git needs it even if it is empty
        raise DwchError(
            f"git's history in {git} was deleted while the model's code ran, and dwch has put that back",
            hint='if the model\'s code is wrong: dwch say "WHAT TO DO INSTEAD"',
        )


def _lacks_all_commits(harness: Harness, before: Refs) -> bool:
    with suppress(DwchError):  # then git no longer takes the folder for a repository
        options = ("--git-dir", str(before.path), "cat-file", "--batch-check")
        answers = harness.get(Git).run(*options, stdin=b"\n".join(before.commits.values())).splitlines()
        return bool(answers) and all(answer.endswith(b" missing") for answer in answers)
    return True


def _place(harness: Harness, git: Path) -> Path:
    return outside.folder(harness) / "history" / digest(repr(git))[:16]


def _is_kept(name: str) -> bool:
    return not _NOT_KEPT.search(name)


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
