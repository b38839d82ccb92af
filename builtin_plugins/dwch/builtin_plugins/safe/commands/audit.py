"""`dwch safe audit`: the contract's entries as a log, or as a summary for a pull request."""

from dataclasses import asdict
from typing import Annotated

import typer
from msgspec.structs import replace

from dwch.builtin_plugins.safe.audit import trail
from dwch.builtin_plugins.safe.audit.log import log
from dwch.builtin_plugins.safe.audit.summary import summary
from dwch.builtin_plugins.safe.events import CommandRan, ScriptRan
from dwch.hookspecs import Actor, Harness, Masks, Outcome, Vault
from dwch.hookspecs.events import Event


def audit(
    harness: Harness,
    name: Annotated[str, typer.Argument(metavar="[ID]", help="An earlier contract; by default the latest.")] = "",
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a summary for a pull request.")] = False,
) -> Outcome:
    """Show each decision, change, checkpoint and verification that was made under a contract."""
    harness.get(Vault).inspect()
    contract, history = trail.recorded(harness, name)
    if markdown or harness.actor is Actor.MODEL:
        history = [_for_others(harness, event) for event in history]
    text = summary(harness, contract, history) if markdown else "\n".join(log(history))
    # The data holds the entries as they are stored.
    shown = {(event.kind, event.at) for event in history}
    entries = harness.journal.entries(*trail.KINDS, since=contract.at)
    data = {"contract": contract.data(), "entries": [asdict(each) for each in entries if (each.kind, each.at) in shown]}
    return Outcome(text, data=data, next="dwch safe status" if contract.status == "open" else "dwch status")


def _for_others(harness: Harness, event: Event) -> Event:
    """An output may quote a withheld file that is gone by now. A script's is stored as it was, so it is left out."""
    if isinstance(event, CommandRan) and event.output and (masks := harness.find(Masks)):
        return replace(event, output=masks.output(event.output))  # the file may have become withheld since
    return replace(event, output="") if isinstance(event, ScriptRan) else event
