"""`dwch abandon`."""

from __future__ import annotations

from dwch.hookspecs import Category, Command, DwchError, Harness, Outcome, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    return [Command("abandon", "Give up the open phase.", abandon, Category.SUGGEST, panel="Planned work", order=15)]


def abandon(harness: Harness) -> Outcome:
    """Give up the open phase. Its unfinished work is committed as it is, unless it was an `ask`."""
    from contextlib import suppress

    from dwch.builtin_plugins.workflow import commits, consent, phases
    from dwch.builtin_plugins.workflow.work import Work
    from dwch.builtin_plugins.workflow.workspace import Workspace

    workspace = Workspace(harness)
    workspace.require_open()
    phase, paths = workspace.state.phase, []
    consent.require(harness, "abandon", f"Abandon the phase {phase.name}?")
    with suppress(DwchError):  # a broken plan must not stand in the way out
        work = Work(workspace, workspace.current())
        paths = sorted(set(work.paths) - set(() if phase.kind == "ask" else work.predating()))

    def give_up(unfinished: list[str]) -> str:
        with commits.all_or_nothing(workspace):
            with workspace.editing() as state:
                state.forget_verification()
                if phase.kind != "ask":
                    state.plan.frozen, state.plan.revising, state.plan.carried = False, False, []
            phases.close_phase(workspace, "abandoned")
            if phase.kind == "ask":
                return ""
            commits.require_branch(workspace, remembered=False)
            return commits.commit_lifecycle(workspace, f"chore: abandon phase {phase.name}", unfinished)

    try:
        made = give_up(paths)
        place = "in that commit" if made else "left uncommitted"
    except commits.HookError:
        if not paths:
            raise
        made, place = give_up([]), "left uncommitted, as a git hook refused it"
    phases.closed(workspace)
    lines = [*commits.announce(made), f"abandoned: phase {phase.name}"]
    lines += [f"unverified work, {place}: {', '.join(paths)}"] if paths else []
    data = {"phase": phase.name, "commit": made, "paths": paths}
    return Outcome("\n".join(lines), data=data, next='dwch ask "GOAL", or dwch start "GOAL"')
