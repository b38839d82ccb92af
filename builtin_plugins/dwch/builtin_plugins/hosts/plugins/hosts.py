"""Offers `dwch connect`, `disconnect`, `hook` and `mcp`, and the built-in hosts."""

from __future__ import annotations

from functools import partial
from typing import Any

from dwch.builtin_plugins.hosts.settings import MAX_CONTINUATIONS, TIMEOUT
from dwch.hookspecs import Command, Entry, Harness, Host, Probe, Setting, hookimpl

_COMMANDS = "dwch.builtin_plugins.hosts.commands"


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [MAX_CONTINUATIONS, TIMEOUT]


@hookimpl
def dwch_commands() -> list[Command]:
    command = partial(Command, panel="Other agents")
    return [
        command("connect", "Put dwch's guards and tools into another agent.", f"{_COMMANDS}.connect:connect", order=96),
        command("disconnect", "Take them out again.", f"{_COMMANDS}.connect:disconnect", order=97, tolerant=True),
        # It must start even if a shell has just broken the settings, in order to put them back.
        command(
            "hook",
            "Answer one event of another agent.",
            f"{_COMMANDS}.hook:hook",
            order=98,
            tolerant=True,
            words=("name",),
        ),
        command("mcp", "Serve the commands as MCP tools.", f"{_COMMANDS}.mcp:mcp", order=99),
    ]


@hookimpl
def dwch_hosts(harness: Harness) -> list[Host]:
    from dwch.builtin_plugins.hosts.setup import claude, dsh

    return [claude.host(harness), dsh.host(harness)]


@hookimpl
def dwch_probes(harness: Harness) -> list[Probe]:
    from dwch.builtin_plugins.hosts.setup.probe import probes

    return probes(harness)


@hookimpl
def dwch_observe(harness: Harness, entry: Entry) -> None:
    from dwch.hookspecs.events import Changed

    if entry.kind == Changed.kind and not (change := Changed.of(entry)).root:
        from dwch.builtin_plugins.hosts.vault.accounted import account_for

        account_for(harness, ((file.path, file.after) for file in change.files))
