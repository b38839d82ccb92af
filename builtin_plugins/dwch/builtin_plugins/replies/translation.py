"""Turning the dialects into native blocks."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path

from dwch.builtin_plugins.replies import grammar
from dwch.builtin_plugins.replies.grammar import FENCE, FILE_KEYWORDS, LABELS
from dwch.builtin_plugins.replies.languages import TITLES
from dwch.builtin_plugins.replies.pairs import edit_block, unwrapped
from dwch.builtin_plugins.replies.search_replace import Patch, read_search_replace
from dwch.builtin_plugins.replies.unified import read_diffs
from dwch.hookspecs import MAX_BLOCKS, MAX_FILE_BYTES, Block, Refusal, RefusedError, Reply

_SIGNS = ("<<<<", ">>>>", "@@", "diff --git ", "+++ ")
_FURNITURE = re.compile(rf"|{FENCE.pattern}|{LABELS.pattern}")
_FENCE_NAME = re.compile(r"(?:`{3,}+|~{3,}+)(?:[\w+#]*+[: ]++)?(?:\w++=)?[\"']?([^\s\"'`]+)[\"']?")
_PATH = re.compile(r"\S*[./]\w[\w-]*")
_NAME = re.compile(r"(?:[-#*]+ |\d+\. )?[*`]*(?:(?i:file(?:name)?|path):[*` ]*)?([^*`:]+)[*`:]*")
_USE_EDIT = "send it as an EDIT block with <<<FIND>>> and <<<REPLACE>>>"


def translate(reply: Reply, root: Path) -> Reply:
    found = [_native(block) for block in reply.blocks]
    repairs = list(reply.repairs)
    signed = any(sign in reply.prose for sign in _SIGNS)
    if signed and len(reply.prose) > MAX_FILE_BYTES:  # its lines would fill the memory
        return Reply("", faults=(Refusal(f"the diff is over the limit of {MAX_FILE_BYTES >> 20} MiB"),))
    lines = reply.prose.split("\n") if signed else []
    patches = _patches(lines)
    if len(patches) > MAX_BLOCKS:
        return Reply("", faults=(grammar.TOO_MANY,))
    named = (*reply.blocks, *(fault.block for fault in reply.faults if fault.block))
    if any(block.keyword in FILE_KEYWORDS for block in named):
        found = list(_unquoted(found, patches))
        if patches:
            repairs.append(
                f"ignored the diff or SEARCH/REPLACE text at line {patches[0].start + 1}, outside the blocks"
            )
    elif patches:
        found = [*_bare(lines, patches, root), *_unquoted(found, patches)]
        if grammar.ends_in_half_a_marker("\n".join(lines[patches[-1].end :])):
            found.append(Refusal("the reply is cut off in the middle of a marker"))
    return replace(
        reply,
        blocks=tuple(each for each in found if isinstance(each, Block)),
        faults=(*reply.faults, *(each for each in found if isinstance(each, Refusal))),
        repairs=tuple(repairs),
    )


def patch_spans(text: str) -> list[tuple[int, int, str]]:
    """Where each sound patch begins and ends in a text, and what to call it."""
    if len(text) > MAX_FILE_BYTES or not any(sign in text for sign in _SIGNS):
        return []
    lines = text.split("\n")
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    spans, position = [], 0
    for patch in _patches(lines):
        name = patch.new or patch.old or _name(_headings(lines[position : patch.start]), None)
        position = patch.end
        if not patch.fault:
            spans.append((offsets[patch.start], offsets[patch.end], f"EDIT:{name}" if name else "EDIT"))
    return spans


def _patches(lines: Sequence[str], *, closed: bool = False) -> list[Patch]:
    """The patches in either dialect. One may quote the other, so the outer one counts."""
    readers = (read_search_replace(lines), read_diffs(lines, closed=closed))
    patches: list[Patch] = []
    for patch in sorted((each for read in readers for each in islice(read, MAX_BLOCKS + 1)), key=lambda p: p.start):
        if not patches or patch.start >= patches[-1].end:
            patches.append(patch)
    return patches


def _native(block: Block) -> Block | Refusal:
    """An EDIT block whose body is in a dialect, with FIND and REPLACE instead."""
    if block.keyword != "EDIT" or not any(sign in block.body for sign in _SIGNS):
        return block
    lines = unwrapped(grammar.lines_of(block.body))
    patches = [] if grammar.read_marker(lines[0]) else _patches(lines, closed=True)
    if not patches:
        return block
    path = grammar.paths_of(block)[0]
    gaps = zip([0, *(patch.end for patch in patches)], [*(patch.start for patch in patches), None], strict=True)
    outside = (line.strip() for start, end in gaps for line in lines[start:end])
    faults = [patch.fault for patch in patches if patch.fault]
    faults += ["the diff is not an edit of this file" for patch in patches if {patch.old, patch.new} - {None, path}]
    faults += [
        f"this line is in no pair: {line[:120]}" for line in outside if line != path and not _FURNITURE.fullmatch(line)
    ]
    if faults:
        return Refusal(f"{faults[0]}; {_USE_EDIT}", path=path, block=block)
    return edit_block(block.argument, (pair for patch in patches for pair in patch.pairs), block.line)


def _unquoted(found: Sequence[Block | Refusal], patches: Sequence[Patch]) -> Iterator[Block | Refusal]:
    """A block in the midst of a patch is that patch's content, or else the patch is broken."""
    whole = [patch for patch in patches if not patch.fault]
    for each in found:
        index = bisect_right(whole, each.line - 1, key=lambda patch: patch.start) if isinstance(each, Block) else 0
        if isinstance(each, Block) and index and each.line <= whole[index - 1].end:
            each = Refusal(f"{grammar.title(each)} stands inside a diff or a SEARCH/REPLACE block; {_USE_EDIT}")
        yield each


