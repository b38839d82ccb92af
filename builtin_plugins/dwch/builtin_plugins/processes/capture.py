"""Keeping the start and the end of a program's output, however much it prints."""

from __future__ import annotations

import os
import re
import threading
from typing import IO

HEAD_BYTES = 32_000
TAIL_BYTES = 32_000
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")


class Capture(threading.Thread):
    """Drains a pipe until its last writer has gone."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._head = self._tail = b""
        self._size = 0
        self.start()

    def run(self) -> None:
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), 1 << 16):
                room = HEAD_BYTES - len(self._head)
                self._head += chunk[:room]
                self._tail = (self._tail + chunk[room:])[-TAIL_BYTES:]
                self._size += len(chunk)

    def text(self) -> str:
        head, tail = self._head, self._tail
        if self._size > len(head) + len(tail):
            # Whole lines where there are any: half a credential could no longer be recognised and masked.
            head, tail = head[: head.rfind(b"\n") + 1] or head, tail.partition(b"\n")[2] or tail
            head += f"[… {self._size - len(head) - len(tail):,} bytes left out …]\n".encode()
        lines = _ESCAPE.sub("", (head + tail).decode(errors="replace")).split("\n")
        return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)  # a progress bar's last state
