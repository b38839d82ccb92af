"""`dwch advice`. It names the command that does a job for which dwch has none, and fails, as the job is not done."""

from collections.abc import Callable
from typing import Annotated

import typer

from dwch._support.arguments import as_goal
from dwch.hookspecs import DwchError, Git, Harness, Outcome, PhaseKind, Workflow, one_line
from dwch.hookspecs.events import Committed


def advice(harness: Harness, words: Annotated[list[str], typer.Argument(metavar="skip|reset|amend|squash")]) -> Outcome:
    if words[0] in _JOBS:
        raise _JOBS[words[0]](harness)
    raise DwchError(f"No such command '{one_line(words[0])}'.", hint=f"if that is a goal: {as_goal(words)}")


def _skip(harness: Harness) -> DwchError:
    if not (task := harness.get(Workflow).next_step().task):
        return DwchError("no task is open, so there is none to skip", hint="dwch status")
    if task.kind is PhaseKind.DEVELOPMENT:
        reason = f"to skip {task.label}, the plan must change, as later tasks may need it"
        return DwchError(reason, hint=f'dwch replan "Leave out the task {task.id}"')
    hint = "dwch pause sets it aside with its changes; or dwch abandon gives it up, and leaves the files as they are"
    return DwchError(f"no task comes after {task.label}", hint=hint)


def _reset(harness: Harness) -> DwchError:
    if harness.get(Workflow).next_step().task:
        hint = "dwch undo --all takes back its changes; dwch next starts a new chat; dwch abandon gives up the task"
    else:
        hint = 'dwch rollback reverts the last task; dwch ask "GOAL" starts a new chat'
    return DwchError("`reset` can mean several things", hint=hint)


def _amend(harness: Harness) -> DwchError:
    if harness.get(Workflow).next_step().task:
        hint = 'dwch say "TEXT" changes the work; or dwch done -m "SUBJECT" commits it with your subject'
        return DwchError("the open task has no commit to amend yet", hint=hint)
    hint = 'dwch say "TEXT" corrects the work in a further commit; or git commit --amend changes the message'
    return DwchError("dwch never rewrites a commit", hint=hint)


def _squash(harness: Harness) -> DwchError:
    git, phase = harness.get(Git), harness.get(Workflow).phase()
    if phase and phase.open:
        return DwchError("the work is not finished, so more commits will come", hint="dwch watch; then dwch squash")
    made = {event.hash for event in harness.journal.read(Committed, since=phase.opened_at)} if phase else set()
    line = git.run("rev-list", "--first-parent", "--max-count=5000", "HEAD").decode().split() if git.head() else []
    count = max((number for number, commit in enumerate(line, 1) if commit in made), default=0)
    if count < 2:
        hint = "git rebase -i HEAD~N, for the last N commits; dwch log --all lists them"
        return DwchError("the last work did not make several commits on this branch", hint=hint)
    base = line[count][:12] if count < len(line) else "--root"
    reason = f"dwch never rewrites commits, but git can join the {count} since the last work began"
    return DwchError(reason, hint=f"git rebase -i {base}, and write squash before each commit but the first")


_JOBS: dict[str, Callable[[Harness], DwchError]] = {"skip": _skip, "reset": _reset, "amend": _amend, "squash": _squash}