def _bare(lines: Sequence[str], patches: Sequence[Patch], root: Path) -> Iterator[Block | Refusal]:
    path, position = "", 0
    made: set[str] = set()
    for patch in patches:
        above = _headings(lines[position : patch.start])
        path = patch.new or patch.old or (_name(above, root) if above else path)
        position = patch.end
        try:
            if patch.fault or not path:
                raise RefusedError(patch.fault or f"the edit at line {patch.start + 1} has no file name above it")
            yield from _blocks(patch, path, exists=path in made or os.path.lexists(root / path))
            made.add(path)
        except RefusedError as error:
            yield Refusal(f"{error}; {_USE_EDIT}", path=path, block=Block("EDIT", path, line=patch.start + 1))


def _blocks(patch: Patch, path: str, *, exists: bool) -> Iterator[Block]:
    line = patch.start + 1
    if patch.new == "":
        yield Block("DELETE", path, line=line)
    elif patch.old and patch.old != path:
        yield Block("MOVE", f"{patch.old}:{path}", line=line)
        yield from [edit_block(path, patch.pairs, line)] if patch.pairs else []
    elif not exists and not patch.old and len(patch.pairs) == 1 and not patch.pairs[0].find:
        body = grammar.body_of(patch.pairs[0].replacement)
        yield Block("FILE", path, body, line=line, width=grammar.width_for(body))
    else:
        yield edit_block(path, patch.pairs, line)


def _headings(lines: Sequence[str]) -> list[str]:
    """The lines that may name a file. A fence can do so too, as in ```python:src/app.py."""
    headings = []
    for line in map(str.strip, lines):
        if not _FURNITURE.fullmatch(line):
            headings.append(line)
        elif re.search("[./]", line):
            match = _FENCE_NAME.fullmatch(line[:500])
            headings.append(match[1] if match else line)
    return headings


def _name(above: list[str], root: Path | None) -> str:
    """The file that the last of some lines names. A copied page may put the language's name after it."""
    for line in reversed(above[-2:]):
        match = _NAME.fullmatch(line[:500])
        name = match[1].strip() if match else ""
        if name and (_PATH.fullmatch(name) or (root and os.path.isfile(root / name))):
            return name
        if line.lower() not in TITLES and not re.fullmatch(r"[a-z+#]{1,12}", line):
            break
    return ""
