"""`dwch apply`, and the `Applier` service behind it."""

from dwch.hookspecs import Applier, Command, Service, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    summary = "Apply the reply on the clipboard, either all of it or none of it."
    target = "dwch.builtin_plugins.replies.commands.apply:apply"
    return [Command("apply", summary, target, panel="Everyday", order=3, pastes=True, aliases={"paste": "apply"})]


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Applier, "dwch.builtin_plugins.replies.applying.applier:ReplyApplier")]
