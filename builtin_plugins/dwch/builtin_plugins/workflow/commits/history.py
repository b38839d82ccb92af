"""Reading git's history, and finding in it and in the journal the task that a rollback takes back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dwch._support.commit_subjects import OLD_LIFECYCLE, OLD_TASK
from dwch.builtin_plugins.workflow.commits import messages
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.hookspecs import STATE_FILE, DwchError, Git
from dwch.hookspecs.events import Committed, RolledBack

_TASK_MARKS = ("task", "planning", "ask")
_LOOK_BACK = 1000
_SHORTEST_HASH = 4


@dataclass(frozen=True)
class LoggedCommit:
    hash: str
    parent: str
    """Empty for the first commit. A merge has several, with spaces between them."""
    tree: str
    authored: str
    """The author's time and the subject, which a rebase keeps."""
    mark: str

    @property
    def subject(self) -> str:
        return self.authored.partition(" ")[2]


@dataclass(frozen=True)
class ChangedPath:
    mode: int
    """In the parent commit; 0 if the path was new."""
    deleted: bool
    submodule: bool


@dataclass(frozen=True)
class TaskCommit:
    hash: str
    """Empty if git ignores all that the task wrote."""
    kind: str
    task: str
    subject: str
    paths: dict[str, ChangedPath]
    event: Committed | None
    """What the journal says of it. A clone's has nothing."""

    @property
    def label(self) -> str:
        """What a message calls it."""
        if self.kind == "ask":
            return f'"{self.subject}"'
        return f"task {self.task}" + ("" if self.subject.startswith(f"task {self.task}:") else f' "{self.subject}"')

    def is_named(self, name: str) -> bool:
        return name == self.task or (len(name) >= _SHORTEST_HASH and self.hash.startswith(name))


def log(git: Git, *selection: str, sides: bool = False) -> Iterator[LoggedCommit]:
    """With `sides`, it also has the commits that merges brought in."""
    options = ["-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%P%n%T%n%at %s%n%B"]
    options += [] if sides else ["--first-parent"]
    for record in git.run("log", *options, *selection, "--").decode(errors="replace").split("\0")[:-1]:
        name, parent, tree, authored, message = record.split("\n", 4)
        yield LoggedCommit(name, parent, tree, authored, messages.mark_of(message))


def latest(workspace: Workspace, task_id: str) -> TaskCommit:
    """The newest task that has not been rolled back."""
    standing = _standing(workspace)
    last = standing[-1] if standing else None
    if last and not last.hash and last.branch == workspace.git.branch():
        found = TaskCommit("", last.task_kind, last.task, last.subject, {}, last)
    else:
        found = _in_history(workspace.git, standing, past_others=bool(task_id))
    if task_id and not found.is_named(task_id):
        raise DwchError(f"the last committed work is {found.label}", hint="roll tasks back newest first")
    return found


def _standing(workspace: Workspace) -> list[Committed]:
    """The journal's entries of tasks that changed something, and were not rolled back."""
    standing: dict[str, Committed] = {}
    for event in workspace.harness.journal.read(Committed, RolledBack):
        if isinstance(event, RolledBack):
            standing.pop(event.entry or event.reverts, None)
        elif isinstance(event, Committed) and (event.hash or event.uncommitted):
            standing[key(event)] = event
    return list(standing.values())


def key(event: Committed) -> str:
    return event.hash or event.at


def _in_history(git: Git, standing: list[Committed], *, past_others: bool) -> TaskCommit:
    """Tasks are rolled back newest first, so counting pairs them up even after a rebase has changed the hashes."""
    rollbacks = 0
    for logged in log(git, f"-{_LOOK_BACK}") if git.head() else ():
        commit, subject, mark = logged.hash, logged.subject, logged.mark.split()
        # An old task commit is known by its subject, and by changing the state.
        if not mark and (old := re.fullmatch(OLD_TASK, subject)) and STATE_FILE in _paths(git, commit):
            mark = ["task", old[1]]
        if mark[:1] == ["rollback"]:
            rollbacks += bool(mark[1:])  # one that names no commit took back only ignored files
        elif mark and mark[0] in _TASK_MARKS and (paths := _paths(git, commit)):
            if not rollbacks:
                _require_one_parent(git, commit, logged.parent.split())
                event = _event_of(standing, commit, logged.authored)
                return TaskCommit(commit, mark[0], mark[-1], subject, paths, event)
            rollbacks -= 1
        elif not mark and not past_others and not rollbacks and not re.fullmatch(OLD_LIFECYCLE, subject):
            hint = "git revert is for your own commits; dwch rollback HASH reaches past them, with a hash from dwch log"
            hint += "; dwch undo takes back an uncommitted apply"
            raise DwchError(f"the commit {commit[:7]} ({subject}) is not one of dwch's", hint=hint)
    raise DwchError("there is no task commit to roll back", hint="dwch undo takes back an uncommitted apply")


def _require_one_parent(git: Git, commit: str, visible: list[str]) -> None:
    """A shallow clone hides the parents of its oldest commit, which then seems to have created every file."""
    if len(visible) > 1:
        raise DwchError(f"the commit {commit[:7]} is a merge", hint=f"git revert --mainline 1 {commit[:7]}")
    if not visible and b"\nparent " in git.run("cat-file", "commit", commit).partition(b"\n\n")[0]:
        message = f"this clone is shallow, and lacks the commit before {commit[:7]}"
        raise DwchError(message, hint="git fetch --deepen=1, then run the command again")


def _event_of(standing: list[Committed], commit: str, authored: str) -> Committed | None:
    same = [event for event in standing if event.hash == commit]
    rebased = [event for event in standing if event.authored == authored]
    return next(reversed(same or rebased), None)


def _paths(git: Git, commit: str) -> dict[str, ChangedPath]:
    """The paths of this project that a commit changed."""
    options = ("-z", "-r", "--root", "--no-renames", "--no-commit-id", "--relative", "--ignore-submodules=none")
    items = git.listing("diff-tree", *options, commit)
    return {
        path: ChangedPath(int(details[1:7], 8), details.endswith("D"), "160000" in details[1:].split()[:2])
        for details, path in zip(items[::2], items[1::2], strict=True)
    }
