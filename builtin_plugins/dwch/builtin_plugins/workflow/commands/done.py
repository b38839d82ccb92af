"""`dwch done`."""

from typing import Annotated

import typer

from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.transitions.commit import UnverifiedError
from dwch.hookspecs import Actor, Harness, Outcome, StepKind, Workflow


def done(
    harness: Harness,
    message: Annotated[str, typer.Option("--message", "-m", metavar="TEXT", help="The commit's subject.")] = "",
    accept_failing: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Commit although this check fails.")
    ] = None,
) -> Outcome:
    workflow = harness.get(Workflow)
    if workflow.next_step().kind is StepKind.FINISH:
        return workflow.finish()
    Workspace(harness).require_open('git commit commits changes of your own; or dwch ask "GOAL"')
    workflow.offer_this_branch()
    task = workflow.current()
    try:
        return workflow.commit(task, subject=message, accept=accept_failing or ())
    except UnverifiedError as error:
        if not harness.ui.interactive or harness.actor is not Actor.PERSON:
            raise
        harness.ui.note(f"{error}, so the checks run first")
    if (verification := workflow.verify(task)).code:
        return verification
    harness.ui.note(verification.text)
    return workflow.commit(task, subject=message)
