"""Closing a task: what goes into its commit, what that says, and what comes after."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from dwch.builtin_plugins.workflow import commits, deviations, phases, prompts, verification, work
from dwch.builtin_plugins.workflow import state as state_file
from dwch.builtin_plugins.workflow.deviations import Deviation
from dwch.builtin_plugins.workflow.settings import TEMPLATE
from dwch.builtin_plugins.workflow.state import FailureTable
from dwch.builtin_plugins.workflow.work import Work
from dwch.builtin_plugins.workflow.workspace import Workspace
from dwch.hookspecs import (
    CheckReport,
    DwchError,
    Outcome,
    PhaseKind,
    RefusedError,
    Task,
    Verdict,
    Verifier,
    did_you_mean,
)


@dataclass
class Closing:
    workspace: Workspace
    task: Task
    subject: str = ""
    accept: Collection[str] = ()

    def run(self) -> Outcome:
        workspace = self.workspace
        workspace.require_open()
        commits.require_branch(workspace)
        if self.accept and (failure := self._verify_again()):
            return failure
        done = Work(workspace, self.task)
        if not self.accept:
            self._require_fresh_pass(done)
        if _freezes(workspace):
            phases.sound_plan(workspace)
        paths = [*self._own_paths(done), *self._other_paths(done)]
        try:
            made = self._commit(done, paths, rewritten=())
        except commits.HookError as error:
            made = self._after_hook(error, paths)
        return made if made.code else self._move_on(made)

    def _require_fresh_pass(self, done: Work) -> None:
        verify = self.workspace.state.verify
        if not verify.ok or verify.task_id != self.task.id:
            raise DwchError(f"the task '{self.task.id}' has not passed verify", hint="dwch verify")
        if verify.fingerprint != done.fingerprint(self.workspace.git.fingerprint(done.dirty)):
            raise DwchError("files have changed since verify", hint="dwch verify")

    def _verify_again(self) -> Outcome | None:
        """The failure, if a check fails that the person has not accepted."""
        done = Work(self.workspace, self.task)
        verdict = verification.run_checks(done, self.accept)
        names = [report.name for report in verdict.reports]
        for name in (name for name in self.accept if name not in (*names, *verdict.skipped)):
            raise DwchError(f"there is no check '{name}'{did_you_mean(name, names)}", hint="dwch verify lists them")
        outcome = verification.record(done, verdict, accept=self.accept)
        failing = [report.name for report in verdict.failures]
        if not set(failing) <= set(self.accept):
            return outcome
        self.accept = failing
        return None

    def _own_paths(self, done: Work) -> list[str]:
        edited = [path for path in done.predating() if not commits.is_own(self.workspace, path)]
        detail = f"These files hold edits of yours from before the task: {', '.join(edited)}"
        if edited and not self.workspace.harness.approve("Commit those edits with the task?", detail=detail):
            hint = "dwch done --yes commits them too"
            raise RefusedError(f"not committed: your earlier edits to {', '.join(edited)} would go in", hint=hint)
        return done.paths

    def _other_paths(self, done: Work) -> list[str]:
        harness = self.workspace.harness
        others = harness.readable(path for path in done.others() if not commits.is_own(self.workspace, path))
        listing = "\n".join(["Also changed since the task began:", *(f"  {path}" for path in others)])
        # A loop runs on while the person works on other things, so nobody is asked and nothing is swept in.
        if others and harness.looping:
            harness.ui.note(listing)
        elif others and harness.approve("Include them in the commit?", detail=listing):
            return others
        if others:
            harness.ui.note("They are left out of the commit.")
        return []

    def _after_hook(self, error: commits.HookError, paths: list[str]) -> Outcome:
        workspace = self.workspace = Workspace(self.workspace.harness)
        rewritten = tuple(error.rewritten)
        if rewritten:
            workspace.harness.ui.note(f"a git hook rewrote {', '.join(rewritten)}; verifying again")
            if failure := self._verify_again():
                files = prompts.file_sections(workspace.harness, rewritten)
                assert failure.paste
                return replace(failure, paste=replace(failure.paste, sections=(*failure.paste.sections, *files)))
            try:
                return self._commit(Work(workspace, self.task), paths, rewritten)
            except commits.HookError as again:
                error, workspace = again, Workspace(workspace.harness)
        excerpt = workspace.harness.get(Verifier).explain(error.output)
        report = CheckReport(name="git-hook", ok=False, code=1, output=error.output, excerpt=excerpt)
        verdict = Verdict(reports=(report,), fingerprint="", touched=rewritten)
        failure = verification.record(Work(workspace, self.task), verdict)
        own_way = "if the hook's complaint is yours to mend: dwch verify, then dwch done (-m sets the subject)"
        return replace(failure, next=f"{failure.next}; {own_way}")

    def _commit(self, done: Work, paths: list[str], rewritten: Collection[str]) -> Outcome:
        workspace, task = self.workspace, self.task
        deviation = deviations.decisive(done.deviations()) if task.kind is PhaseKind.DEVELOPMENT else None
        outcome = "deviated" if deviation else "accepted" if self.accept else "verified"
        message, earlier = self._message(done, deviation), state_file.dump(workspace.state).decode()
        ignored = [path for path in done.ignored() if not commits.is_own(workspace, path)]
        with commits.all_or_nothing(workspace):
            self._advance(outcome, deviation, paths)
            mark = f"task {task.id}" if task.kind is PhaseKind.DEVELOPMENT else task.kind
            made = commits.commit(workspace, message, paths, mark, verified=True)
        facts = {"hash": made, "subject": message.partition("\n")[0], "outcome": outcome}
        workspace.harness.derive(task=task.id).journal.add("commit", **facts, rewritten=rewritten, state=earlier)
        lines = [*commits.announce(made), *([f"task {task.id} closed as deviated: {deviation}"] if deviation else [])]
        if ignored:
            lines.append(f"in place but not committed, as git ignores them: {', '.join(ignored)}")
        return Outcome("\n".join(lines), data=facts | {"task": task.id})

    def _move_on(self, made: Outcome) -> Outcome:
        """The task is committed, so whatever fails from here on is not its failure."""
        workspace, task = self.workspace, self.task
        if task.kind is PhaseKind.ASK:
            phases.closed(workspace)
            after = Outcome(next='dwch ask "GOAL" for another change, or dwch say "TEXT" about this one')
        elif task.kind is PhaseKind.PLANNING or workspace.state.plan.revising or not self._pending():
            after = finish_phase(workspace)
        else:
            work.begin(workspace)
            after = Outcome(f"next task: {self._pending()[0].id}", next="dwch next")
        data = {**made.data, "closed": not workspace.open}
        return Outcome("\n".join(filter(None, [made.text, after.text])), data=data, next=after.next)

    def _pending(self) -> list[Task]:
        return self.workspace.pending(self.workspace.frozen_plan())

    def _advance(self, outcome: str, deviation: Deviation | None, paths: list[str]) -> None:
        task = self.task
        with self.workspace.editing() as state:
            state.failure, state.phase.reopened = FailureTable(), ""
            state.verify.fingerprint = ""
            state.plan.carried = [path for path in state.plan.carried if path not in paths]
            if task.kind is PhaseKind.DEVELOPMENT:
                state.outcomes[task.id] = outcome
            if deviation and deviation.type == "blocker" and not state.is_follow_up(task.id):
                state.follow_ups[task.id] = deviation.reason or deviation.detail or "no reason was given"
            elif deviation:  # a second block would only go round again
                state.plan.revising = True
        if task.kind is PhaseKind.ASK:
            phases.close_phase(self.workspace, "closed")

    def _message(self, done: Work, deviation: Deviation | None) -> str:
        task, notes = self.task, []
        subject = f"task {task.id}: applied and verified"
        if self.accept:
            subject = f"task {task.id}: applied with failing checks"
            notes.append(f"Accepted while failing: {', '.join(self.accept)}")
        if deviation:
            subject = f"task {task.id}: closed as deviated ({deviation.type})"
            notes.append(str(deviation))
        title, goal = task.title, task.goal
        if task.kind is PhaseKind.ASK:
            if any(entry.kind == "commit" for entry in done.history):  # a second commit answers what was said since
                goal = next((entry.data["text"] for entry in done.entries if entry.kind == "said"), goal)
            title, _, rest = goal.strip().partition("\n")
            subject, notes = title, [rest.strip(), *notes]
        fields = {"subject": subject, "id": task.id, "title": title, "goal": goal}
        template = self.workspace.harness.setting(TEMPLATE)
        headline = self.subject.strip() or template.format(**fields, phase=self.workspace.state.phase.name)
        return "\n\n".join(filter(None, [headline, *notes]))


def settle(workspace: Workspace) -> Outcome | None:
    """What `done` does when there is no work to commit: after an interrupted `done`, or a `say` that led to nothing."""
    workspace.require_open()
    commits.require_branch(workspace)
    phase = workspace.state.phase
    if phase.kind == "planning":
        return finish_phase(workspace) if Work(workspace, workspace.current()).committed else None
    if phase.kind == "ask" or (phase.reopened and Work(workspace, workspace.current()).paths):
        return None
    if not workspace.pending(workspace.frozen_plan()):
        return finish_phase(workspace)
    if not phase.reopened:
        return None
    with workspace.editing() as state:
        state.phase.reopened = ""
    return Outcome(f"task {phase.reopened} stays as it was committed", data={"closed": False}, next="dwch next")


def finish_phase(workspace: Workspace) -> Outcome:
    """The commit after a phase's last task. After planning, it carries the freeze."""
    phase, lines = workspace.state.phase, []
    with commits.all_or_nothing(workspace):
        if _freezes(workspace):
            lines.append(phases.freeze(workspace, amends=workspace.state.plan.revising, goal=phase.goal))
        phases.close_phase(workspace, "closed")
        made = commits.commit_lifecycle(workspace, f"chore: close phase {phase.name}")
    phases.closed(workspace)
    if workspace.state.plan.revising:
        step = "dwch replan"
    elif workspace.plan and workspace.plan_is_frozen and workspace.pending(workspace.plan):
        step = "dwch start"
    else:
        step = 'dwch start "GOAL" to plan more, or dwch ask "GOAL" for a small change'
    text = "\n".join([*commits.announce(made), *lines, f"phase {phase.name} closed"])
    return Outcome(text, data={"hash": made, "closed": True}, next=step)


def _freezes(workspace: Workspace) -> bool:
    """A planning phase that wrote only documents must not bring the old plan's tasks back."""
    state = workspace.state
    revised = state.plan.revising and workspace.plan_content is not None
    return state.phase.kind == "planning" and (workspace.plan_is_new or revised)
