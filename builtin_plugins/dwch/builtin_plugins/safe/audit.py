"""`safe audit`: the contract's entries as a log, or as a summary for a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

from dwch.builtin_plugins.safe import trail
from dwch.builtin_plugins.safe.contract import Contract
from dwch.builtin_plugins.safe.evidence import PASSED, standings
from dwch.hookspecs import Entry, Harness, Outcome, Prompt, Section, one_line

_OUTPUT_LINES = 30


def audit(
    harness: Harness,
    name: Annotated[str, typer.Argument(metavar="[ID]", help="An earlier contract; by default the latest.")] = "",
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a summary for a pull request.")] = False,
) -> Outcome:
    """Show each decision, change, checkpoint and verification that was made under a contract."""
    contract, entries = trail.recorded(harness, name)
    if markdown:
        # It is meant to leave the machine, so it goes through the gates, which mask credentials.
        summary = Section("audit", "\n".join(_summary(harness, contract, entries)))
        text = "".join(each.text for each in harness.compose(Prompt((summary,))).sections if each.key == summary.key)
    else:
        text = "\n".join(_log(entries))
    data = {"contract": asdict(contract), "entries": [asdict(entry) for entry in entries]}
    return Outcome(text, data=data, next="dwch safe status" if contract.status == "open" else "dwch status")


def _log(entries: Sequence[Entry]) -> Iterator[str]:
    previous = None
    for entry in entries:
        event, subject, detail = told = _told(entry)
        if entry.kind != "turn" or told != previous:  # a turn repeats the refusal that ended it
            yield f"{datetime.fromisoformat(entry.at).astimezone():%Y-%m-%d %H:%M:%S}  {event:<10}  {one_line(subject)}"
            yield from (f"    | {line}" for line in detail.splitlines())
        previous = told if entry.kind == "refusal" else None


def _told(entry: Entry) -> tuple[str, str, str]:
    """An entry as a word, a line and any further lines."""
    data = entry.data
    verdict = "passed" if data.get("ok") else "failed"
    match entry.kind:
        case "safe.start":
            return "started", f"{data['title']} ({data['id']}), by the {data['author']}", ""
        case "safe.verify":
            return verdict, f"{data['command']} (exit code {data['code']})", data["output"]
        case "safe.run":
            return "ran", f"{data['script'].strip()} (exit code {data['code']})", data["output"]
        case "approval":
            return "approved" if data["granted"] else "declined", f"{data['question']} ({data['by']})", data["detail"]
        case "refusal":
            return "refused", _joined("\n".join(data["reasons"])), ""
        case "turn":
            return "refused", _joined(data["error"]), ""
        case "change":
            return "changed", f"{', '.join(file['path'] for file in data['files'])} ({data['label']})", ""
        case "verify":
            failures = (f"{check['name']}: {check['excerpt']}" for check in data["checks"] if not check["ok"])
            return verdict, "dwch verify", "\n".join(failures)
    event, *keys = {
        "checkpoint": ("checkpoint", "id", "label"),
        "commit": ("committed", "hash", "subject"),
        "safe.criterion": ("confirmed", "text"),
        "safe.close": (data.get("status", ""), "id"),
    }[entry.kind]
    return event, " ".join(str(data.get(key, "")) for key in keys), ""


def _joined(lines: str) -> str:
    return re.sub(r"\n *", "; ", re.sub(r":\n *", ": ", lines))


def _summary(harness: Harness, contract: Contract, entries: Sequence[Entry]) -> Iterator[str]:
    def of(*kinds: str) -> list[Entry]:
        return [entry for entry in entries if entry.kind in kinds]

    yield from (f"## {_escaped(contract.title)}", "", f"- **Contract:** `{contract.id}`, {contract.status}")
    yield from (f"- **{label}:** {_escaped(text)}" for label, text in contract.terms())

    runs = {entry.data["command"]: entry.data for entry in of("safe.verify")}
    confirmed = {entry.data["text"] for entry in of("safe.criterion")}
    if contract.status == "open":
        stand = standings(harness, contract)
    else:
        stand = dict.fromkeys(contract.accept, PASSED if contract.status == "closed" else "not shown to pass")
    boxes = [f"[{'x' if state == PASSED else ' '}] {_code(command)}: {state}" for command, state in stand.items()]
    boxes += [f"[{'x' if text in confirmed else ' '}] {_escaped(text)}" for text in contract.criteria]
    yield from _part("Acceptance", boxes)

    paths = {file["path"] for entry in of("change") if not entry.data["root"] for file in entry.data["files"]}
    yield from _part("Files touched", [_code(path) for path in sorted(paths)])
    scripts = [f"{_code(run.data['script'].strip())}: exit code {run.data['code']}" for run in of("safe.run")]
    yield from _part("Scripts run", scripts)

    granted = sum(entry.data["granted"] for entry in of("approval"))
    tally = f"{granted} approved, {len(of('approval')) - granted} declined; checkpoints: {len(of('checkpoint'))}"
    refusals = dict.fromkeys(f"Refused: {_escaped(_told(entry)[1])}" for entry in of("refusal", "turn"))
    yield from _part("Decisions", [tally, *refusals])

    for command, run in runs.items():
        output = "\n".join([f"$ {command}", *run["output"].splitlines()[-_OUTPUT_LINES:]])
        fence = _fence(output, 3)
        heading = f"Latest output of {_escaped(command, html=True)} (exit code {run['code']})"
        yield from ("", f"<details><summary>{heading}</summary>", "", fence + "text", output, fence, "", "</details>")


def _part(heading: str, items: Sequence[str]) -> list[str]:
    return ["", f"### {heading}", "", *(f"- {item}" for item in items)] if items else []


def _escaped(text: str, *, html: bool = False) -> str:
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;")
    return text if html else re.sub(r"[\\`*\[\]~]|\b_|_\b", r"\\\g<0>", text)


def _code(text: str) -> str:
    text = one_line(text)
    fence, pad = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{pad}{text}{pad}{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
