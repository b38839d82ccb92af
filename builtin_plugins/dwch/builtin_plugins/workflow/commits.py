"""Making commits that hold only what they should, with the state either advanced and committed or neither."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dwch.builtin_plugins.workflow import state as state_file
from dwch.builtin_plugins.workflow.settings import DEVIATIONS, PHASE_TEMPLATE, STATE
from dwch.builtin_plugins.workflow.workspace import PENDING_COMMIT, Workspace, write
from dwch.hookspecs import DwchError, Git, Harness, Processes, dump_stored, parse_stored

_HOOK_REFUSED = 1  # the exit code of `git commit`; its own faults give 128
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class HookError(DwchError):
    """A git hook refused a commit, or rewrote the files in it."""

    def __init__(self, output: str, rewritten: Collection[str]) -> None:
        hint = f"mend that, then run the command again; {PHASE_TEMPLATE.name} sets the subject"
        super().__init__(f"a git hook stopped the commit:\n{output}", hint=hint)
        self.output = output
        self.rewritten = rewritten


def require_branch(workspace: Workspace, *, remembered: bool = True) -> str:
    """The current branch, if a commit can be made on it and it is the open phase's."""
    git = workspace.git
    directory = workspace.harness.project / ".git"
    if not directory.is_dir():  # a subfolder or a linked worktree
        directory = Path(os.fsdecode(git.run("rev-parse", "--absolute-git-dir")).removesuffix("\n"))
    for marker, operation in _UNDER_WAY.items():
        if (directory / marker).exists():
            raise DwchError(f"a {operation} is in progress", hint=f"finish it, or: git {operation} --abort")
    branch, home = git.branch(), workspace.state.phase.branch if remembered and workspace.open else ""
    if not branch:
        raise DwchError("HEAD is detached, so a commit would be on no branch", hint=f"git switch {home or '-c NAME'}")
    if home and branch != home:
        hint = f"git switch {home}; or, to carry on here, dwch next --this-branch"
        raise DwchError(f"this task belongs to the branch '{home}', and you are on '{branch}'", hint=hint)
    return branch


def is_own(workspace: Workspace, path: str) -> bool:
    return any(f"{path}/".startswith(f"{own}/") for own in _own(workspace))


def _own(workspace: Workspace) -> tuple[str, ...]:
    return ".harness", workspace.harness.setting(DEVIATIONS), workspace.plan_path


@contextmanager
def all_or_nothing(workspace: Workspace) -> Iterator[None]:
    """Put the state back unless the body ends or makes a commit, even if the process is killed."""
    harness = workspace.harness
    harness.store.mkdir(parents=True, exist_ok=True)
    with _committing(harness) as free:
        if not free:
            raise DwchError("another dwch is making a commit", hint="wait for it, then try again")
        state = harness.read(STATE)
        record = {"head": workspace.git.head(), "state": state.content.hex() if state else ""}
        harness.save(harness.store / PENDING_COMMIT, dump_stored(record))
        try:
            yield
        except BaseException:
            _put_back(harness)
            raise
        (harness.store / PENDING_COMMIT).unlink()


def recover(harness: Harness) -> None:
    with _committing(harness) as free:
        if free and (harness.store / PENDING_COMMIT).exists():
            _put_back(harness)


@contextmanager
def _committing(harness: Harness) -> Iterator[bool]:
    """Tells a live commit from a dead one. It is not the project's lock, which git hooks must not hold up."""
    lock = FileLock(harness.store / "commit.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def _put_back(harness: Harness) -> None:
    path = harness.store / PENDING_COMMIT
    if not (record := parse_stored(path.read_bytes(), str(path))):
        raise DwchError(f"{path} is damaged", hint=f"see that {STATE} agrees with the last commit, then delete it")
    if harness.get(Git).head() == record["head"]:
        write(harness, {STATE: bytes.fromhex(record["state"]) or state_file.dump(state_file.State())}, "state")
    path.unlink()


def commit_lifecycle(workspace: Workspace, subject: str, paths: Collection[str] = (), mark: str = "phase") -> str:
    message = workspace.harness.setting(PHASE_TEMPLATE).format(subject=subject, phase=workspace.state.phase.name)
    return commit(workspace, message, paths, mark, verified=False)


def commit(workspace: Workspace, message: str, paths: Collection[str], mark: str, *, verified: bool) -> str:
    """Commit those paths and the harness's own. It returns the hash, or "" if none of them differs from HEAD.

    A hook may reformat what goes in, except for paths that were `verified`: a check must see those again.
    """
    harness, git = workspace.harness, workspace.git
    dirty = git.dirty(*paths, *_own(workspace))
    if not dirty:
        return ""
    parent, before = git.head(), {path: harness.read(path) for path in (*paths, *dirty)}
    text = f"{message.strip()}\n\nDwch: {mark}\n"

    def rewritten(among: Collection[str]) -> list[str]:
        return [path for path in among if harness.read(path) != before[path]]

    judged, staged = paths if verified else (), [path for path, status in dirty.items() if status == "??"]
    _on_paths(git, staged, "add", "--intent-to-add")
    try:
        code, output = _run_commit(harness, text, dirty)
        if code == _HOOK_REFUSED and rewritten(dirty) and not rewritten(judged):
            code, output = _run_commit(harness, text, dirty)
        stale = rewritten(judged)
        if code == 0 and stale:  # what went in is not what was verified, so the commit just made is withdrawn
            git.run(*(("reset", "--quiet", "--soft", parent) if parent else ("update-ref", "-d", "HEAD")))
            staged = list(dirty)
        if code == _HOOK_REFUSED or stale:
            raise HookError(output or f"it rewrote {', '.join(stale) or 'nothing, and printed nothing'}", stale)
        if code:
            raise DwchError(f"git commit failed: {output}", hint="mend that, then run the command again")
    except BaseException:
        _on_paths(git, staged, "reset", "--quiet")
        raise
    _on_paths(git, rewritten(dirty), "reset", "--quiet")  # a hook's `git add` reaches the commit, but not the index
    return git.head()


def announce(*hashes: str) -> list[str]:
    return [f"commit: {commit_hash[:7]}" for commit_hash in hashes if commit_hash]


def _on_paths(git: Git, paths: Collection[str], *args: str) -> None:
    if paths:
        git.run(*args, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=os.fsencode("\0".join(paths)))


def _run_commit(harness: Harness, message: str, paths: Collection[str]) -> tuple[int, str]:
    """Hooks are the project's programs, so this runs as a check does, in the project's environment."""
    message_file, paths_file = harness.store / "commit-message", harness.store / "commit-paths"
    harness.save(message_file, message.replace("\0", "").encode(errors="replace"))
    harness.save(paths_file, os.fsencode("\0".join(f":(literal){path}" for path in paths)))
    command = ["git", "commit", "--quiet", "--only", "--allow-empty", "--cleanup=whitespace"]
    command += [f"--file={message_file}", f"--pathspec-from-file={paths_file}", "--pathspec-file-nul"]
    ran = harness.get(Processes).run(command, label="git commit")
    return _HOOK_REFUSED if ran.timed_out else ran.code, ran.output.strip()
