"""Git's branches, tags and stash, where the system cannot close `.git` to a check."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from dwch.hookspecs import DwchError, Git, Harness, name_some, one_line
from dwch.hookspecs.events import Refused

_KINDS = ("refs/heads/", "refs/tags/")


class Refs(Struct):
    """Of bytes, as a name need not be UTF-8."""

    folder: bytes
    commits: dict[bytes, bytes]
    stash: dict[bytes, bytes]
    """The message of each entry, by its commit. The oldest comes first."""
    may_change: bool = False
    """The program is a script that the person has approved, so only the loss of the whole history is put back."""

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(self.folder))


def look(harness: Harness, folder: Path) -> Refs:
    """The usual layout is read without git, which takes 30 ms to start on Windows."""
    if (folder / "reftable").is_dir():
        git = harness.get(Git)
        lines = git.run("for-each-ref", "--format=%(objectname) %(refname)", *_KINDS).splitlines()
        entries = git.run("stash", "list", "--format=%H %gs").splitlines()[::-1]
        stash = dict(entry.partition(b" ")[::2] for entry in entries)
    else:  # in this order, as `git gc` may be moving a ref into `packed-refs`
        files = (file for kind in _KINDS for file in (folder / kind).rglob("*") if file.suffix != ".lock")
        loose = [_read(file).strip() + b" " + os.fsencode(file.relative_to(folder).as_posix()) for file in files]
        lines = [*_read(folder / "packed-refs").splitlines(), *loose]
        entries = _read(folder / "logs/refs/stash").splitlines()
        stash = {entry.split()[1]: entry.partition(b"\t")[2] for entry in entries if entry.split()[1:]}
    pairs, kinds = (line.partition(b" ") for line in lines), tuple(map(os.fsencode, _KINDS))
    commits = {name: commit for commit, _, name in pairs if commit.isalnum() and name.startswith(kinds)}
    return Refs(os.fsencode(folder), commits, stash)


def deleted(harness: Harness, before: Refs) -> list[str]:
    return [] if before.may_change else _names(_missing(before, look(harness, before.path)))


def put_back(harness: Harness, before: Refs, *, name_moved: bool = True) -> None:
    """A moved one is only named, as taking it back could drop the person's own commit."""
    git, now = harness.get(Git), look(harness, before.path)
    for name, commit in before.commits.items() if name_moved else ():
        if now.commits.get(name, commit) != commit:
            way_back = shlex.join(["git", "update-ref", ref := os.fsdecode(name), commit.decode()])
            harness.ui.warn(one_line(f"{ref} moved while the checks ran; if you did not do that: {way_back}"))
    gone = _missing(before, now)
    if lines := b"".join(b"create %s %s\n" % each for each in gone.commits.items()):
        git.run("update-ref", "--create-reflog", "-m", "dwch: put back after a check", "--stdin", stdin=lines)
    for commit, message in gone.stash.items():
        git.run("stash", "store", f"--message={message.decode(errors='replace')}", commit.decode())
    if names := _names(gone):
        note = f"{one_line(name_some(names))} was deleted while the checks ran, and dwch has put that back"
        harness.journal.record(Refused("confinement", (note,)))
        raise DwchError(note, hint="if you deleted it, do that again; otherwise tell the model with `dwch say`")


def _missing(before: Refs, now: Refs) -> Refs:
    commits = {name: commit for name, commit in before.commits.items() if name not in now.commits}
    return Refs(before.folder, commits, {each: text for each, text in before.stash.items() if each not in now.stash})


def _names(refs: Refs) -> list[str]:
    stashed = (f"the stash entry {commit[:7].decode()}" for commit in refs.stash)
    return [*sorted(map(os.fsdecode, refs.commits)), *stashed]


def _read(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""
