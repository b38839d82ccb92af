"""The command line of `dwch apply`."""

from __future__ import annotations

import codecs
import re
from dataclasses import replace
from typing import Annotated

import typer

from dwch.builtin_plugins.replies.kept import Kept
from dwch.builtin_plugins.replies.turn import completed, is_reply
from dwch.builtin_plugins.replies.verdicts import verdicts
from dwch.hookspecs import (
    MAX_REPLY_BYTES,
    Applier,
    Clipboard,
    DwchError,
    Harness,
    Outcome,
    RefusedError,
    Reply,
    ReplyFilter,
    Workflow,
    decode,
)

_MARKS = {
    codecs.BOM_UTF8: "removed a BOM from the start of the reply",
    codecs.BOM_UTF16_LE: "read the reply as UTF-16",
    codecs.BOM_UTF16_BE: "read the reply as UTF-16",
}
_HUGE = 20 << 20
_TO_ASCII = bytes(range(128)).ljust(256, b"?")
_RECEIPT = re.compile(r".+p\d+")


def apply(
    harness: Harness,
    from_file: Annotated[str, typer.Option(metavar="PATH", help="Read the reply from a file; - is stdin.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff, and write nothing.")] = False,
    resume: Annotated[bool, typer.Option("--continue", help="Add the blocks kept from the refused reply.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Override the doubt guards, never a path policy.")] = False,
) -> Outcome:
    reply = _parse(harness, *_read(harness, from_file))
    if not is_reply(reply) and all(step.name != "markers" for step in harness.records(ReplyFilter)):
        raise DwchError("the plugin `markers`, which reads the blocks, is missing or disabled", hint="dwch plugins")
    if not reply.blocks and not reply.faults and _RECEIPT.fullmatch(reply.ticket):
        raise RefusedError(
            "the reply holds no block: the model is waiting for the prompt's next part", hint="dwch part"
        )
    workflow = harness.find(Workflow)
    routed = workflow.route(reply) if workflow else harness
    if dry_run:
        return _preview(routed, reply, force=force, resume=resume)
    return routed.get(Applier).apply(reply, force=force, resume=resume).outcome


def _read(harness: Harness, source: str) -> tuple[bytes, str]:
    if source == "-":
        raw, name = harness.ui.stdin.buffer.read(MAX_REPLY_BYTES + 1), "standard input"
    elif source:
        with (harness.cwd / source).open("rb") as file:
            raw, name = file.read(MAX_REPLY_BYTES + 1), source
    else:
        raw, name = harness.get(Clipboard).read(), "the clipboard"
    if len(raw) > MAX_REPLY_BYTES:
        raise RefusedError(f"the reply is over the limit of {MAX_REPLY_BYTES >> 20} MiB", hint="ask for less at a time")
    if not raw or raw.isspace():
        raise DwchError(f"{name} is empty", hint="copy the model's reply with the chat's copy button, then try again")
    return raw, name


def _parse(harness: Harness, raw: bytes, name: str) -> Reply:
    if not raw.startswith(tuple(_MARKS)) and b"<<<" not in raw and (place := raw.find("<<<".encode("utf-16-le"))) >= 0:
        raw = (codecs.BOM_UTF16_BE if place % 2 else codecs.BOM_UTF16_LE) + raw
    if len(raw) > _HUGE and not raw.isascii():
        # One emoji makes a string four times as large, so an ASCII likeness is held against the limits first.
        likeness = harness.parse(_in_ascii(raw))
        if not likeness.text:
            return likeness
    try:
        text = decode(raw, name)
    except DwchError as error:
        raise RefusedError(str(error), hint=error.hint) from None
    reply = harness.parse(text)
    repairs = (repair for mark, repair in _MARKS.items() if raw.startswith(mark))
    return replace(reply, repairs=(*repairs, *reply.repairs))


def _in_ascii(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", "replace").encode("ascii", "replace").decode()
    return raw.removeprefix(codecs.BOM_UTF8).translate(_TO_ASCII).decode()


def _preview(harness: Harness, reply: Reply, *, force: bool, resume: bool) -> Outcome:
    reply = completed(harness, reply, Kept.load(harness), resume=resume)
    proposal = harness.resolve(reply, force=force)
    refusals, questions = verdicts(harness, reply, proposal)
    for warning in (*reply.repairs, *(f"needs approval: {question.reason}" for question in questions)):
        harness.ui.warn(warning)
    if refusals:
        raise RefusedError(*refusals, hint="dwch apply, which refuses it too and writes the paste-back")
    for action in proposal.actions:
        harness.ui.note(f"would then {action.summary}")
    diff = proposal.change.diff()
    data = {"ok": True, "changed": [file.path for file in proposal.change.files], "diff": diff}
    return Outcome(diff, data=data, style="diff", next="the same command without --dry-run")
