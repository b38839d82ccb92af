"""Holding a script to the path policy, which is possible only after it has run."""

import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dwch._support.git_paths import joined
from dwch._support.listings import shared_listings
from dwch._support.project_files import NotTextError, load_bytes
from dwch.builtin_plugins.safe.contract.path_policy import POLICY_NAME, is_only_outside
from dwch.builtin_plugins.safe.contract.storage import AUDIT, open_folder
from dwch.builtin_plugins.safe.events import ScriptRan
from dwch.builtin_plugins.safe.privacy.exposure import exposed_by
from dwch.builtin_plugins.safe.scripts import checkouts, ignored
from dwch.hookspecs import (
    Access,
    Change,
    Checkpoints,
    DwchError,
    FileChange,
    FileState,
    Git,
    Harness,
    Masks,
    Origin,
    PathPolicy,
    Ran,
    digest,
    name_some,
    one_line,
    read_text,
)
from dwch.hookspecs.constants import CONFIG_FILE, SCRIPT_LABEL, is_folder_conftest
from dwch.hookspecs.events import ChangedFile, Refused, RepositoriesMoved

_LISTED = 50
_UNREAD = "\ufffd".encode()
_MERGING = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")


@dataclass
class ScriptChanges:
    checkpoint: str
    """It was taken before the script ran."""
    kept: list[FileChange] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    """The reason for each path."""
    fault: str = ""
    """Why the refused changes could not be put back."""
    moved: dict[str, str] = field(default_factory=dict)
    """The present commit of each submodule or nested repository that is new, or at another commit."""

    def notes(self) -> list[str]:
        """What the person and the model must know besides the output."""
        if self.fault:
            heading = f"These changes break the path policy, and stay ({self.fault}):"
        else:
            heading = "These changes broke the path policy, and were put back:"
        kept = [Change((file,), Origin.REPLY).summary() for file in self.kept]
        return [
            *_listing(heading, self.reasons()),
            *_listing("Repositories that it added, or moved to another commit:", list(self.moved)),
            *_listing("Files that it changed:", kept),
        ]

    def reasons(self) -> list[str]:
        return [f"{path}: {reason}" for path, reason in self.refused.items()]

    def event(self, script: str, ran: Ran) -> ScriptRan:
        return ScriptRan(
            script=script,
            ok=not (self.refused or ran.code),
            code=ran.code,
            timed_out=ran.timed_out,
            output=ran.output,
            checkpoint=self.checkpoint,
            changed=tuple(file.path for file in self.kept),
            put_back=() if self.fault else tuple(self.refused),
        )


