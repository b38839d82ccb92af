"""The review that keeps masks out of files, and their values in them."""

import re
from collections.abc import Iterator
from posixpath import splitext

from dwch.builtin_plugins.secrets.masks import ADVICE, text_of
from dwch.hookspecs import BlockKind, Change, FileState, Harness, Question, Refusal

# A model may drop the brackets, or escape or restyle the mask to suit a language.
_ANY_MASK = re.compile(r"dwch\\?[-_‑]masked", re.IGNORECASE)


def review(harness: Harness, change: Change) -> Iterator[Refusal | Question]:
    script_kinds = {kind.name for kind in harness.records(BlockKind) if kind.runs_code}
    for script in change.reply.blocks if change.reply else ():
        if script.keyword in script_kinds and _ANY_MASK.search(script.body):
            yield Refusal(f"the script would use a mask instead of the real secret. {ADVICE}", block=script)
    earlier = {file.path: file.before for file in change.files}
    for file in change.files:
        block = file.blocks[-1] if file.blocks else None
        if file.after and not file.before and _ANY_MASK.search(file.path):
            yield Refusal(f"the path holds a mask. {ADVICE}", path=file.path, block=block)
        if not _ANY_MASK.search(new := _text(file.after)):
            continue
        old = _text(earlier.get(file.moved_from or file.path))
        familiar = set(old.splitlines())
        lines = [n for n, line in enumerate(new.splitlines(), 1) if _ANY_MASK.search(line) and line not in familiar]
        # A file may hold the very text of a mask, as a document about dwch does.
        more = len(_ANY_MASK.findall(new)) > len(_ANY_MASK.findall(old))
        if more or (lines and _loses_a_secret(harness, file.path, old, new)):
            place = f"line {lines[0]}" if lines else "this"
            yield Refusal(
                f"{place} would write a mask instead of the real secret. {ADVICE}", path=file.path, block=block
            )
    # An EDIT cannot remove a value without quoting it.
    if files := [file for file in change.files if file.replaced or any(_ANY_MASK.search(b.body) for b in file.blocks)]:
        from dwch.builtin_plugins.secrets.vanishing import vanished_secrets

        yield from vanished_secrets(harness, change, files)
    if any(file.moved_from and splitext(file.moved_from)[1] != splitext(file.path)[1] for file in change.files):
        from dwch.builtin_plugins.secrets.vanishing import bared_secrets

        yield from bared_secrets(harness, change)


def _loses_a_secret(harness: Harness, path: str, old: str, new: str) -> bool:
    from dwch.builtin_plugins.secrets.finder import Finder

    return any(old[found.start : found.end] not in new for found in Finder(harness).find(old, path))


def _text(state: FileState | None) -> str:
    return text_of(state.content) if state else ""
