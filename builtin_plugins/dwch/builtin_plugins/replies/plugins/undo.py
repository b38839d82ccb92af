"""`dwch undo` and `dwch redo`: taking back the last apply, and bringing it back."""

from dwch.hookspecs import Command, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    undo, redo = (f"dwch.builtin_plugins.replies.commands.{name}:{name}" for name in ("undo", "redo"))
    return [
        Command(
            "undo",
            "Undo the last apply, or only what it did to some files.",
            undo,
            panel="Going back",
            order=60,
            aliases={"discard": "undo --all"},
        ),
        Command("redo", "Take back the last undo.", redo, panel="Going back", order=61),
    ]
