"""The `Checkpoints` service, its settings and `dwch checkpoint`."""

from __future__ import annotations

from typing import Any

from dwch.builtin_plugins.checkpoints.settings import AUTO_CHECKPOINT, BACKEND, KEEP_AUTOMATIC
from dwch.hookspecs import Checkpoints, Service, Setting, hookimpl

_PACKAGE = "dwch.builtin_plugins.checkpoints"


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [BACKEND, KEEP_AUTOMATIC, AUTO_CHECKPOINT]


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Checkpoints, f"{_PACKAGE}.service:Keeper")]
