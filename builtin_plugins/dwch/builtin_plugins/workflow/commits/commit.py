"""Making a commit that holds only what it should.

It is made from a private index. So the person's staged work stays out, the content is fixed before any hook runs,
and a kill during a hook leaves no lock on the person's index.
"""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress

from dwch.builtin_plugins.workflow.commits import messages, modes, owned, staged
from dwch.builtin_plugins.workflow.commits.attempt import Attempt
from dwch.builtin_plugins.workflow.commits.history import LoggedCommit
from dwch.builtin_plugins.workflow.commits.index import Entries, Index, hidden_from_status
from dwch.builtin_plugins.workflow.commits.kept_out import KeptOut
from dwch.builtin_plugins.workflow.settings import PHASE_TEMPLATE
from dwch.builtin_plugins.workflow.state.operations import git_directory
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks import rewrites
from dwch.builtin_plugins.workflow.tasks.rewrites import Files
from dwch.hookspecs import OWN_FOLDER, DwchError, FileChange, Processes, Ran, name_some

_HOOK_REFUSED = 1  # the exit code of `git commit`; its own faults and a signer's give 128
_AGAIN = "fix that, then run the command again"


class HookError(DwchError):
    """The pre-commit hook refused the files, or a hook rewrote those that were verified."""

    def __init__(self, output: str, rewritten: Collection[str]) -> None:
        super().__init__(f"a git hook stopped the commit:\n{output}", hint=_AGAIN)
        self.output = output
        self.rewritten = rewritten


class MessageError(DwchError):
    """A hook refused the message, or a ref's update. No reply could fix that."""

    def __init__(self, output: str) -> None:
        hint = f"{_AGAIN}; the setting {PHASE_TEMPLATE.name} shapes the subject"
        super().__init__(f"a git hook refused the commit's message:\n{output}", hint=hint)


def commit_lifecycle(
    workspace: Workspace,
    attempt: Attempt,
    subject: str,
    paths: Collection[str] = (),
    mark: str = "phase",
    executable: Mapping[str, bool] | None = None,
) -> str:
    message = workspace.harness.setting(PHASE_TEMPLATE).format(subject=subject, phase=workspace.state.phase.name)
    return Commit(workspace, attempt, verified={}, executable=executable).make(paths, message, mark)


def commit_lines(made: str) -> list[str]:
    """What a command prints about its commit, if it made one."""
    return [f"commit: {made[:7]}"] if made else []


