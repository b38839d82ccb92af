"""The mask, and the review that keeps it out of files."""

from __future__ import annotations

from collections.abc import Iterator

from dwch.hookspecs import Change, DwchError, FileState, Harness, Refusal, decode

_OPENING = "[dwch-masked:"
ADVICE = (
    f"Text like {_OPENING}…] hides a credential; the real value is in place. Never write or FIND such text: "
    "change that file with EDIT blocks on the lines around it."
)


def mask(kind: str) -> str:
    return f"{_OPENING}{kind}]"


def review(harness: Harness, change: Change) -> Iterator[Refusal]:
    for block in change.reply.blocks if change.reply else ():
        if block.keyword == "RUN" and _OPENING in block.body:
            yield Refusal(f"the script would use a mask instead of the real secret. {ADVICE}", block=block)
    earlier = {file.path: file.before for file in change.files}
    for file in change.files:
        if _OPENING not in (new := text_of(file.after)):
            continue
        old = text_of(earlier.get(file.moved_from or file.path))
        familiar = set(old.splitlines())
        lines = [n for n, line in enumerate(new.splitlines(), 1) if _OPENING in line and line not in familiar]
        # A file may hold the very text of a mask, as a document about dwch does.
        if new.count(_OPENING) > old.count(_OPENING) or (lines and _loses_a_secret(harness, old, new)):
            place = f"line {lines[0]}" if lines else "this"
            reason = f"{place} would write a mask instead of the real secret. {ADVICE}"
            yield Refusal(reason, path=file.path, block=file.blocks[-1] if file.blocks else None)


def _loses_a_secret(harness: Harness, old: str, new: str) -> bool:
    from dwch.builtin_plugins.secrets.gate import SecretsGate

    return any(old[found.start : found.end] not in new for found in SecretsGate(harness).find(old))


def text_of(state: FileState | None) -> str:
    content = state.content if state else b""
    try:
        return decode(content, "")
    except DwchError:
        return content.decode(errors="replace")
