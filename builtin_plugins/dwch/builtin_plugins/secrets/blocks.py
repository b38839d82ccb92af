"""Passing withheld files by an outgoing text, block by block. Only the lines that the text could hold are indexed."""

import os
import time
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from itertools import islice

from msgspec import Struct

from dwch._support.encodings import is_utf8
from dwch.builtin_plugins.secrets.candidates import is_code
from dwch.builtin_plugins.secrets.copies import Search
from dwch.builtin_plugins.secrets.forms import forms_of, lookalikes
from dwch.builtin_plugins.secrets.lines import Place, is_distinctive
from dwch.builtin_plugins.secrets.masks import part_of, readings_of, text_of
from dwch.builtin_plugins.secrets.originals import Original, Originals, original_of
from dwch.builtin_plugins.secrets.sieve import Sieve, marks
from dwch.builtin_plugins.secrets.withheld import Kind
from dwch.hookspecs import Harness, name_some
from dwch.hookspecs.events import CheckpointTaken

_MOST_FILES, _MOST_BYTES, _START_OF_LARGE = 5000, 2**26, 2**22
_BLOCK, _BLOCKS_AT_HAND = 2**18, 32
_SNIFFED = 2**12
_FEW_BYTES = 2**14  # to index so little takes no longer than to sift it
_MOST_SAMPLES = 20
_LONGEST_RUN_SECONDS = 3600
_LARGEST_OWN_LOG = 2**20  # of a larger one, no checkpoint can tell the old lines
_LINE_BREAKS = {"\ufeff".encode(name): "\n".encode(name) for name in ("utf-32le", "utf-32be", "utf-16le", "utf-16be")}


class _Block(Struct, eq=False):
    """Whole lines of a file."""

    path: str
    kind: Kind
    offset: int
    size: int
    header: bytes
    """The file's first line, which may name its columns or its encoding."""
    length: int = 0
    marks: "dict[bool, array[int]]" = {}
    """Of the starts, and of the ends, of its lines and cells. They spare a second text the reading of the block."""


