"""What a task has changed so far, worked out from the journal and the files."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from dwch.builtin_plugins.workflow.commits import modes
from dwch.builtin_plugins.workflow.commits.index import hidden_from_status
from dwch.builtin_plugins.workflow.events import MessageProposed, WorkBegan, WorkRewritten
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks import deviations
from dwch.builtin_plugins.workflow.tasks.rewrites import digest_without_layout
from dwch.hookspecs import (
    Applier,
    Change,
    Checkpoints,
    Consent,
    DwchError,
    FileChange,
    FileState,
    Harness,
    Origin,
    PhaseKind,
    Task,
    digest,
    name_some,
)
from dwch.hookspecs.constants import SCRIPT_LABEL
from dwch.hookspecs.events import (
    Changed,
    Committed,
    CommittedFile,
    Event,
    NetFile,
    RepositoriesMoved,
    RolledBack,
    Said,
    Undone,
    Verified,
    net_change,
)

E = TypeVar("E", bound=Event)


def note_beginning(workspace: Workspace) -> None:
    """Note the person's uncommitted files, so that they can later be told from the next task's."""
    carried = workspace.state.plan.carried if workspace.state.phase.kind == "development" else []
    dirty = {path: _stamp(workspace, path) for path in workspace.git.dirty() if path not in carried}
    workspace.harness.journal.record(WorkBegan(dirty))


def _stamp(workspace: Workspace, path: str) -> str:
    """It has no inode or change time: a copy of the project must not make the person's files look newly edited."""
    try:
        status = (workspace.harness.root / path).lstat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def ends_with_commit(workspace: Workspace) -> bool:
    """Whether a task of the phase was committed, and nothing has been said, applied or rolled back since."""
    events = workspace.harness.journal.read(Committed, RolledBack, Said, Changed, since=workspace.state.phase.opened_at)
    events = [event for event in events if not isinstance(event, Changed) or _is_from_model(event)]
    # An `ask` can only have resolved the conflicts of a rebase, which has no bearing on this phase.
    return bool(events) and isinstance(events[-1], Committed) and events[-1].task_kind != PhaseKind.ASK


def _is_from_model(change: Changed) -> bool:
    return not change.root and change.origin in (Origin.REPLY, Origin.EXECUTOR)


def from_checkpoints(harness: Harness, written: Mapping[str, CommittedFile | NetFile]) -> dict[str, FileState]:
    """The files of `TaskChanges.written` as the task found them, as far as checkpoints still hold them."""
    wanted = defaultdict(list)
    for path, file in written.items():
        if file.before and file.checkpoint:
            wanted[file.checkpoint].append(path)
    saved: dict[str, FileState] = {}
    checkpoints = harness.find(Checkpoints) if wanted else None
    for checkpoint, paths in wanted.items():
        with suppress(DwchError):  # it was dropped, or is damaged
            saved |= checkpoints.read(checkpoint, paths) if checkpoints else {}
    return saved


