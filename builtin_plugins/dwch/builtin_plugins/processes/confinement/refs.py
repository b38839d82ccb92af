"""Git's branches, tags and stash, where the system cannot close `.git` to a check."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from dwch.hookspecs import DwchError, Git, Harness, name_some, one_line
from dwch.hookspecs.events import Refused


@contextmanager
def watching_refs(harness: Harness) -> Iterator[None]:
    """A deleted one comes back. A moved one is only named, as taking it back could drop the person's own commit."""
    git = harness.get(Git)
    before = _refs(git)
    try:
        yield
    finally:
        now = _refs(git)
        for name in sorted(name for name in before.keys() & now.keys() if before[name] != now[name]):
            way_back = shlex.join(["git", "update-ref", name, before[name]])
            harness.ui.warn(one_line(f"{name} moved while the checks ran; if you did not do that: {way_back}"))
        if gone := sorted(before.keys() - now.keys()):
            lines = os.fsencode("".join(f"create {name} {before[name]}\n" for name in gone))
            git.run("update-ref", "--create-reflog", "-m", "dwch: put back after a check", "--stdin", stdin=lines)
            note = f"{one_line(name_some(gone))} was deleted while the checks ran, and dwch has put that back"
            harness.journal.record(Refused("confinement", (note,)))
            raise DwchError(note, hint="if you deleted it, do that again; otherwise tell the model with `dwch say`")


def _refs(git: Git) -> dict[str, str]:
    listed = git.run("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags", "refs/stash")
    return {name: commit for name, _, commit in (line.partition(" ") for line in map(os.fsdecode, listed.splitlines()))}
