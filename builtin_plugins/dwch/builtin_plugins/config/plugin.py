"""Offers `dwch config`. It is the person's alone, as settings hold the guards."""

from collections.abc import Sequence
from functools import partial

from dwch.hookspecs import Command, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    command = partial(Command, panel="Setup", order=101, tolerant=True)  # tolerant, to mend a faulty setting
    module = "dwch.builtin_plugins.config.commands.config"
    return [
        command("config", "Show and change the settings."),
        command(
            "config get", "Show the value of a setting.", f"{module}:get", implied_by=partial(_is_a_key, valued=False)
        ),
        command("config set", "Change a setting.", f"{module}:set_value", implied_by=partial(_is_a_key, valued=True)),
        command("config edit", "Open the settings in your editor.", f"{module}:edit"),
        command("config unset", "Take a setting out of its file.", f"{module}:unset"),
        command("config list", "List the settings that are set, and where.", f"{module}:list_settings"),
    ]


def _is_a_key(arguments: Sequence[str], *, valued: bool) -> bool:
    """As with `git config`, a key alone shows a setting, and a key with a value changes it."""
    key, *rest = arguments
    return "." in key and valued == ("=" in key or any(not each.startswith("-") for each in rest))
