"""What is left of a reply once its blocks are taken, and what the project knows of the files that it names."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from posixpath import basename, dirname

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.blocks import all_blocks, paths_in
from dwch.builtin_plugins.replies.guards.seen_files import SeenFiles
from dwch.builtin_plugins.replies.parsing.frame import frame_word
from dwch.builtin_plugins.replies.text.fences import PLAIN_LABELS, CodeBlock, code_blocks
from dwch.builtin_plugins.replies.text.lines import lines_of
from dwch.builtin_plugins.replies.text.mentions import Mention, mentions, readable_lines
from dwch.hookspecs import Block, Git, Harness, Reply

_FILLED = lazy_regex(r"^[ \t>]*+\S.*", re.MULTILINE)
_DEEPEST = 3


class Prose:
    def __init__(self, harness: Harness, reply: Reply) -> None:
        self.lines: list[str] = []
        """The lines that are not blank. All indexes are into this list."""
        self.numbers: list[int] = []
        """The number of each in the reply."""
        number, position = 1, 0
        for match in _FILLED.finditer(reply.prose):
            number += reply.prose.count("\n", position, match.start())
            position = match.start()
            self.lines.append(match[0])
            self.numbers.append(number)
        self.blocks = sorted(all_blocks(reply), key=lambda block: block.line)
        self.touched = paths_in(self.blocks)
        """The paths that the blocks change."""
        self.is_sound = not reply.faults
        self._harness = harness
        self._known: dict[str, set[str]] = {}

    @cached_property
    def frame(self) -> list[tuple[str, int]]:
        """Each START and STOP, with the number of its line."""
        return [(word, at) for line, at in zip(self.lines, self.numbers, strict=True) if (word := frame_word(line))]

    @cached_property
    def code_blocks(self) -> list[CodeBlock]:
        return list(code_blocks(self.lines))

    @cached_property
    def snippets(self) -> list[CodeBlock]:
        """The code blocks that are something else than the fence around the reply's blocks."""
        return list(self._snippets(self.code_blocks, _DEEPEST))

    def blocks_in(self, code: CodeBlock) -> list[Block]:
        first = bisect_left(self.blocks, self.numbers[code.opener.index], key=lambda block: block.line)
        return self.blocks[first : self._blocks_up_to(code.end) if code.end < len(self.lines) else None]

    def has_block_between(self, first: int, last: int) -> bool:
        return self._blocks_up_to(first) < self._blocks_up_to(last)

    def line_after(self, index: int) -> str:
        return self.lines[index + 1] if index + 1 < len(self.lines) else ""

    def mentions(self, line: str, label: str = "") -> list[Mention]:
        """A file that a block writes is often named without its folder."""
        return [self._with_folder(each) for each in mentions(line, self._harness.root, label)]

    @cached_property
    def sent_lines(self) -> set[str]:
        """The lines of all the blocks, stripped."""
        return {line.strip() for block in self.blocks for line in lines_of(block.body)}

    def lines_of_file(self, path: str) -> set[str]:
        if path not in self._known:
            self._known[path] = {line.strip() for line in readable_lines(self._harness, path)}
        return self._known[path]

    @cached_property
    def project_files(self) -> set[str]:
        """Those that git does not ignore."""
        git = self._harness.find(Git)
        return set(git.files()) if git else set()

    @cached_property
    def seen_files(self) -> list[str]:
        return sorted(SeenFiles(self._harness, None).paths)

    @cached_property
    def untouched_folders(self) -> set[str]:
        """Those that hold a file of the project that no block changes."""
        folders = {dirname(path) for path in self.project_files - self.touched}
        return folders | {str(parent) for folder in folders for parent in PurePosixPath(folder).parents[:-1]}

    def is_real(self, name: Mention) -> bool:
        """Whether the project has such a file, if need be in another folder."""
        return name.exists or name.path in self._file_names

    @cached_property
    def _file_names(self) -> set[str]:
        return {basename(path) for path in self.project_files}

    def _blocks_up_to(self, index: int) -> int:
        return bisect_right(self.blocks, self.numbers[index], key=lambda block: block.line)

    def _with_folder(self, mention: Mention) -> Mention:
        if mention.exists or mention.path in self.touched:
            return mention
        return replace(mention, path=self._touched_by_name.get(mention.path, mention.path))

    @cached_property
    def _touched_by_name(self) -> dict[str, str]:
        return {basename(path): path for path in sorted(self.touched)}

    def _snippets(self, found: list[CodeBlock], depth: int) -> Iterator[CodeBlock]:
        for code in found:
            inner = list(code_blocks(self.lines, code.opener.index + 1, code.end))
            wraps = inner and code.opener.is_long and code.opener.label in PLAIN_LABELS
            if depth and (wraps or self.blocks_in(code)):
                yield from self._snippets(inner, depth - 1)
            else:
                yield code
