"""Passing all withheld text by the outgoing text. Only the lines and cells that the latter could hold are kept."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dwch._support.clock import seconds
from dwch._support.project_files import part_of
from dwch.builtin_plugins.secrets.authors import latest_program
from dwch.builtin_plugins.secrets.blocks import blocks_of, has_text, is_database
from dwch.builtin_plugins.secrets.candidates import DOCUMENTS
from dwch.builtin_plugins.secrets.cells import header_and_cells, may_be_skimmed
from dwch.builtin_plugins.secrets.copies import Search
from dwch.builtin_plugins.secrets.encoded import decoded_runs
from dwch.builtin_plugins.secrets.lines import is_distinctive, line_list, stripped_lines
from dwch.builtin_plugins.secrets.logs import data_in_log
from dwch.builtin_plugins.secrets.originals import Original, Originals
from dwch.builtin_plugins.secrets.settings import MAX_SEARCH, SKIP_PATHS
from dwch.builtin_plugins.secrets.sieve import Sieve
from dwch.builtin_plugins.secrets.withheld import MOST_LISTED, Kind
from dwch.hookspecs import Checkpoints, DwchError, Harness

if TYPE_CHECKING:
    from dwch.builtin_plugins.secrets.skimmer import Skimmer

_FEW_BYTES = 2**14  # to index so little takes no longer than to sift it
_MANY_BYTES, _SKIMMED_BYTES, _SLOW_BYTES = 2**21, 2**24, 2**27
_BYTES_PER_PATTERN, _MOST_PATTERNS = 500, 2**20  # a pattern takes as long to make as 100 bytes take to sift
_LARGEST_OWN_LOG = 2**20  # of a larger one, no checkpoint has the old lines

Chooser = Callable[[Sequence[str], str], set[str]]
Counting = Callable[[str, str], None]


class FileSearch(Search):
    def __init__(
        self,
        harness: Harness,
        withheld: Sequence[tuple[str, Kind]],
        at_hand: Iterable[Original] = (),
        *,
        former: Mapping[str, bytes] | None = None,
    ) -> None:
        """The `former` contents stand in for those on the disk."""
        super().__init__(list(at_hand))
        self._harness = harness
        self._kinds = dict(reversed(withheld))  # a file's first kind counts
        self.former = former = former or {}
        files = {path: status for path in self._kinds if path not in former and (status := self._status(path))}
        self._contents = {**self._logs_before_program(files), **former}
        sizes = {path: status.st_size for path, status in files.items()}
        self._sizes = sizes | {path: len(content) for path, content in self._contents.items()}
        if sum(self._sizes.values()) > min(_SLOW_BYTES, limit := harness.setting(MAX_SEARCH) << 20):
            binary = {path for path in files if not has_text(harness.project / path)}
            self._sizes = {path: size for path, size in self._sizes.items() if path not in binary}
        self._bytes = sum(self._sizes.values())
        if len(withheld) >= MOST_LISTED:
            self.excess = _excess(f"{MOST_LISTED:,} files", dict.fromkeys(self._kinds, 1), "")
        elif self._bytes > limit:
            self.excess = _excess(f"{limit >> 20:,} MiB", self._sizes, f", or raise {MAX_SEARCH.name}")
        self._sieve = Sieve()
        self._passes = 0

    def __bool__(self) -> bool:
        return bool(self._bytes or self._at_hand)

    def originals(self, text: str) -> Originals:
        if self._bytes <= max(_FEW_BYTES, len(text)):
            return self.whole
        if not self._sieve.lines.issuperset(text.splitlines()):
            looks_ahead = self._passes or self._bytes > _MANY_BYTES  # otherwise a second pass takes less time
            for each in (text, *(self.upcoming() if looks_ahead else ())):
                self._sieve.add("\n".join([each, *decoded_runs(each).values()]))
            self._all, self._passes = self._sift(), self._passes + 1
        return self._all

    @cached_property
    def whole(self) -> Originals:
        return self._scan(lambda pieces, text: set(pieces))

    def _sift(self) -> Originals:
        if self._bytes <= _SKIMMED_BYTES:
            return self._scan(self._sieve.choose)
        ui, size = self._harness.ui, self._bytes >> 20
        if self._bytes > _SLOW_BYTES:  # a log or a host shows no bar
            ui.note(f"searching {size:,} MiB of withheld text for lines to mask; {SKIP_PATHS.name} can leave out files")
        with ui.progress("searching withheld files (MiB)", size) as advance:
            skimmer = self._sieve.skimmer(min(self._bytes // _BYTES_PER_PATTERN, _MOST_PATTERNS))
            done = 0

            def count(path: str, text: str) -> None:
                nonlocal done
                before, done = done >> 20, done + len(text)
                if (done >> 20) > before:
                    advance((done >> 20) - before, detail=path)

            return self._scan(self._sieve.choose, skimmer, count)

    def _scan(self, choose: Chooser, skimmer: "Skimmer | None" = None, count: Counting = lambda *_: None) -> Originals:
        found = (self._read(path, choose, skimmer, count) for path, size in self._sizes.items() if size)
        return Originals([*self._at_hand, *(each for each in found if each.lines or each.cells)])

    def _read(self, path: str, choose: Chooser, skimmer: "Skimmer | None", count: Counting) -> Original:
        found, seen = Original(path, self._kinds[path], set()), set[str]()
        file, content = self._harness.project / path, self._contents.get(path)
        skimmer, first_line = skimmer if may_be_skimmed(path) else None, ""
        for text in blocks_of(self._harness, path, content):
            count(path, text)
            is_first = not found.length
            skimmed, first_line = text.removeprefix(first_line), first_line or "".join(text.partition("\n")[:2])
            if skimmer and skimmer.rules_out(skimmed):
                found.length += skimmed.count("\n") + 1
                continue
            part = first_line + skimmer.narrowed(skimmed) if skimmer and skimmed != text else text
            found.length += text.count("\n") - part.count("\n") if part is not text else 0
            chosen = set(filter(is_distinctive, choose(lines := line_list(part), part)))
            if found.kind is Kind.LOG:  # to sort its lines is slow, and the same failure may be in every block
                is_news, seen = not chosen <= seen, seen | chosen
                chosen = set(filter(is_distinctive, choose(list(data_in_log(path, text)), text))) if is_news else set()
            else:
                header, cells = header_and_cells(path, part)
                found.cells |= choose(cells, part)
                if header is not None and chosen:
                    found.rows |= chosen - stripped_lines(header)
            found.lines |= chosen
            found.length += sum(map(is_distinctive, set(lines))) if chosen and is_first else len(lines)
        for cells in () if found.length else _binary_cells(file, content):
            count(path, text := "\n".join(cells))
            if not (skimmer and skimmer.rules_out(text)):
                found.cells |= choose(line_list(text), text)
        found.cells.discard("")
        return found

    def _status(self, path: str) -> os.stat_result | None:
        """Never that of a device or a pipe."""
        with suppress(OSError):
            if stat.S_ISREG((status := os.stat(self._harness.project / path)).st_mode):
                return status
        return None

    def _logs_before_program(self, files: Mapping[str, os.stat_result]) -> dict[str, bytes]:
        """A log that the latest program has made or begun anew is its output. One that grew may be a server's."""
        harness = self._harness
        logs = [path for path in files if self._kinds[path] is Kind.LOG and files[path].st_size <= _LARGEST_OWN_LOG]
        if logs and (point := latest_program(harness)) and (checkpoints := harness.find(Checkpoints)):
            began = seconds(point.at)
            written = [path for path in logs if files[path].st_mtime >= began]
            with suppress(DwchError, OSError):
                then = checkpoints.read(point.id, written) if written else {}
                # A checkpoint may lack a log that was there. Only a new one has changed its folder.
                new = (path for path in written if (harness.project / path).parent.stat().st_mtime >= began)
                before = {path: b"" for path in new if path not in then}
                for path, state in then.items():
                    if part_of(harness.project / path, len(state.content)) != state.content:
                        before[path] = state.content
                return before
        return {}


def _binary_cells(file: Path, content: bytes | None) -> Iterable[list[str]]:
    if is_database(file, content):
        from dwch.builtin_plugins.secrets.databases import database_cells

        return database_cells(file, content)
    if file.suffix.lower() in DOCUMENTS:
        from dwch.builtin_plugins.secrets.documents import document_cells

        return document_cells(file, content)
    return ()


def _excess(limit: str, weights: Mapping[str, int], other_way: str) -> str:
    places = Counter[str]()
    for path, weight in weights.items():
        places["".join(path.partition("/")[:2])] += weight
    return (
        f"there is over {limit} of withheld text, most of it in {max(places, key=places.__getitem__)}. That is too much"
        " to search, so each line that is not committed is masked. In your own settings, list what no program prints"
        f" in {SKIP_PATHS.name}{other_way}"
    )
