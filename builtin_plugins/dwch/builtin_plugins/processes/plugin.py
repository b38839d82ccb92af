"""The `Processes` service: running the project's own programs, in the project's own environment."""

from functools import partial
from typing import Any

from dwch.hookspecs import (
    Entry,
    Harness,
    Probe,
    Processes,
    Service,
    Setting,
    ToolCache,
    Vault,
    above_zero,
    hookimpl,
    inside_project,
)

_LONGEST_COMMITTED_TIMEOUT = 3600

TIMEOUT = Setting(
    "processes.timeout",
    float,
    600.0,
    "The seconds after which dwch ends a check or a RUN script, and every process that it started. "
    "Only your own settings can raise it above an hour.",
    tighten=lambda user, project: project if project <= max(user, _LONGEST_COMMITTED_TIMEOUT) else user,
    validate=above_zero,
)
VENV = Setting(
    "processes.venv",
    str,
    "",
    "The project's virtual environment, if it is not `.venv`, `venv` or `env`, nor the active one. "
    "Only your own settings can name one outside the project.",
    tighten=lambda user, project: user if inside_project(project) or project.startswith("~") else project,
)
CONFINE = Setting(
    "processes.confine",
    bool,
    True,
    "Whether checks and RUN scripts can write only in the project, temporary folders and the caches of tools.",
    user_only=True,
)
WRITABLE = Setting(
    "processes.writable",
    list[str],
    [],
    "More folders in which checks and RUN scripts may write. "
    "Each is absolute, starts with `~`, or is relative to the project.",
    user_only=True,
    validate=lambda names: "a path must not be empty or hold a NUL" if any(not n or "\0" in n for n in names) else None,
)


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [TIMEOUT, VENV, CONFINE, WRITABLE]


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Processes, "dwch.builtin_plugins.processes.runner:Runner")]


@hookimpl
def dwch_before_command(harness: Harness) -> None:
    from dwch.builtin_plugins.processes.confinement.outside import records

    for record in records(harness):
        from dwch.builtin_plugins.processes.confinement.killed import recover

        recover(harness, record)


@hookimpl
def dwch_observe(harness: Harness, entry: Entry) -> None:
    from dwch.hookspecs.events import CheckpointTaken

    if entry.kind == CheckpointTaken.kind and harness.get(Vault).folder:
        from dwch.builtin_plugins.processes.confinement.records import mirror_new_checkpoints

        mirror_new_checkpoints(harness)


@hookimpl
def dwch_tool_caches() -> list[ToolCache]:
    from dwch.builtin_plugins.processes.confinement.caches import TOOL_CACHES

    return list(TOOL_CACHES)


@hookimpl
def dwch_probes(harness: Harness) -> list[Probe]:
    from dwch.builtin_plugins.processes.confinement.probe import present

    return [Probe("confinement", partial(present, harness), required=False)]
