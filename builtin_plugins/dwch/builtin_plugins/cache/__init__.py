"""The `Cache` service."""

from dwch.hookspecs import Cache, Service, hookimpl


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Cache, f"{__name__}.database:Database")]
