"""`dwch context`, and the `Steering` service."""

from dwch.hookspecs import Command, Service, Steering, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    summary = "Show the files of the prompt, or add and drop some."
    target = "dwch.builtin_plugins.workflow.commands.context:context"
    aliases = {
        "sets": "context sets",
        "add": "context add",
        "drop": "context drop",
        "context list": "context",
        "context show": "context",
        "context clear": "context drop .",
        "files": "context",
        "prompt": "context --text",
    }
    aliases |= {"context rm": "context drop", "context remove": "context drop", "tokens": "context"}
    return [Command("context", summary, target, panel="Everyday", order=8, pastes=True, aliases=aliases)]


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Steering, "dwch.builtin_plugins.workflow.steering.service:TaskSteering")]
