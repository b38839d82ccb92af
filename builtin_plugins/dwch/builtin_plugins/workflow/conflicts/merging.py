"""Carrying a task's change of a file over to another version of that file."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from dwch.hookspecs import FileState, Git, Harness

_CONFLICT_COUNTS = range(128)  # the exit codes of `git merge-file` that are no error


@dataclass(frozen=True)
class Merged:
    file: FileState | None
    marked: bool = False
    """It has both sides of a conflict, between markers."""
    failed: bool = False
    """One file cannot hold both sides, so it is the present version."""


def merge(harness: Harness, base: FileState | None, own: FileState | None, now: FileState | None) -> Merged:
    """The task has made `own` from `base`."""
    if _same(now, own):
        return Merged(now)
    if _same(now, base):
        return Merged(own)
    if not now or not own or any(each.symlink or b"\0" in each.content for each in (now, own, base or now)):
        return Merged(now, failed=True)
    texts = [base.content if base else b"", own.content]
    if base and (b"\r\n" in now.content) != (b"\r\n" in base.content):  # a checkout may have changed the endings
        ending = b"\r\n" if b"\r\n" in now.content else b"\n"
        texts = [text.replace(b"\r\n", b"\n").replace(b"\n", ending) for text in texts]
    with TemporaryDirectory(dir=harness.store) as folder:
        files = [Path(folder, name) for name in ("now", "base", "own")]
        for file, text in zip(files, [now.content, *texts], strict=True):
            file.write_bytes(text)
        command = ("merge-file", "--stdout", "--diff3", "-L", "now", "-L", "before", "-L", "paused task")
        content = harness.get(Git).run(*command, *map(str, files), ok=_CONFLICT_COUNTS)
    opener = b"<<<<<<< now"
    marked = content.count(opener) > now.content.count(opener) + own.content.count(opener)
    mode = own.mode if base and base.executable != own.executable else now.mode
    return Merged(FileState(content, mode), marked=marked)


def _same(one: FileState | None, other: FileState | None) -> bool:
    """As git sees it, since a checkout does not keep the other permissions."""
    if not one or not other:
        return one == other
    return (one.content, one.executable, one.symlink) == (other.content, other.executable, other.symlink)