class TaskChanges:
    def __init__(self, workspace: Workspace, task: Task) -> None:
        self.workspace = workspace
        self._harness = workspace.harness
        self.task = task
        self.apart: Collection[str] = ()
        """The files in which the person's earlier edits stay out of the commit."""

    def events(self, kind: type[E]) -> list[E]:
        """The task's own events of a kind, since it was last committed."""
        return [event for event in self._uncommitted_events if event.task == self.task.id and isinstance(event, kind)]

    def verdict(self) -> Verified:
        """The task's latest verification."""
        return next(reversed(self.events(Verified)), Verified(False, "", (), ()))

    def caveats(self) -> list[str]:
        apart = f"the checks ran with uncommitted edits to {name_some(list(self.apart))}, which this commit lacks"
        return [*self.verdict().caveats, *([apart] if self.apart else ())]

    def outcome(self, accepted: Collection[str] = ()) -> str:
        """What the latest verification is worth. `accepted` names the checks that failed. A plan needs no tests."""
        verdict = self.verdict()
        if accepted or self.caveats():
            return "accepted" if accepted else "partial"
        return "verified" if verdict.ran_code or self.task.kind is PhaseKind.PLANNING else "untested"

    @property
    def last_commit(self) -> Committed | None:
        """That of any task of the phase."""
        return next((event for event in reversed(self._history) if isinstance(event, Committed)), None)

    @cached_property
    def dirty(self) -> dict[str, str]:
        return self.workspace.git.dirty()

    @cached_property
    def change(self) -> Change:
        befores = self._earlier() | {path: self._committed(path) for path in self._by_hand()}
        sources = {path: file.moved_from for path, file in self._net.items()}
        read = self._harness.read
        files = (FileChange(path, old, read(path), moved_from=sources.get(path, "")) for path, old in befores.items())
        changed = tuple(file for file in files if _differs(file) or file.path in self.executable)
        return Change(changed, Origin.REPLY, label=self.task.id)

    @cached_property
    def executable(self) -> dict[str, bool]:
        """The task's changes of mode that git cannot see on the disk."""
        harness = self._harness
        any_asked = any(file.executable is not None for change in self.events(Changed) for file in change.files)
        applier = harness.find(Applier) if any_asked else None
        sources = {path: file.moved_from for path, file in self._net.items() if file.moved_from}
        unseen = modes.unseen(self.workspace.git, applier.modes(self.task.id) if applier else {}, sources)
        return {path: mode for path, mode in unseen.items() if harness.read(path)}

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.change.files]

    @property
    def files(self) -> dict[str, FileState | None]:
        """As they were when this view first read them."""
        return {file.path: file.after for file in self.change.files}

    def written(self) -> dict[str, CommittedFile]:
        """The paths that a reply changed, with their digests before and after the task."""
        return {
            path: CommittedFile(net.before, digest(file.content) if file else None, net.checkpoint)
            for path, file in self.files.items()
            if (net := self._net.get(path))
        }

    def undone(self) -> set[str]:
        """The ids of the phase's changes that `undo` took back."""
        return {name for event in self._history if isinstance(event, Undone) for name in event.changes}

    def by_scripts(self) -> set[str]:
        """Paths that an approved script changed, such as a lock file."""
        changes = filter(_is_from_model, self.events(Changed))
        return set(net_change(change for change in changes if change.label == SCRIPT_LABEL))

    def submodules(self) -> list[str]:
        """Those that an approved script added or moved, unless that was undone."""
        undone = self.undone()
        moved = {path for event in self.events(RepositoriesMoved) if event.id not in undone for path in event.paths}
        return sorted(path for path in moved if self.dirty.get(path, "??") != "??")

    def deviations(self) -> list[deviations.Deviation]:
        return deviations.declared(self.change, self.workspace.deviation_path(self.task.id))

    @cached_property
    def uncommitted(self) -> list[str]:
        """The files that it changed and that its commit must leave out.

        Git ignores them, or the person has told git to overlook edits of their own in them.
        """
        git = self.workspace.git
        unlisted = [file for file in self.change.files if file.path not in self.dirty]
        hidden = hidden_from_status(git, self._harness.root, [file.path for file in unlisted])
        return sorted(
            file.path
            for file in unlisted
            if (self._held_edits(file) if file.path in hidden else git.holds(file.path, None))
        )

    def predating(self) -> list[str]:
        """The task's files that held the person's uncommitted edits when it began."""

        def is_suspect(file: FileChange) -> bool:
            seemed_new = not file.before and self.dirty[file.path] != "??"  # as outside a sparse checkout
            return self._began is None or file.path in self._began or seemed_new

        files = (file for file in self.change.files if file.path in self.dirty)
        return [file.path for file in files if is_suspect(file) and self._held_edits(file)]

    def last_written(self, path: str) -> str | None:
        """The digest that the task's last reply left there."""
        return self._net[path].after if path in self._net else None

    def rewritten(self) -> list[str]:
        """The task's files that still hold a change, beyond tidying, from the time of a check or a git hook."""
        before: dict[str, str] = {}
        for event in self.events(Event):
            if isinstance(event, WorkRewritten):
                before = event.files | before
            elif isinstance(event, Changed):
                replaced = {file.path for file in event.files if file.replaced}
                before = {path: old for path, old in before.items() if path not in replaced}
        files = self.files
        return [path for path in before if path in files and digest_without_layout(files[path]) != before[path]]

    def edited_conflicts(self) -> list[str]:
        """The files in conflict that anyone has written since the task began."""
        return [path for path in self.workspace.state.phase.conflicts if self._is_recent(path, self.dirty)]

    def typed(self) -> set[str]:
        """The paths that gained new words while a check or a git hook ran."""
        return {path for event in self.events(WorkRewritten) for path in event.typed}

    def others(self) -> list[str]:
        """Files changed since the task began, but not by it, by its checks or by another open task."""
        if self._began is None:
            return []
        changes = (event for event in self._uncommitted_events if isinstance(event, Changed) and event.task)
        of_other_tasks = net_change(each for each in changes if _is_from_model(each) and each.task != self.task.id)
        by_checks = {path for event in self.events(Verified) for path in event.touched}
        known = {*self.paths, *self.submodules(), *of_other_tasks}
        for path in (path for path, status in self.dirty.items() if status == "??"):
            if path in by_checks or (self._harness.root / path).is_dir():  # a folder is a nested repository
                known.add(path)
        return [path for path in self.dirty if path not in known and self._is_recent(path, self.dirty)]

    def not_private(self, paths: list[str], dirty: Mapping[str, str]) -> list[str]:
        """Those that a commit may take. A tracked file that is only kept from models, as a lock file may be, is one."""
        allowed = set(self._harness.readable(paths))
        if consent := self._harness.find(Consent):
            allowed.update(path for path in paths if dirty[path] != "??" and not consent.refusal(path))
        return [path for path in paths if path in allowed]

    def fingerprint(self, of_repository: str) -> str:
        """Git's fingerprint leaves out ignored files, which the task may have written."""
        own = sorted((file.path, file.after and digest(file.after.content)) for file in self.change.files)
        return digest(repr((of_repository, own)))

    @cached_property
    def _began(self) -> dict[str, str] | None:
        """None in a clone, or in a phase that dwch 0.4.0 opened."""
        return next((event.dirty for event in reversed(self._history) if isinstance(event, WorkBegan)), None)

    def _by_hand(self) -> list[str]:
        """The person may write a planned file, or the plan, themselves."""
        workspace, landed = self.workspace, self._net
        if self.task.kind is PhaseKind.DEVELOPMENT:
            named = [path for path in (*self.task.paths, workspace.deviation_path(self.task.id)) if path not in landed]
            dirty = workspace.git.dirty(*named) if named else {}
            # A clone may supply the plan, so naming a private file there must not get it committed.
            return self.not_private([path for path in named if self._is_recent(path, dirty)], dirty)
        if workspace.state.phase.resolving:
            return [path for path in self.edited_conflicts() if path not in landed]
        planning = self.task.kind is PhaseKind.PLANNING and workspace.plan_path not in landed
        # Git may be ignoring the plan, so it is not the only one asked.
        edited = planning and (workspace.plan_is_new or workspace.git.dirty(workspace.plan_path))
        return [workspace.plan_path] if edited else []

    def _is_recent(self, path: str, dirty: Collection[str]) -> bool:
        return path in dirty and (self._began or {}).get(path) != _stamp(self.workspace, path)

    @cached_property
    def _history(self) -> list[Event]:
        kinds = (WorkBegan, Changed, Verified, Committed, Said, Undone, WorkRewritten, RepositoriesMoved)
        return self._harness.journal.read(*kinds, MessageProposed, since=self.workspace.state.phase.opened_at)

    @cached_property
    def _uncommitted_events(self) -> list[Event]:
        """The events of the phase, without those that a commit of their task has followed."""
        numbered = list(enumerate(self._history))
        last_commits = {event.task: number for number, event in numbered if isinstance(event, Committed)}
        return [event for number, event in numbered if number > last_commits.get(event.task, -1)]

    def _committed(self, path: str) -> FileState | None:
        content = self.workspace.git.content(path)
        return None if content is None else FileState(content)

    def _held_edits(self, file: FileChange) -> bool:
        return not self.workspace.git.holds(file.path, file.before.content if file.before else None)

    @cached_property
    def _net(self) -> dict[str, NetFile]:
        return net_change(change for change in self.events(Changed) if _is_from_model(change))

    def _earlier(self) -> dict[str, FileState | None]:
        """Each file as the task found it: from a checkpoint or, if that is gone, from HEAD."""
        saved = from_checkpoints(self._harness, self._net)
        return {
            path: (saved.get(path) or self._committed(path)) if file.before else None
            for path, file in self._net.items()
        }


def _differs(file: FileChange) -> bool:
    before, after = file.before, file.after
    if not before or not after:
        return before != after
    return before.content != after.content or bool(before.mode and before.executable != after.executable)
