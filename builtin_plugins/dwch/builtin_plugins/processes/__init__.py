"""The `Processes` service: running the project's own programs, in the project's own environment."""

from __future__ import annotations

from typing import Any

from dwch.hookspecs import Processes, Service, Setting, above_zero, hookimpl

TIMEOUT = Setting(
    "processes.timeout",
    float,
    600.0,
    "Seconds after which a check or a RUN script is ended, with all that it started.",
    validate=above_zero,
)
VENV = Setting(
    "processes.venv",
    str,
    "",
    "The project's virtual environment, if it is not `.venv`, `venv` or `env`, nor the active one.",
)


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [TIMEOUT, VENV]


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Processes, f"{__name__}.runner:Runner")]