class Commit:
    """Of some paths and of dwch's own files. A hook may reformat any of them, except those that were `verified`.

    `executable` holds the changes of mode that git cannot see on the disk. `parts` go in instead of what is there.
    """

    def __init__(
        self,
        workspace: Workspace,
        attempt: Attempt,
        verified: Files,
        executable: Mapping[str, bool] | None = None,
        parts: Collection[FileChange] = (),
    ) -> None:
        self._parts = {file.path: file.after.content for file in parts if file.after}
        self._workspace = workspace
        self._harness = workspace.harness
        self._attempt = attempt
        self._verified = verified
        self._executable = executable or {}
        self._kept_out = KeptOut(workspace.harness, attempt)

    def make(self, paths: Collection[str], message: str, mark: str) -> str:
        """The commit's hash, or "" if nothing differs from HEAD or the person makes all commits."""
        if not self._workspace.commits:
            return ""
        attempt, statuses = self._attempt, self._select(paths)
        if not statuses:
            return ""
        staged.require_copies(self._workspace, statuses, "not committed: it would replace")
        attempt.record.mark = mark
        self._harness.save(attempt.folder / "message", messages.marked(message, mark).encode())
        before = {path: self._harness.read(path) for path in statuses}
        private = self._stage(statuses)
        if self._changed(self._verified):
            raise DwchError("files have changed since verify", hint="dwch verify")
        try:
            return self._commit(private, statuses, before)
        except DwchError:
            self._kept_out.remember_generated(private)
            raise

    def _commit(self, private: Index, statuses: Mapping[str, str], before: Files) -> str:
        ran, has_message = self._run_git()
        if ran.code == _HOOK_REFUSED and self._changed(before) and not self._changed(self._verified):
            self._stage(statuses)
            ran, has_message = self._run_git()
        if ran.code:
            raise self._failure(ran, has_message=has_message)
        made = self._find()
        if self._kept_out.take_out(private, made):
            # The hooks have passed, and would only stage the same again. The message is as they left it.
            message = self._workspace.git.run("cat-file", "commit", made.hash).partition(b"\n\n")[2]
            self._harness.save(self._attempt.folder / "message", message)
            if (ran := self._run_git(hooks=False)[0]).code:
                raise DwchError(f"git commit failed: {ran.output.strip()}", hint=_AGAIN)
            made = self._find()
        return self._accept(made)

    def _select(self, paths: Collection[str]) -> dict[str, str]:
        """The status of each path that goes in. A folder that has taken a file's place adds nothing."""
        workspace = self._workspace
        dirty = workspace.git.dirty(*paths, OWN_FOLDER, workspace.plan_path)
        statuses = {path: dirty[path] for path in (*paths, *owned.to_commit(workspace, dirty)) if path in dirty}
        unlisted = [path for path in paths if path not in dirty]
        for path in hidden_from_status(workspace.git, self._harness.root, unlisted):
            statuses[path] = " M" if self._harness.read(path) else " D"
        return dict.fromkeys(self._executable, " M") | statuses

    def _stage(self, statuses: Mapping[str, str]) -> Index:
        """The person's index follows at once: after a kill it must never be behind the commit."""
        attempt = self._attempt
        index, record = attempt.index, attempt.record
        named = {index.prefix + path: status for path, status in statuses.items()}
        present = index.read(named)
        private = index.private_copy(attempt.folder / "index", record.head)
        removed = {path for path, status in named.items() if "D" in status}
        record.tree = private.stage([path for path in named if path not in removed], removed)
        if self._parts:
            record.tree = private.set_contents({index.prefix + path: text for path, text in self._parts.items()})
        record.staged = private.read(named)
        if executable := self._modes_to_set(present, record.staged):
            record.tree = private.set_executable(executable)
            record.staged = private.read(named)
        record.verified = [index.prefix + path for path in self._verified]
        # An entry of `git add --intent-to-add` would come back as a staged empty file.
        record.unstaged = record.unstaged or {path: "" if named[path] == " A" else present[path] for path in named}
        self._kept_out.prepare(private)
        attempt.save()
        index.follow(private, present, record.staged)
        return private

    def _modes_to_set(self, present: Entries, staged: Entries) -> dict[str, bool]:
        """A mode that the person has set with `git update-index --chmod` stays, as in a commit of their own."""
        kinds = {modes.EXECUTABLE, modes.PLAIN}
        theirs = [path for path, entry in present.items() if {entry[:6], staged[path][:6]} == kinds]
        if theirs and modes.are_read_from_disk(self._workspace.git):
            return {}
        asked = {self._attempt.index.prefix + path: mode for path, mode in self._executable.items()}
        return {path: present[path].startswith(modes.EXECUTABLE) for path in theirs} | asked

    def _run_git(self, *, hooks: bool = True) -> tuple[Ran, bool]:
        """Also whether git got as far as the message, which it writes to a file once the pre-commit hook has passed.

        Hooks are the project's programs, so they get its environment. A signer may need the terminal.
        """
        attempt, draft = self._attempt, git_directory(self._harness) / "COMMIT_EDITMSG"
        with suppress(FileNotFoundError):
            os.utime(draft, (0, 0))
        earlier = draft.stat().st_mtime if draft.exists() else None
        folder = attempt.index.hooks if hooks else attempt.folder / "no-hooks"
        command = [self._workspace.git.program, "-c", "i18n.commitEncoding=UTF-8"]
        command += ["commit"] if hooks else ["-c", f"core.hooksPath={folder}", "commit", "--no-verify"]
        command += ["--quiet", "--allow-empty", "--cleanup=whitespace", attempt.message_option]
        ran = self._harness.get(Processes).git_commit(command, attempt.folder / "index", folder)
        return ran, draft.exists() and draft.stat().st_mtime != earlier

    def _failure(self, ran: Ran, *, has_message: bool) -> DwchError:
        output, rewritten = ran.output.strip(), self._changed(self._verified)
        if ran.code != _HOOK_REFUSED:
            return DwchError(f"git commit failed: {output}", hint=_AGAIN)
        if has_message and not rewritten:
            return MessageError(output or "it printed nothing")
        return HookError(output or f"it rewrote {', '.join(rewritten) or 'nothing, and printed nothing'}", rewritten)

    def _find(self) -> LoggedCommit:
        if not (made := self._attempt.find_commit(certain=True)):
            raise DwchError("the branch changed while the commit was made", hint="look at git log, then try again")
        return made

    def _accept(self, made: LoggedCommit) -> str:
        """Keep the commit that git has made, if it is what was verified."""
        attempt = self._attempt
        rewritten = self._changed(self._verified)
        edited = rewrites.beyond_tidying(self._harness, {path: self._verified[path] for path in rewritten})
        only_formatted = rewritten and not edited
        if (only_formatted or not attempt.is_sound(made)) and attempt.withdraw(made):
            if made.parent != attempt.record.head:
                raise DwchError("another commit was made at the same moment", hint="run the command again")
            if self._parts and not rewritten:
                hint = "dwch pause, commit or stash your edits, then dwch resume"
                raise DwchError("not committed: a git hook stages whole files, and so adds your edits", hint=hint)
            raise HookError(f"it rewrote {', '.join(rewritten) or 'the staged files'}", rewritten)
        if rewritten:
            self._harness.ui.note(f"changed during the commit, and left uncommitted: {name_some(rewritten, 10)}")
        self._kept_out.report(made)
        attempt.made = made
        return made.hash

    def _changed(self, files: Files) -> list[str]:
        return [path for path, file in files.items() if self._harness.read(path) != file]
