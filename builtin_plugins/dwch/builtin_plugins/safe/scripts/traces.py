"""Masks know a copy only by its original. So a script may not delete a withheld file whose text it has spread."""

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice

from dwch._support.project_files import NotTextError, load_bytes
from dwch.hookspecs import DwchError, Git, Harness
from dwch.hookspecs.constants import SCRIPT_LABEL
from dwch.hookspecs.events import Changed

_SHORTEST_LINE = 8
_MOST_SEARCHED_BYTES = 2**24
_MOST_GREPS, _MOST_GREPPED_LINES = 20, 200  # past these, a line counts as secret


class Traces:
    """A script's output, and the uncommitted lines of the readable files that it or an earlier one has written."""

    def __init__(self, harness: Harness, written: Iterable[str], output: str) -> None:
        self._harness = harness
        self._written = set(written)
        self._output = output
        self._public, self._greps = set[bytes](), 0

    def reason_to_keep(self, path: str, content: bytes) -> str:
        lines = [line for line in map(bytes.strip, content.splitlines()) if len(line) >= _SHORTEST_LINE]
        name = posixpath.basename(path)
        for place, (whole, text) in self._texts.items():
            own = posixpath.basename(place)
            if "." in own and name != own and name.startswith(own):  # a backup of that file
                continue
            few = islice(lines, _MOST_SEARCHED_BYTES // (len(text) * len(self._texts) + 1))  # each costs a search
            if self._any_secret(whole.intersection(lines).union(line for line in few if line in text)):
                return f"it is withheld, and must stay while {place or 'the output'} holds its text"
        return ""

    def _any_secret(self, lines: set[bytes]) -> bool:
        """A line that a committed and readable file holds, such as `#include <stdio.h>`, gives nothing away."""
        lines = lines - self._public
        if 0 < len(lines) <= _MOST_GREPPED_LINES and self._greps < _MOST_GREPS:
            self._greps += 1
            git = self._harness.get(Git)
            command = (
                "grep",
                "-IzoF",
                "--no-color",
                "--no-line-number",
                "--no-column",
                "--no-full-name",
                "-f-",
                "HEAD",
            )
            found = git.run(*command, stdin=b"\n".join(lines), ok=(0, 1, 128))  # the last before the first commit
            hits = [line.removeprefix(b"HEAD:").partition(b"\0") for line in set(found.split(b"\n")) if b"\0" in line]
            readable = set(self._harness.readable({os.fsdecode(path) for path, _, _ in hits}))
            self._public.update(line for path, _, line in hits if os.fsdecode(path) in readable)
        return not lines <= self._public

    @cached_property
    def _texts(self) -> dict[str, tuple[set[bytes], bytes]]:
        harness, git = self._harness, self._harness.get(Git)
        earlier = (each for each in harness.journal.read(Changed, chat=harness.chat) if each.label == SCRIPT_LABEL)
        paths = self._written.union(file.path for change in earlier for file in change.files)
        found = {"": _lines(self._output.encode(errors="replace"))}
        for path in harness.readable(sorted(paths.intersection(dirty := git.dirty()))):
            with suppress(NotTextError, DwchError):
                committed = None if dirty[path] == "??" else git.content(path)
                found[path] = _lines(load_bytes(harness.root, path)) - _lines(committed or b"")
        return {place: (lines, b"\n".join(lines)) for place, lines in found.items() if lines}


def _lines(content: bytes) -> set[bytes]:
    return set(map(bytes.strip, content.splitlines()))
