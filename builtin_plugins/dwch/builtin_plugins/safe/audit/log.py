"""A contract's audit as a log for the terminal."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from dwch.builtin_plugins.safe.events import (
    CommandRan,
    Contract,
    ContractEnded,
    ContractWidened,
    CriterionConfirmed,
    ScriptRan,
)
from dwch.hookspecs import events, one_line


def log(history: Iterable[events.Event]) -> Iterator[str]:
    refusal = None
    for event in history:
        verb, subject, detail = words = describe(event)
        if not (isinstance(event, events.TurnEnded) and words == refusal):  # a turn repeats the refusal that ended it
            yield f"{datetime.fromisoformat(event.at).astimezone():%Y-%m-%d %H:%M:%S}  {verb:<10}  {one_line(subject)}"
            yield from (f"    | {line}" for line in detail.splitlines())
        refusal = words if isinstance(event, events.Refused) else None


def describe(event: events.Event) -> tuple[str, str, str]:
    """An event as a word, a line and any further lines."""
    match event:
        case Contract():
            return "started", f"{event.title} ({event.id}), by the {event.author}", ""
        case ContractWidened():
            return "widened", f"{event}, by the {event.actor}", ""
        case CommandRan():
            return "passed" if event.ok else "failed", f"{event.command} (exit code {event.code})", event.output
        case ScriptRan():
            return "ran", f"{event.script.strip()} (exit code {event.code})", event.output
        case CriterionConfirmed():
            return "confirmed", event.text, ""
        case ContractEnded():
            return event.status, event.id, ""
    return _describe_shared(event)


def _describe_shared(event: events.Event) -> tuple[str, str, str]:
    match event:
        case events.ApprovalGiven():
            return "approved" if event.granted else "declined", f"{event.question} ({event.by})", event.detail
        case events.Refused():
            return "refused", _joined("\n".join(event.reasons)), ""
        case events.TurnEnded():
            return "refused", _joined(event.error), ""
        case events.Changed():
            return "changed", f"{', '.join(file.path for file in event.files)} ({event.label})", ""
        case events.ChangedByChecks():
            return "changed", f"{', '.join(file.path for file in event.files)} (by the checks)", ""
        case events.Verified() if event.ok and event.caveats:
            return "partial", "dwch verify", "\n".join(event.caveats)
        case events.Verified():
            failures = (f"{check.name}: {check.excerpt}" for check in event.checks if not check.ok)
            return "passed" if event.ok else "failed", "dwch verify", "\n".join(failures)
        case events.CheckpointTaken():
            return "checkpoint", f"{event.id} {event.label}", ""
        case events.Committed():
            return "committed", f"{event.hash} {event.subject}", ""
    return event.kind, "", ""


def _joined(lines: str) -> str:
    return re.sub(r"\n *", "; ", re.sub(r":\n *", ": ", lines))
