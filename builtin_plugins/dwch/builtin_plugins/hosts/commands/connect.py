"""`dwch connect` and `dwch disconnect`."""

from typing import Annotated

import typer

from dwch.builtin_plugins.hosts.setup.connection import Connection, Step, any_receipts, preview
from dwch.builtin_plugins.hosts.setup.launching import INSTALL_MCP, has_mcp, host_named
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import Shelf, projects_folder
from dwch.hookspecs import Harness, Host, Outcome, RefusedError

_Name = Annotated[str, typer.Argument(metavar="HOST", help="dsh, claude, or a host that a plugin adds.")]


def connect(harness: Harness, name: _Name) -> Outcome:
    """Show what must be added to a host's settings, ask, and add it. The other settings stay as they are."""
    host = host_named(harness, name)
    connection = Connection(harness, host)
    if steps := connection.to_connect() + connection.to_exclude(connected=True):
        _require_approval(harness, f"Connect dwch to {host.title}?", steps)
        connection.connect(steps)
    if harness.in_repository:
        HomeVault(harness).activate()
    if not has_mcp():
        harness.ui.warn(f"the guards work, but the model gets no dwch tools; {INSTALL_MCP}, and repeat this command")
    heading = f"connected {host.title}" if steps else f"{host.title} is already connected"
    return _outcome(host, heading, steps, f"start {host.title} again, send a prompt, then: dwch health")


def disconnect(harness: Harness, name: _Name) -> Outcome:
    """Show what `dwch connect` added to a host's settings, ask, and remove it."""
    host = host_named(harness, name)
    connection = Connection(harness, host)
    if steps := connection.to_disconnect() + connection.to_exclude(connected=False):
        _require_approval(harness, f"Disconnect dwch from {host.title}?", steps)
    connection.disconnect(steps)
    if steps:
        _forget_projects(harness)
    heading = f"disconnected {host.title}" if steps else f"{host.title} is not connected"
    return _outcome(host, heading, steps, f"start {host.title} again" if steps else "dwch status")


def _forget_projects(harness: Harness) -> None:
    """Where no host works any more, the person can again edit a guard's files by hand."""
    HomeVault(harness).inspect()  # a copy may be all that is left of a record
    if not any_receipts(harness):
        for folder in projects_folder(harness).glob("*"):
            Shelf(harness, folder).clear()
    elif not any(Connection(harness, host).connected_at for host in harness.records(Host)):
        Shelf(harness).clear()


def _require_approval(harness: Harness, question: str, steps: list[Step]) -> None:
    HomeVault(harness).require_person()
    change = preview(steps)
    if harness.yes:
        harness.ui.note(change.diff().removesuffix("\n"))
    if not harness.approve(question, change=change):
        raise RefusedError("that was not approved; nothing changed", hint="approve it at a terminal, or with --yes")


def _outcome(host: Host, heading: str, steps: list[Step], step: str) -> Outcome:
    lines = [f"{'removed' if each.after is None else 'wrote'} {each.file.path}" for each in steps]
    data = {"host": host.name, "files": [str(each.file.path) for each in steps]}
    return Outcome("\n".join([*lines, heading]), data=data, next=step)
