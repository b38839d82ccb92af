"""From a reply's text to its blocks."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from dwch.hookspecs import Block, Refusal, Reply

_MARKER = re.compile(r"(<{3,})([A-Z]+)(?::(.*?))?>{3,}\s*")


def scan(reply: Reply, keywords: Collection[str]) -> Reply:
    if reply.prose.startswith("<!-- section: "):
        return replace(reply, prose="", faults=(Refusal("this is dwch's own prompt, not a reply", mendable=False),))
    blocks, prose, body, faults, ticket, block = [], [], [], [], "", None
    for number, line in enumerate(reply.prose.split("\n"), 1):
        marker = _MARKER.fullmatch(line)
        if block and marker and marker[2] == "END" and len(marker[1]) == block.width:
            blocks.append(replace(block, body="".join(body)))
            block, body = None, []
        elif block:
            body.append(line + "\n")
        elif marker and marker[2] == "REPLY":
            ticket = marker[3] or ""
        elif marker and marker[2] != "END":
            block = Block(marker[2], (marker[3] or "").strip(), line=number, width=len(marker[1]))
        else:
            prose.append(line)
    if block:
        faults.append(Refusal("the block is cut off", path=block.argument, block=block))
    return replace(reply, prose="\n".join(prose), blocks=tuple(blocks), faults=(*reply.faults, *faults), ticket=ticket)
