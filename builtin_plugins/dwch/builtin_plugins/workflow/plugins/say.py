"""`dwch say`."""

from functools import partial

from dwch.hookspecs import Command, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    summary = "Send the model a remark about the current or the last committed task."
    module = "dwch.builtin_plugins.workflow.commands.say"
    command = partial(Command, panel="Planned work", order=13, pastes=True)
    return [
        command("say", summary, f"{module}:say"),
        command("attach", "Send the model texts or images from anywhere.", f"{module}:attach_files"),
    ]
