"""The guard against changing what the chat has not seen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from posixpath import commonpath

from dwch._support.conventions import repository_top
from dwch.builtin_plugins.replies.applying.history import ChangeHistory
from dwch.builtin_plugins.replies.guards.seen_files import SeenFiles, Version
from dwch.hookspecs import (
    Change,
    DwchError,
    Excerpts,
    FileChange,
    Git,
    Harness,
    Origin,
    Question,
    Refusal,
    Section,
    digest,
    one_line,
)
from dwch.hookspecs.events import Changed

_UNSEEN = "has uncommitted content that this chat was not shown"
_NEVER_SHOWN = "already exists, and this chat was not shown it; read it before you replace it, or choose another name"
_NOT_CHECKED_OUT = "already exists in git, outside the sparse checkout; choose another name, or ask for the file"
_CHANGED = "has changed since this chat saw it, so replacing or deleting it would lose that work"
_PERHAPS_UNSEEN = "would lose uncommitted lines that the chat has seen only in the last paste-back"
_PARTIAL = "was shown to this chat only in part, so it can be changed only with EDIT"


def judge(harness: Harness, change: Change) -> Iterator[Refusal | Question]:
    return filter(None, map(_Guard(harness, change).judge, change.files))


class _Guard:
    """Git and the whole journal are slow to read, so each is read only if a verdict depends on it."""

    def __init__(self, harness: Harness, change: Change) -> None:
        self._harness = harness
        self._change = change
        self._history = ChangeHistory(harness)

    def judge(self, file: FileChange) -> Refusal | Question | None:
        if not file.before:
            return Refusal(_NOT_CHECKED_OUT, path=file.path) if self._tags.get(file.path, "").upper() == "S" else None
        reason = self._objection(file, file.before.content) if file.before.content.strip() else ""
        if reason:
            return Refusal(reason, path=file.path, evidence=self._evidence(file.path))
        return Question(one_line(f"{file.path} {_PERHAPS_UNSEEN}"), path=file.path) if self._may_lose(file) else None

    def _may_lose(self, file: FileChange) -> bool:
        """A model may send its stale file again, although the paste-back has shown it the person's edit."""
        if not (self._change.reply and file.replaced and file.before):
            return False
        version = file.path, digest(file.before.content)
        if version not in self._seen.news or version in self._recently_written:
            return False
        committed = self._harness.get(Git).content(file.path) if file.path in self._tags else None
        kept = _lines(committed or b"") | _lines(file.after.content if file.after else b"")
        return not _lines(file.before.content) <= kept

    def _objection(self, file: FileChange, content: bytes) -> str:
        version = (file.path, digest(content))
        seen = self._seen.saw(version)
        if file.replaced and not self._seen.saw_all(version, content):
            if file.path in self._seen.paths:
                return _PARTIAL if seen else _CHANGED
            if file.after:  # a DELETE says that it removes a file, but a FILE may be meant to create one
                return _NEVER_SHOWN
        if seen or file.path in self._committed or version in self._recently_written or version in self._ever_written:
            return ""
        return _UNSEEN

    @cached_property
    def _seen(self) -> SeenFiles:
        return SeenFiles(self._harness, self._change.reply)

    @cached_property
    def _recently_written(self) -> set[Version]:
        return _written_by_dwch(self._history.recent)

    @cached_property
    def _ever_written(self) -> set[Version]:
        return _written_by_dwch(self._history.all)

    @cached_property
    def _committed(self) -> set[str]:
        """Git's status says nothing of ignored files, or of those that it was told to assume unchanged."""
        paths = [file.path for file in self._change.files if file.before]
        watched = {path for path in paths if self._tags.get(path) == "H"}
        return watched - set(self._harness.get(Git).dirty(*paths))

    @cached_property
    def _tags(self) -> dict[str, str]:
        """The letter of each path in git's index. H is an ordinary file, and S is one that a checkout skips."""
        if not repository_top(self._harness.root):
            return {}
        common = commonpath([file.path for file in self._change.files]) or "."
        return {item[2:]: item[0] for item in self._harness.get(Git).listing("ls-files", "-z", "-v", "--", common)}

    def _evidence(self, path: str) -> tuple[Section, ...]:
        """The file as it stands, if the chat may read it."""
        excerpts = self._harness.find(Excerpts)
        with suppress(DwchError):
            return (excerpts.section(path),) if excerpts and self._harness.readable([path]) else ()
        return ()


def _lines(content: bytes) -> set[bytes]:
    return set(filter(None, map(bytes.strip, content.splitlines())))


def _written_by_dwch(changes: Sequence[Changed]) -> set[Version]:
    """A restore may bring back the person's own work, so it does not count."""
    return {(file.path, file.after) for change in changes if change.origin != Origin.RESTORE for file in change.files}
