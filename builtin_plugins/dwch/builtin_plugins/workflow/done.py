"""`dwch done`."""

from __future__ import annotations

from typing import Annotated

import typer

from dwch.hookspecs import (
    Category,
    Command,
    Harness,
    Outcome,
    hookimpl,
)


@hookimpl
def dwch_commands() -> list[Command]:
    return [
        Command(
            "done",
            "Commit the verified task.",
            done,
            Category.SUGGEST,
            reserved=("accept_failing", "message"),
            panel="Everyday",
            order=5,
            pastes=True,
        )
    ]


def done(
    harness: Harness,
    message: Annotated[str, typer.Option("--message", "-m", metavar="TEXT", help="The commit's subject.")] = "",
    accept_failing: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Commit although this check fails.")
    ] = None,
) -> Outcome:
    from dwch.builtin_plugins.workflow import closing, commits
    from dwch.builtin_plugins.workflow.work import Work
    from dwch.builtin_plugins.workflow.workspace import Workspace

    workspace = Workspace(harness)
    workspace.require_open()
    commits.require_branch(workspace)
    phase = workspace.state.phase
    if phase.reopened and not Work(workspace, workspace.current()).paths:  # the person's words led to no change
        with workspace.editing() as state:
            state.phase.reopened = ""
        if workspace.pending(workspace.frozen_plan()):
            return Outcome(f"task {phase.reopened} stays as it was committed", next="dwch next")
    if (
        phase.kind == "development"
        and not workspace.state.phase.reopened
        and not workspace.pending(workspace.frozen_plan())
    ):
        return closing.finish_phase(workspace)
    return closing.Closing(workspace, workspace.current(), message, accept_failing or ()).run()
