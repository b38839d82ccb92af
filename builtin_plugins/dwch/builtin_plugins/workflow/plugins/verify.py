"""`dwch verify`."""

from dwch.hookspecs import Category, Command, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    summary = "Run the checks on the task's changes."
    target = "dwch.builtin_plugins.workflow.commands.verify:verify"
    reserved = ("baseline",)
    return [
        Command(
            "verify",
            summary,
            target,
            Category.SUGGEST,
            reserved=reserved,
            panel="Everyday",
            order=4,
            pastes=True,
            aliases={"retry": "verify", "lint": "verify"},
        )
    ]
