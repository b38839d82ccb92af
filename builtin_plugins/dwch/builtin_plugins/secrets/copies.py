"""Recognising a private or withheld file in a text that does not name it, such as a copy or a program's output."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain

from msgspec import Struct

from dwch.builtin_plugins.secrets.detection import detect
from dwch.builtin_plugins.secrets.lines import LineIndex, Place, columns, distinctive_lines, lines_around
from dwch.builtin_plugins.secrets.masks import WITHHELD_LINE, Findings, Found, readings_of
from dwch.builtin_plugins.secrets.memory import Memory
from dwch.builtin_plugins.secrets.originals import Original, original_of, part_of
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.values import is_random
from dwch.builtin_plugins.secrets.withheld import Kind
from dwch.hookspecs import Harness, name_some

_SHORTEST_SECRET = 8
_LONGEST_RUN_SECONDS = 3600


class Limits(Struct, frozen=True):
    files: int
    bytes_of_each: int
    bytes_in_all: int = 2**24


class Copies:
    """It keeps what it has read of some withheld files, and warns of any that it leaves out, except for logs."""

    def __init__(
        self,
        harness: Harness,
        withheld: Iterable[tuple[str, Kind]],
        limits: Limits,
        public: PublicText,
        memory: Memory | None = None,
    ) -> None:
        """With a memory, it also looks for credentials."""
        self._harness = harness
        self._public = public
        self._originals: dict[str, Original] = {}
        self.credentials: dict[str, str] = {}
        """The kind of mask for each credential in those files."""
        room, large = limits.bytes_in_all, []
        for path, kind in (each for each in withheld if each[0] not in self._originals):
            is_log = kind is Kind.LOG
            if len(self._originals) == limits.files or room <= 0:
                most = f"{limits.files:,} withheld files" if room > 0 else f"{limits.bytes_in_all >> 20} MiB of files"
                if not is_log:
                    harness.ui.warn(f"copies of only {most} are masked; the first left out is {path}")
                break
            is_skipped = is_log and self._is_new(path)
            content = b"" if is_skipped else part_of(harness.project / path, limits.bytes_of_each + 1, end=is_log)
            if memory:
                found = memory.findings(_examine, path, content)
                self._originals[path] = Original(path, kind, set(found.lines))
                self.credentials |= found.secret
            else:
                self._originals[path] = original_of(path, kind, readings_of(harness, path, content))
            room -= len(content)
            is_text = self._originals[path].lines or b"\0" not in content
            large += [path] if is_text and not is_log and len(content) > limits.bytes_of_each else []
        if large:
            limit = f"{limits.bytes_of_each >> 10:,} KiB"
            harness.ui.warn(f"copies of only the first {limit} of a withheld file are masked: {name_some(large)}")
        parts = (chain(each.lines, each.distinctive_cells()) for each in self._originals.values())
        self._index = LineIndex(set[str]().union(*parts))
        self._tables = [each.cells for each in self._originals.values() if each.cells]

    def in_output(self, text: str) -> list[Found]:
        """Each of their lines and cells that no public file holds."""
        return self._secret(text, self._places(text))

    def in_copy(self, text: str, path: str) -> list[Found]:
        """The same, but only in a copy. Any other file may share a line with them by chance."""
        return self._secret(text, self._copied(text, path))

    def _places(self, text: str) -> list[Place]:
        return [*self._index.places(text), *(columns(text, self._tables) if self._tables else ())]

    def _holders(self, found: set[str]) -> Iterator[tuple[Original, set[str]]]:
        shares = ((each, found & each.lines | found & each.cells) for each in self._originals.values())
        return ((original, share) for original, share in shares if share)

    def _copied(self, text: str, path: str) -> list[Place]:
        if not (places := self._places(text)):
            return []
        holders = [
            each for each in self._holders({line for _, _, line in places}) if not each[0].may_be_made_from(path)
        ]
        if not self._taken(text, path, holders):
            return []
        opened = self._harness.readable(each.path for each, _ in holders)  # only now, as it reads the journal
        found = self._taken(text, path, [each for each in holders if each[0].path not in opened])
        return [place for place in places if place[2] in found]

    def _taken(self, text: str, path: str, holders: list[tuple[Original, set[str]]]) -> set[str]:
        """All that a copy shares with them. It holds enough of one, or half of its uncommitted text is theirs."""
        found = set[str]().union(*(share for _, share in holders))
        if not found or any(each.is_copied_by(path, share) for each, share in holders):
            return found
        new = self._public.uncommitted(text, path)
        taken = found - (distinctive_lines(text) - new)
        return found if taken and 2 * sum(map(len, taken)) >= sum(map(len, new)) else set()

    def _secret(self, text: str, places: list[Place]) -> list[Found]:
        if not (found := {line for _, _, line in places}):
            return []
        shares = {original.path: share for original, share in self._holders(found)}
        for opened in self._harness.readable(shares):  # the person may have opened it since it was read
            found -= shares[opened]
        if not found:
            return []

        def is_copy(path: str, content: str) -> bool:
            return bool(self._copied(content, path))

        around = lines_around(text, places)
        printed = self._public.lacks(set(around), is_copy, whole=True)  # a public line may hold a withheld one
        places = [place for place, line in zip(places, around, strict=True) if line in printed and place[2] in found]
        secret = self._public.lacks({line for _, _, line in places}, is_copy)
        return [Found(start, end, WITHHELD_LINE) for start, end, line in places if line in secret]

    def _is_new(self, path: str) -> bool:
        """Whether the latest program may have written a log. Its lines may then be that program's own output."""
        with suppress(OSError):
            changed = (self._harness.project / path).stat().st_mtime
            return changed > time.time() - _LONGEST_RUN_SECONDS and changed >= self._latest_start
        return False

    @cached_property
    def _latest_start(self) -> float:
        """When dwch took the checkpoint before the latest script or checks. Another process may have taken it."""
        from dwch.hookspecs.events import CheckpointTaken

        since = datetime.fromtimestamp(time.time() - _LONGEST_RUN_SECONDS, UTC).isoformat()
        taken = self._harness.journal.read(CheckpointTaken, since=since) if self._harness.in_repository else []
        starts = (each.at for each in taken if each.thorough and each.label.startswith("before-"))
        return datetime.fromisoformat(max(starts, default=since)).timestamp()


def _examine(path: str, text: str) -> Findings:
    found = Findings(lines=list(distinctive_lines(text)))
    for each in detect(text, path):
        value = text[each.start : each.end]
        # An ordinary word, such as a local database's password, would be masked all over the code.
        if len(value) >= _SHORTEST_SECRET and (is_random(value) or not _is_wordy(value)):
            found.secret[value] = each.kind
    return found


def _is_wordy(value: str) -> bool:
    return value.replace("_", "").replace("-", "").isalpha()
