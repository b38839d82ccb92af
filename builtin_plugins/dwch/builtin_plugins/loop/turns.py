"""Offers the `Turns` service."""

from __future__ import annotations

from dwch.hookspecs import Service, Turns, hookimpl


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Turns, "dwch.builtin_plugins.loop.conversation:Loop")]