class BlockSearch(Search):
    def __init__(
        self,
        harness: Harness,
        withheld: Iterable[tuple[str, Kind]],
        at_hand: Iterable[Original] = (),
        *,
        former: Mapping[str, bytes] | None = None,
    ) -> None:
        """It takes the small files first, and the logs last. Of a file that does not fit, it takes the start."""
        super().__init__(list(at_hand))
        self.former = self._contents = former or {}
        self._harness = harness
        self._parsed = lru_cache(_BLOCKS_AT_HAND)(self._parse)
        self._sifted = lru_cache(1)(self._sift)  # a text is asked about twice if it is a copy
        self._binary_endings: set[str] = set()
        self._files: list[list[_Block]] = []
        samples, room, left_out = dict[tuple[str, str], _Block](), _MOST_BYTES, list[str]()
        kinds = dict(reversed(list(withheld)))  # a file's first kind counts
        sizes = {path: self._size(path, kind) for path, kind in kinds.items()}
        for path in sorted(filter(sizes.get, kinds), key=lambda path: (kinds[path] is Kind.LOG, sizes[path], path)):
            fits = sizes[path] <= room and len(self._files) < _MOST_FILES
            sort = path.rpartition("/")[0].partition("/")[0], os.path.splitext(path)[1]
            if not fits and (sort in samples or len(samples) == _MOST_SAMPLES or is_code(path)):
                left_out += [] if sort in samples or sort[1] in self._binary_endings else [path]
                continue
            most = None if fits else max(min(room, _START_OF_LARGE) // _BLOCK, 1)
            if blocks := list(islice(self._blocks(path, kinds[path], sizes[path]), most)):
                self._files.append(blocks)
                room -= sum(block.size for block in blocks)
                samples |= {} if fits else {sort: blocks[0]}
        if left_out:
            harness.ui.warn(f"there is too much withheld text to search, and these are left out: {name_some(left_out)}")
        self._samples = list(samples.values())
        self.unsearched = [block.path for block in self._samples]
        self._bytes = sum(block.size for blocks in self._files for block in blocks)

    def __bool__(self) -> bool:
        return bool(self._files or self._at_hand)

    def originals(self, text: str) -> Originals:
        return self._whole if self._bytes <= max(_FEW_BYTES, len(text)) else self._sifted(text)

    def lookalikes(self, text: str) -> list[Place]:
        return list(lookalikes(text, self._forms)) if self._forms else []

    @cached_property
    def _forms(self) -> str:
        return "|".join(filter(None, (forms_of(self._parsed(block)) for block in self._samples)))

    @cached_property
    def _whole(self) -> Originals:
        files = (_joined([self._parsed(block).only(iter) for block in blocks]) for blocks in self._files)
        return Originals([*self._at_hand, *files])

    def _sift(self, text: str) -> Originals:
        sieve, found = Sieve(text), list(self._at_hand)
        for blocks in self._files:
            if parts := [self._parsed(block).only(sieve.choose) for block in blocks if self._may_share(block, sieve)]:
                found.append(original := _joined(parts))
                if len(blocks) > 1:
                    original.length = sum(block.length for block in blocks)
                elif original.lines or original.cells:
                    original.length = sum(map(is_distinctive, self._parsed(blocks[0]).lines))
        return Originals(found)

    def _may_share(self, block: _Block, sieve: Sieve) -> bool:
        for at_end, wanted in sieve.marks.items():
            if at_end not in block.marks:
                parsed = self._parsed(block)
                block.marks[at_end] = array("q", marks([*parsed.lines, *parsed.cells], at_end=at_end))
            if not wanted.isdisjoint(block.marks[at_end]):
                return True
        return False

    def _parse(self, block: _Block) -> Original:
        content = block.header + self._part(block.path, block.size, block.offset)
        is_plain = b"\0" not in content and is_utf8(content)
        texts = [content.decode("utf-8-sig")] if is_plain else readings_of(self._harness, block.path, content)
        parsed = original_of(block.path, block.kind, texts)
        block.length = len(parsed.lines)
        return parsed

    def _blocks(self, path: str, kind: Kind, size: int) -> Iterator[_Block]:
        """None of a binary file."""
        start, ending = self._part(path, _SNIFFED, 0), os.path.splitext(path)[1]
        wide = [each for mark, each in _LINE_BREAKS.items() if start.startswith(mark)]
        if b"\0" in start and not wide and (ending in self._binary_endings or not text_of(start)):
            self._binary_endings.add(ending)  # the reader takes a millisecond for each
            return
        offset, header, line_break = 0, b"", wide[0] if wide else b"\n"
        while size - offset > _BLOCK and (content := self._part(path, _BLOCK, offset)):
            cut = content.rpartition(line_break)[0] or content.rpartition(b"\n" if wide else b" ")[0]
            length = len(cut) + len(line_break) if cut else _BLOCK
            yield _Block(path, kind, offset, length, header)
            first, found, _ = content.partition(line_break)
            offset, header = offset + length, header or (first + found if found and not offset else b"")
        yield _Block(path, kind, offset, size - offset, header)

    def _part(self, path: str, size: int, offset: int) -> bytes:
        if path in self._contents:
            return self._contents[path][offset : offset + size]
        return part_of(self._harness.project / path, size, offset)

    def _size(self, path: str, kind: Kind) -> int:
        """0 for a log that the latest program may have written. Its lines may be that program's own output."""
        if path in self._contents:
            return len(self._contents[path])
        with suppress(OSError):
            status = os.stat(self._harness.project / path)
            is_recent = kind is Kind.LOG and status.st_mtime > time.time() - _LONGEST_RUN_SECONDS
            is_recent = is_recent and status.st_size <= _LARGEST_OWN_LOG
            return 0 if is_recent and status.st_mtime >= self._latest_start else status.st_size
        return 0

    @cached_property
    def _latest_start(self) -> float:
        """When dwch took the checkpoint before the latest script or checks. Another process may have taken it."""
        since = datetime.fromtimestamp(time.time() - _LONGEST_RUN_SECONDS, UTC).isoformat()
        taken = self._harness.journal.read(CheckpointTaken, since=since) if self._harness.in_repository else []
        starts = (each.at for each in taken if each.thorough and each.label.startswith("before-"))
        return datetime.fromisoformat(max(starts, default=since)).timestamp()


def _joined(parts: list[Original]) -> Original:
    for part in parts[1:]:
        parts[0].add(part)
    return parts[0]
