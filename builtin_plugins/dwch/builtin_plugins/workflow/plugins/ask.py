"""`dwch ask`, and the answers to commands that dwch does not have."""

from collections.abc import Sequence

from dwch._support.arguments import is_split_sentence, starts_with_prose
from dwch.hookspecs import Command, Harness, did_you_mean, hookimpl


@hookimpl
def dwch_commands(harness: Harness) -> list[Command]:
    def are_words(words: Sequence[str]) -> bool:
        """Several, of which the first is no slip for a command."""
        names = {name.split()[0] for each in harness.records(Command) for name in (each.name, *each.aliases)}
        return len(words) > 1 and not words[1].startswith("-") and not did_you_mean(words[0], names)

    def is_a_goal(words: Sequence[str]) -> bool:
        return starts_with_prose(words) or is_split_sentence(words) or (words[0].istitle() and are_words(words))

    return [
        Command(
            "ask",
            "Copy a prompt for a small change or a question.",
            "dwch.builtin_plugins.workflow.commands.ask:ask",
            panel="Everyday",
            order=1,
            pastes=True,
            implied_by=is_a_goal,
        ),
        Command(
            "advice",
            "Name the commands that skip a task, reset it, or amend or squash commits.",
            "dwch.builtin_plugins.workflow.commands.advice:advice",
            panel="Going back",
            order=69,
            any_options=True,
            aliases={job: f"advice {job}" for job in ("amend", "reset", "skip", "squash")},
            implied_by=are_words,
        ),
    ]
