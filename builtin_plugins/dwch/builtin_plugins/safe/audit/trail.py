"""The contract's part of the journal."""

import json
from dataclasses import asdict

from msgspec.structs import replace

from dwch.builtin_plugins.safe.contract.storage import AUDIT, START, open_folder
from dwch.builtin_plugins.safe.events import (
    FORMAT,
    CommandRan,
    Contract,
    ContractEnded,
    ContractWidened,
    CriterionConfirmed,
    ScriptRan,
)
from dwch.hookspecs import DwchError, Entry, Harness, Origin, Vault, events

_OWN = (Contract, ContractWidened, CommandRan, ScriptRan, CriterionConfirmed, ContractEnded)
_DECISIONS = (events.ApprovalGiven, events.Refused, events.TurnEnded)
_WORK = (events.Changed, events.ChangedByChecks, events.CheckpointTaken, events.Verified, events.Committed)
KINDS: dict[str, type[events.Event]] = {each.kind: each for each in (*_OWN, *_DECISIONS, *_WORK)}


def append(harness: Harness, entry: Entry) -> None:
    """Copy an entry to the open contract's `audit.jsonl`, if it belongs there."""
    folder = open_folder(harness) if entry.kind in KINDS else None
    if folder and folder.is_dir() and _belongs(KINDS[entry.kind].of(entry)):
        line = json.dumps({"v": FORMAT, **asdict(entry)}, ensure_ascii=False)
        harness.make_folder(folder)  # it refuses a symlink that a checkout has put on the way
        harness.get(Vault).append(folder / AUDIT, line.encode(errors="backslashreplace") + b"\n")


def recorded(harness: Harness, wanted: str = "") -> tuple[Contract, list[events.Event]]:
    """The latest contract, or the one with that id, and its events. This works even if `contract.json` is corrupt."""
    started = [contract for contract in harness.journal.read(Contract) if wanted in ("", contract.id)]
    if not started:
        raise DwchError(f"there is no contract {wanted or 'yet'}", hint="dwch safe audit" if wanted else START)
    contract, history = started[-1], []
    for event in filter(_belongs, harness.journal.read(*KINDS.values(), since=contract.at)):
        history.append(event)
        if isinstance(event, ContractWidened):
            contract = event.applied_to(contract)
        if isinstance(event, ContractEnded):
            return replace(contract, status=event.status), history
    return contract, history


def _belongs(event: events.Event) -> bool:
    if isinstance(event, events.TurnEnded):  # one that went well shows as its change
        return not event.ok
    return not (isinstance(event, events.Changed) and event.origin is Origin.HARNESS)
