"""Offers `dwch rule`, puts the rules in every prompt, and follows the phases."""

from functools import partial

from dwch._support.arguments import starts_with_prose
from dwch.hookspecs import Category, Command, Entry, GuardFile, Harness, Layer, hookimpl

_ALIASES = {"rules": "rule", "rule list": "rule show", "rule rm": "rule remove", "rule delete": "rule remove"}


@hookimpl
def dwch_commands() -> list[Command]:
    command = partial(Command, panel="Memory", order=80)
    add = "dwch.builtin_plugins.rules.commands.rule:add"
    return [
        command("rule", "Keep hard rules in every prompt.", aliases=_ALIASES),
        command(
            "rule add",
            "Add a rule.",
            add,
            Category.SUGGEST,
            usage="TEXT",
            reserved=("keep",),
            implied_by=lambda words: starts_with_prose(words) or (len(words) > 2 and not words[1].isdigit()),
        ),
        command("rule show", "List the rules.", "dwch.builtin_plugins.rules.commands.rule:show", Category.REQUEST),
        command("rule remove", "Remove some rules.", "dwch.builtin_plugins.rules.commands.rule:remove"),
        command("rule clear", "Remove all rules.", "dwch.builtin_plugins.rules.commands.rule:clear"),
    ]


@hookimpl
def dwch_bootstrap_layers(harness: Harness) -> list[Layer]:
    from dwch.builtin_plugins.rules.store import Rulebook

    return [Layer("rules", lambda _: Rulebook(harness).sections(), every_turn=True)]


@hookimpl
def dwch_guard_files(harness: Harness) -> list[GuardFile]:
    from dwch.builtin_plugins.rules.store import Rulebook

    return [GuardFile("rules", Rulebook(harness).path)]


@hookimpl
def dwch_observe(harness: Harness, entry: Entry) -> None:
    from dwch.hookspecs.events import PhaseClosed, PhaseOpened

    if entry.kind not in (PhaseOpened.kind, PhaseClosed.kind):
        return
    from dwch.builtin_plugins.rules.store import Rulebook

    if entry.kind == PhaseOpened.kind:
        Rulebook(harness).resume_phase(PhaseOpened.of(entry).name)
        return
    closing = PhaseClosed.of(entry)
    paused = closing.status == "paused"
    if Rulebook(harness).end_phase(closing.name, paused=paused):
        ending = "the rules ended with the phase; dwch rule add --keep adds one that stays"
        harness.ui.note("the phase's rules are paused with it" if paused else ending)
