"""`dwch read`."""

from dwch.builtin_plugins.files.settings import READ_WARNING
from dwch.hookspecs import Category, Command, Setting, hookimpl


@hookimpl
def dwch_settings() -> list[Setting[int]]:
    return [READ_WARNING]


@hookimpl
def dwch_commands() -> list[Command]:
    return [
        Command(
            "read",
            "Show files, lines or symbols.",
            "dwch.builtin_plugins.files.commands.read:read",
            Category.REQUEST,
            usage="PATH[:FROM-TO|::SYMBOL]...",
            aliases={"cat": "read"},
            panel="Looking",
            order=43,
            pastes=True,
        )
    ]
