"""Offers `dwch health`, and the probes of what dwch itself needs."""

from dwch.hookspecs import Command, Harness, Probe, hookimpl


@hookimpl
def dwch_commands() -> list[Command]:
    summary = "Check the installation and the workspace."
    target = "dwch.builtin_plugins.probes.commands.health:health"
    return [Command("health", summary, target, panel="Setup", order=102, tolerant=True, aliases={"doctor": "health"})]


@hookimpl
def dwch_probes(harness: Harness) -> list[Probe]:
    from dwch.builtin_plugins.probes.basics import basic_probes

    return basic_probes(harness)