class ScriptMonitor:
    """Made before a script runs, and finished after. For the other arguments, see the `Scripts` service."""

    def __init__(
        self,
        harness: Harness,
        start: Mapping[str, Any] | None = None,
        known: Mapping[str, str | None] | None = None,
        *,
        goes_on: bool = False,
    ) -> None:
        self._harness = harness
        self._checkpoints = harness.get(Checkpoints)
        with shared_listings():
            self._before: str = start["checkpoint"] if start else self._checkpoints.create("before-run", automatic=True)
            self._ignored: dict[str, str] = start.get("ignored", {}) if start else ignored.identities(harness)
        self._audit = (open_folder(harness) or harness.store) / AUDIT  # dwch itself writes to it meanwhile
        self._checkouts = checkouts.Checkouts(**start["checkouts"]) if start else checkouts.look(harness)
        self._known = known or {}
        self._goes_on = goes_on
        self._began: int = start.get("began", int(time.time())) if start else int(time.time())
        self._head: str = start["head"] if start and "head" in start else harness.get(Git).head()

    @property
    def start(self) -> dict[str, Any]:
        files = {"checkpoint": self._before, "checkouts": vars(self._checkouts), "ignored": self._ignored}
        return files | {"began": self._began, "head": self._head}

    def forbidden(self) -> tuple[str, list[str]]:
        return self._before, [file.path for file in self.forbidden_changes()]

    def forbidden_changes(self) -> list[FileChange]:
        refused = self._refused(files := self.changed())
        refused |= self._takings.moves()
        return [file for file in files if file.path in refused]

    def finish(self) -> ScriptChanges:
        """Put back what the policies refuse, and give the rest to the task."""
        result = self.put_back_forbidden()
        if result.kept:
            self._harness.adopt(Change(tuple(result.kept), Origin.REPLY, label=SCRIPT_LABEL), self._before)
        if result.moved:
            old = self._checkouts.heads
            heads = tuple(ChangedFile(path, old.get(path), head) for path, head in result.moved.items())
            moved_event = RepositoriesMoved(tuple(result.moved), os.urandom(6).hex(), self._before, heads)
            self._harness.journal.record(moved_event)
        self.tell_masks(result.kept)
        return result

    def tell_masks(self, files: Sequence[FileChange]) -> None:
        """With the logs and the files of ignored repositories, of which a checkpoint reports no change."""
        if masks := self._harness.find(Masks):
            unreported = sorted(set(self._takings.changed()) - {file.path for file in files})
            then = self._checkpoints.read(self._before, unreported) if unreported else {}
            files = [*files, *(FileChange(path, state, self._present(path)) for path, state in then.items())]
            has_new_rules = any(file.path.endswith(".gitignore") for file in files)
            ignored = [file.path for file in files if has_new_rules and not file.after and file.path in self._ignored]
            change = Change(tuple(files), Origin.REPLY)
            masks.remember(change, checkpoint=self._before, commits=self._commits, base=self._head, ignored=ignored)

    def _present(self, path: str) -> FileState | None:
        """A log may be huge by now, or locked by its server. The masks lose nothing if they take it for deleted."""
        try:
            return FileState(load_bytes(self._harness.root, path))
        except NotTextError:
            return None

    def put_back_forbidden(self) -> ScriptChanges:
        untracked, taken = self._takings.untrack(), dict[str, str]()
        now = checkouts.look(self._harness)
        moved = (each for each in now.heads.items() if each not in self._checkouts.heads.items())
        result = ScriptChanges(self._before, moved={path: head for path, head in moved if not self._objection(path)})
        aside = self._recovered / "after"
        while True:
            result.kept = [file for file in self.changed() if not self._is_checkout(file, now, result.moved)]
            refused, existed = self._refused(result.kept), {file.path for file in result.kept if file.before}
            # The rules by which a file was withheld go back first. A move comes next, as it may be of the only copy.
            if not (taken or any(map(_holds_rules, refused))) and (taken := self._takings.move_back(existed, aside)):
                continue
            if not refused:
                break
            try:
                self._put_back(result, refused)
                now = checkouts.look(self._harness) if result.moved else now
            except DwchError as error:
                result.refused, result.fault = refused, f"they could not be put back: {error}"
                result.kept = [file for file in result.kept if file.path not in refused]
                break
        result.refused |= untracked | taken
        if result.refused:
            self._harness.journal.record(Refused("run", tuple(result.reasons())))
        return result

    def changed(self) -> list[FileChange]:
        def is_known(file: FileChange) -> bool:
            return file.path in self._known and self._known[file.path] == (file.after and digest(file.after.content))

        files = self._checkpoints.since(self._before, goes_on=self._goes_on).files
        return [file for file in files if self._harness.root / file.path != self._audit and not is_known(file)]

    def save_versions(self, files: Iterable[FileChange]) -> Path:
        """As plain files, because checkpoints are pruned, and a restore does not write a protected path."""
        for file in files:
            for side, state in (("before", file.before), ("after", file.after)):
                if state:
                    self._harness.save(self._recovered / side / file.path, state.content)
        return self._recovered

    @property
    def _recovered(self) -> Path:
        return self._harness.store / "recovered" / self._before

    @cached_property
    def _commits(self) -> list[str]:
        """Those made since the start, on any branch or none. One that was fetched is older."""
        options = ["--all", "--reflog", f"--max-age={self._began}", *([f"^{self._head}"] if self._head else [])]
        return self._harness.get(Git).run("rev-list", *options, "--").decode().split()

    @property
    def _takings(self) -> ignored.Takings:
        return ignored.Takings(self._harness, self._ignored)

    @property
    def _without_contract(self) -> Harness:
        """`--allow` is not for ignored data: to put back a database under a running server would damage it."""
        return self._harness.derive(hide=lambda record: isinstance(record, PathPolicy) and record.name == POLICY_NAME)

    def _is_checkout(self, file: FileChange, now: checkouts.Checkouts, moved: Collection[str]) -> bool:
        """Putting such a file back would leave its repository at the new commit, with the old files."""
        return not is_folder_conftest(file.path) and checkouts.checked_out_by(file, self._checkouts, now) in moved

    def _put_back(self, result: ScriptChanges, refused: dict[str, str]) -> None:
        if refused.keys() & result.refused.keys():
            raise DwchError("something keeps changing them")
        if not result.refused:  # a hand edit made while the script ran looks just like its work
            self._checkpoints.create("after-run", note="before forbidden changes were put back", automatic=True)
        now = {path: refused[path] for path in filter(_holds_rules, refused)} or refused
        inverse = tuple(self._inverse(file, result.moved) for file in result.kept if file.path in now)
        if edited := [file for file in result.kept if file.after and file.path in now]:
            folder, names = self.save_versions(edited), name_some([file.path for file in edited])
            self._harness.ui.warn(f"in case you edited {names} meanwhile, that version is in {folder / 'after'}")
        git = self._harness.get(Git)
        staged = [path for path, status in git.dirty().items() if path in now and status.endswith(" ")]
        self._harness.land(Change(inverse, Origin.HARNESS, label="put back"))
        # Or the next commit would take the forbidden version. But a merge must not drop the other side's work.
        with suppress(DwchError):  # git may be busy, and the files are back
            if staged and not git.run("rev-list", "--ignore-missing", "--no-walk", *_MERGING, "--"):
                git.run("reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=joined(staged))
        result.refused |= now
        self._harness = self._harness.refreshed()  # a conftest may have come back

    def _inverse(self, file: FileChange, moved: Collection[str]) -> FileChange:
        moved = () if is_folder_conftest(file.path) else moved
        return FileChange(file.path, file.after, checkouts.without_edits(self._harness, file, self._checkouts, moved))

    def _refused(self, files: Sequence[FileChange]) -> dict[str, str]:
        reasons = {file.path: self._objection(file.path) or self._exposure(file) or _garbling(file) for file in files}
        refused = {path: reason for path, reason in reasons.items() if reason}
        refused = self._takings.whole_copies(files, has_committed=bool(self._commits)) | refused
        # Undoing one end of a move alone would lose the file, or leave a private one in the open.
        ends = {_moved(file): file.path for file in files if file.path in refused}
        for file in files:
            arrived, content = _moved(file)
            if content and (other := ends.get((not arrived, content))):
                refused.setdefault(file.path, f"moved {'from' if arrived else 'to'} {other}")
        return refused

    def _exposure(self, file: FileChange) -> str:
        exposed = exposed_by(self._harness, file)
        return f"it would stop withholding {name_some(exposed)} from models" if exposed else ""

    def _objection(self, path: str) -> str:
        try:
            refusal = self._harness.judge(path, Access.WRITE)
            if refusal and path in self._ignored and is_only_outside(refusal):
                refusal = self._without_contract.judge(path, Access.WRITE)
        except DwchError as error:  # such as a conftest that the script has just written
            return str(error).partition("\n")[0]
        return refusal.reason if refusal else ""


def _listing(heading: str, items: list[str]) -> list[str]:
    more = [f"  and {len(items) - _LISTED} more"] if len(items) > _LISTED else []
    return [heading, *(f"  {one_line(item)}" for item in items[:_LISTED]), *more] if items else []


def _garbling(file: FileChange) -> str:
    """PowerShell and Node read any file as UTF-8, and write U+FFFD for each character that they could not read."""
    if not (file.before and file.after) or file.after.content.count(_UNREAD) <= file.before.content.count(_UNREAD):
        return ""
    before, after = read_text(file.before.content), read_text(file.after.content)
    if before and after and after.encoding.startswith("utf-8") and not before.encoding.startswith("utf-8"):
        return f"it was read as UTF-8 but is in {before.encoding}, so its text was garbled; edit it without a script"
    return ""


def _holds_rules(path: str) -> bool:
    """Such a file decides which others are seen and how they are judged, so it goes back first."""
    return path.rpartition("/")[2] == ".gitignore" or is_folder_conftest(path) or path == CONFIG_FILE


def _moved(file: FileChange) -> tuple[bool, bytes]:
    """Whether a file arrived or left, and its content. A file that stayed has none."""
    state = None if file.before and file.after else file.before or file.after
    return file.after is not None, state.content if state else b""
