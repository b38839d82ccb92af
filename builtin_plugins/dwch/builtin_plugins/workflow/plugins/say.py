"""`dwch say`."""

from dwch.hookspecs import Command, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    summary = "Send the model a remark about the current or the last committed task."
    target = "dwch.builtin_plugins.workflow.commands.say:say"
    return [
        Command("say", summary, target, panel="Planned work", order=13, pastes=True, aliases={"attach": "say --attach"})
    ]
