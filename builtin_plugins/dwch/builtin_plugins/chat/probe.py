"""The clipboard's row in `health` and `probe`."""

from __future__ import annotations

from dwch.builtin_plugins.chat.boards import find_boards, why_none
from dwch.hookspecs import MAX_REPLY_BYTES, DwchError, Harness, ProbeResult

_SAMPLE = "dwch probe: é 中 ✓".encode()


def present(harness: Harness) -> ProbeResult:
    boards = find_boards(harness)
    return ProbeResult(bool(boards), boards[0].name if boards else f"{why_none(harness)}; prompts are printed")


def exercise(harness: Harness) -> ProbeResult:
    """Copy a sample and read it back, but only if what is there now can be put back."""
    faults = []
    for board in find_boards(harness):
        try:
            before = board.read()
            if not _is_whole_text(before):
                return ProbeResult(True, f"{board.name}: read; not written, as it holds no text to put back")
            try:
                board.write(_SAMPLE)
                same = board.read() == _SAMPLE
            finally:
                board.write(before)
            return ProbeResult(same, f"{board.name}: {'copied and read back' if same else 'garbled a sample'}")
        except DwchError as error:
            faults.append(str(error))
    return ProbeResult(False, "; ".join(faults) or why_none(harness))


def _is_whole_text(content: bytes) -> bool:
    return 0 < len(content) <= MAX_REPLY_BYTES and content.decode(errors="replace").encode() == content
