"""`dwch plan`."""

from dwch.hookspecs import Command, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    target = "dwch.builtin_plugins.workflow.commands.plan:plan"
    summary = "Show the plan as a table of tasks."
    return [Command("plan", summary, target, panel="Planned work", order=13, aliases={"tasks": "plan"})]
