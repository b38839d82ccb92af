"""Closing a task: the approvals, what goes into its commit, and what comes after."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from dwch._support.listings import shared_listings
from dwch._support.paths import is_unreadable
from dwch.builtin_plugins.workflow.commits import messages, owned
from dwch.builtin_plugins.workflow.commits.attempt import all_or_nothing
from dwch.builtin_plugins.workflow.commits.branch import require_place
from dwch.builtin_plugins.workflow.commits.commit import Commit, HookError, MessageError, commit_lines
from dwch.builtin_plugins.workflow.conflicts.files import is_in_conflict, leftovers, suspects
from dwch.builtin_plugins.workflow.conflicts.staging import stage
from dwch.builtin_plugins.workflow.prompts.bootstrap import file_sections
from dwch.builtin_plugins.workflow.settings import TEMPLATE
from dwch.builtin_plugins.workflow.state import paused, tables
from dwch.builtin_plugins.workflow.state.steps import next_step
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.tasks import deviations, earlier_edits, ignored, rewrites
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges, note_beginning
from dwch.builtin_plugins.workflow.tasks.deviations import Deviation
from dwch.builtin_plugins.workflow.tasks.rewrites import Files
from dwch.builtin_plugins.workflow.tasks.unticked import all_kept, require_all_kept
from dwch.builtin_plugins.workflow.transitions import phases
from dwch.builtin_plugins.workflow.transitions.finish import finish, freezes_plan
from dwch.builtin_plugins.workflow.transitions.verify import record_verdict, run_checks
from dwch.hookspecs import (
    CheckReport,
    CommitResult,
    DwchError,
    FileChange,
    Masks,
    Outcome,
    PhaseKind,
    Question,
    RefusedError,
    Task,
    Verdict,
    Verification,
    Verifier,
    did_you_mean,
    name_some,
    printable,
)
from dwch.hookspecs.events import Committed, Verified


class UnverifiedError(DwchError):
    """The checks have not passed on the files as they are."""


@dataclass
class TaskCommitter:
    workspace: Workspace
    task: Task
    subject: str = ""
    accept: Collection[str] = ()
    after: Verification | None = None
    _earlier_edits: list[str] = field(default_factory=list, init=False)
    _apart: list[str] = field(default_factory=list, init=False)
    _approved: list[Question] = field(default_factory=list, init=False)

    def run(self) -> CommitResult | Verification:
        workspace, task = self.workspace, self.task
        workspace.require_open()
        require_place(workspace)
        work = TaskChanges(workspace, task)
        reopened = workspace.state.phase.reopened == task.id
        if task.kind is PhaseKind.DEVELOPMENT and task.id in workspace.state.outcomes and not reopened:
            raise DwchError(f"the task '{task.id}' is committed already", hint="dwch status")
        if reopened and not work.paths:
            return self._close_unchanged()
        require_all_kept(work)  # before any question, and again at the commit
        if self.accept:
            if failure := self._verify_again():
                return failure
            work = TaskChanges(workspace, task)  # the checks may have changed files
        else:
            with shared_listings(self.after and self.after.listings):
                self._require_fresh_pass(work)
        if faults := leftovers(workspace, suspects(workspace, work.change)):  # nothing can excuse these
            raise RefusedError("\n".join(faults), hint="remove the markers, then: dwch verify")
        if workspace.state.phase.resolving:
            self._approve_questions(work)
            self._approve_rewrites(work)
            with all_kept(work):
                return stage(work, work.outcome(self.accept))
        if freezes_plan(workspace):
            phases.sound_plan(workspace)
        self._approve_questions(work)
        others = self._approve_commit(work) if workspace.commits else {}
        try:
            result: CommitResult | Verification = self._commit(work, others, rewritten=())
        except HookError as error:
            result = self._after_hook(error, work, others)
        return self._move_on(result) if isinstance(result, CommitResult) else result

    def _close_unchanged(self) -> CommitResult:
        """A `say` opened the task again, and led to no change."""
        with self.workspace.editing() as state:
            state.phase.reopened = ""
        text = f"task {self.task.id} stays as it was committed"
        result = CommitResult(text, data={"closed": False}, next="dwch next", hash="")
        return result if next_step(self.workspace).task else _followed_by(result, finish(self.workspace), closed=True)

    def _require_fresh_pass(self, work: TaskChanges) -> None:
        verification = self.workspace.state.verifications.get(self.task.id)
        # The state may have come with a clone, so the journal must know of a pass too.
        passed = any(event.ok for event in work.events(Verified))
        if not verification or not verification.ok or not passed:
            raise UnverifiedError(f"{self.task.label} has not passed verify", hint="dwch verify")
        if verification.fingerprint != work.fingerprint(self.workspace.git.fingerprint(work.dirty)):
            raise UnverifiedError("files have changed since verify", hint="dwch verify")

    def _verify_again(self) -> Verification | None:
        """The failure, if a check fails that the person has not accepted."""
        work = TaskChanges(self.workspace, self.task)
        verdict = run_checks(work, self.accept)
        names = [report.name for report in verdict.reports]
        for name in self.accept:
            if name not in (*names, *verdict.skipped):
                hint = "dwch verify lists them"
                raise DwchError(f"there is no check '{name}'{did_you_mean(name, names)}", hint=hint)
        verification = record_verdict(work, verdict, accept=self.accept)
        failing = [report.name for report in verdict.failures]
        if not set(failing) <= set(self.accept):
            return verification
        self.accept = failing
        return None

    def _approve_questions(self, work: TaskChanges) -> None:
        """Ask about all that makes the pass doubtful. A model must not be able to weaken its own checks unseen."""
        raised = [question for report in work.verdict().checks for question in report.questions]
        raised += ignored.questions(work)
        if not (questions := [question for question in dict.fromkeys(raised) if question not in self._approved]):
            return
        paths = {question.path for question in questions}
        files = tuple(file for file in work.change.files if file.path in paths)
        reasons = list(dict.fromkeys(question.reason for question in questions))
        detail = "\n".join(["The checks passed, but:", *(f"  {reason}" for reason in reasons)])
        change = replace(work.change, files=files) if files else None
        if not self.workspace.harness.approve("Commit all the same?", detail=detail, change=change, risky=True):
            hint = 'dwch done --yes approves that; or object with: dwch say "TEXT"'
            raise RefusedError(f"not committed: {name_some(reasons)}", hint=hint)
        self._approved += questions

    def _approve_commit(self, work: TaskChanges) -> Files:
        """Ask about all in it that may be the person's work. The result is the other files that go in."""
        self._approve_earlier_edits(work)
        self._approve_rewrites(work)
        return self._other_files(work)

    def _approve_earlier_edits(self, work: TaskChanges) -> None:
        edited = [path for path in work.predating() if not owned.is_own(self.workspace, path)]
        if files := earlier_edits.remaining(work, edited):
            self._apart = self._ask_about_edits(work, files)
        self._earlier_edits = [path for path in edited if path not in self._apart]

    def _ask_about_edits(self, work: TaskChanges, files: tuple[FileChange, ...]) -> list[str]:
        """The files in which those edits stay out of the commit."""
        harness = self.workspace.harness
        paths, edits = [file.path for file in files], replace(work.change, files=files)
        detail = f"These files hold edits of yours from before the task: {', '.join(paths)}"
        if (masks := harness.find(Masks)) and masks.change(edits).diff() != edits.diff():
            detail += "\nThere seems to be a secret among those edits, or beside them."
        if harness.ui.interactive and not harness.yes and (parts := earlier_edits.without(work, paths)):
            question = "Commit only the task's part, and leave your edits uncommitted?"
            if harness.approve(question, detail=detail, change=replace(work.change, files=parts)):
                return paths
        if not harness.approve("Commit those edits with the task?", detail=detail, change=edits):
            hint = "dwch done at a terminal can leave them out, unless the task changed those lines; --yes adds them"
            raise RefusedError(f"not committed: your earlier edits to {', '.join(paths)} would go in", hint=hint)
        return []

    def _approve_rewrites(self, work: TaskChanges) -> None:
        if not (paths := work.rewritten()):
            return
        names = ", ".join(paths)
        detail = f"These files changed while a check or a git hook ran, by its doing or by yours: {names}"
        change = replace(work.change, files=tuple(file for file in work.change.files if file.path in paths))
        typed = not work.typed().isdisjoint(paths)
        question = "Commit them as they are now?"
        if not self.workspace.harness.approve(question, detail=detail, change=change, risky=typed):
            message = f"not committed: {names} changed while a check or a git hook ran"
            raise RefusedError(message, hint="see dwch diff; dwch done --yes commits that too")

    def _other_files(self, work: TaskChanges) -> Files:
        harness = self.workspace.harness
        forced = {path: harness.read(path) for path in ignored.forced_in(work)}
        changed = [path for path in work.others() if not owned.is_own(self.workspace, path) and path not in forced]
        changed = [path for path in changed if not is_unreadable(harness.root / path)]  # git could not add those
        others = [path for path in work.not_private(changed, work.dirty) if not is_in_conflict(self.workspace, path)]
        if not others:
            return forced
        files = {path: harness.read(path) for path in others}
        listing = "\n".join(["Also changed since the task began:", *(f"  {path}" for path in others)])
        # A loop runs on while the person works on other things, so nobody is asked and nothing is swept in.
        if harness.looping:
            harness.ui.note(listing)
        elif harness.approve("Include them in the commit?", detail=listing):
            return files | forced
        harness.ui.note("dwch does not add them to the commit.")  # a git hook may add what the checks wrote
        return forced

    def _after_hook(self, error: HookError, work: TaskChanges, others: Files) -> CommitResult | Verification:
        harness = self.workspace.harness
        workspace = self.workspace = Workspace(harness)
        rewritten = tuple(error.rewritten)
        if rewritten:
            if harness.looping or harness.ui.interactive:  # the person may have been at work meanwhile
                rewrites.record(harness, self.task.id, work.files)
            harness.ui.note(f"a git hook rewrote {', '.join(rewritten)}; verifying again")
            if failure := self._verify_again():
                files = file_sections(harness, rewritten)
                assert failure.paste
                return replace(failure, paste=replace(failure.paste, sections=(*failure.paste.sections, *files)))
            approved, work = work.rewritten(), TaskChanges(workspace, self.task)
            self._approve_questions(work)
            if work.rewritten() != approved or set(approved).intersection(rewritten):
                self._approve_rewrites(work)
            try:
                return self._commit(work, {path: harness.read(path) for path in others}, rewritten)
            except HookError as again:
                error, workspace = again, Workspace(harness)
        excerpt = harness.get(Verifier).explain(error.output)
        report = CheckReport(name="git-hook", ok=False, code=1, output=error.output, excerpt=excerpt)
        verdict = Verdict(reports=(report,), fingerprint="", touched=rewritten)
        failure = record_verdict(TaskChanges(workspace, self.task), verdict)
        own_way = "if the hook's complaint is for you to fix: dwch verify, then dwch done"
        return replace(failure, next=f"{failure.next}; {own_way}")

    def _commit(self, work: TaskChanges, others: Files, rewritten: Collection[str]) -> CommitResult:
        workspace, task = self.workspace, self.task
        deviation = deviations.decisive(work.deviations()) if task.kind is PhaseKind.DEVELOPMENT else None
        work.apart = self._apart
        if not (parts := earlier_edits.without(work, self._apart)) and self._apart:
            raise DwchError("your earlier edits can no longer be parted from the task's", hint="dwch done")
        message = messages.of_task(work, self.accept, self.subject)
        files = {path: file for path, file in work.files.items() if path not in work.uncommitted} | dict(others)
        files |= dict.fromkeys(work.submodules())
        executable = {path: mode for path, mode in work.executable.items() if path in files}
        mark = f"task {task.id}" if task.kind is PhaseKind.DEVELOPMENT else str(task.kind)
        written = work.written()
        left = [path for path in work.uncommitted if path in written and not owned.is_own(workspace, path)]
        if not workspace.commits:  # a rollback then takes them all from the checkpoints
            left = list(written)
        event = Committed(
            task=task.id,
            hash="",
            subject=message.partition("\n")[0],
            outcome="deviated" if deviation else work.outcome(self.accept),
            state=tables.dump(workspace.state).decode(),
            rewritten=tuple(rewritten),
            task_kind=mark.split()[0],
            branch=workspace.git.branch(),
            files=written,
            uncommitted=tuple(left),
            predating=tuple(self._earlier_edits),
        )
        with all_kept(work), all_or_nothing(workspace) as attempt:
            attempt.record.committed = event
            self._advance(event.outcome, deviation, [*work.paths, *others])
            try:
                made = Commit(workspace, attempt, files, executable, parts).make(files, message, mark)
            except MessageError as error:
                error.hint = f'dwch done -m "SUBJECT"; the setting {TEMPLATE.name} shapes every subject'
                raise
        lines = commit_lines(made)
        if deviation:
            lines.append(f"task {task.id} closed as deviated: {deviation}")
        if not workspace.commits:
            lines += _left_to_the_person(work, message)
        elif in_place := [path for path in left if written[path].after]:
            lines.append(f"in place but not committed, as git ignores them: {', '.join(in_place)}")
        data = {"subject": event.subject, "outcome": event.outcome, "hash": made, "task": task.id, "closed": False}
        return CommitResult("\n".join(lines), data=data, hash=made)

    def _move_on(self, result: CommitResult) -> CommitResult:
        """The task is committed, so whatever fails from here on is not its failure."""
        if self.task.kind is PhaseKind.ASK:
            phases.record_closing(self.workspace)
            step = 'dwch ask "GOAL" for another change, or dwch say "TEXT" about this one'
            if waiting := paused.waiting(self.workspace.harness):
                step = f"dwch resume goes on with {waiting[-1].label}; or {step}"
            return _followed_by(result, Outcome(next=step), closed=True)
        if task := next_step(self.workspace).task:
            note_beginning(self.workspace)
            return _followed_by(result, Outcome(f"next task: {task.id}", next="dwch next"), closed=False)
        return _followed_by(result, finish(self.workspace), closed=True)

    def _advance(self, outcome: str, deviation: Deviation | None, paths: list[str]) -> None:
        task = self.task
        with self.workspace.editing() as state:
            if state.phase.reopened == task.id:
                state.phase.reopened = ""
            state.failures.pop(task.id, None)
            if task.id in state.verifications:
                state.verifications[task.id].fingerprint = ""
            state.plan.carried = [path for path in state.plan.carried if path not in paths]
            if task.kind is PhaseKind.DEVELOPMENT:
                state.outcomes[task.id] = outcome
            else:
                state.phase.outcome = outcome
            if deviation and deviation.type == "blocker" and not state.is_follow_up(task.id):
                state.follow_ups[task.id] = deviation.reason or deviation.detail or "no reason was given"
            elif deviation:  # a second follow-up would be blocked too
                state.plan.revising = True
            elif task.id + tables.FOLLOW_UP not in state.outcomes:  # the person's words may have lifted a blocker
                state.follow_ups.pop(task.id, None)
            if task.kind is PhaseKind.ASK:
                phases.mark_closed(self.workspace, state, "closed")


def _left_to_the_person(work: TaskChanges, message: str) -> list[str]:
    harness, draft = work.workspace.harness, work.workspace.folder(work.task) / "commit-message.txt"
    harness.save(draft, f"{printable(message)}\n".encode())
    return [
        f"closed {work.task.label}, and left for you to commit: {name_some(work.paths, 20)}",
        f"a message for `git commit -F`: {draft.relative_to(harness.project).as_posix()}",
        *(
            f"git cannot see the mode of {path}; set it with `git add --chmod={'+' if mode else '-'}x`"
            for path, mode in work.executable.items()
        ),
    ]


def _followed_by(result: CommitResult, after: Outcome, *, closed: bool) -> CommitResult:
    text = "\n".join(filter(None, [result.text, after.text]))
    data = {**after.data, **result.data, "closed": closed}
    return replace(result, text=text, data=data, next=after.next, phase_closed=closed)
