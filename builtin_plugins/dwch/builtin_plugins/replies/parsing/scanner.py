"""From a reply's text to its blocks. Whatever looks like a block becomes one, or a fault."""

import re
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.blocks import title
from dwch.builtin_plugins.replies.dialects.translation import patch_spans
from dwch.builtin_plugins.replies.parsing import bodies, grammar, reasoning
from dwch.builtin_plugins.replies.parsing.grammar import END, FIND, INVISIBLE, REPLACE, START, STOP, TICKET, Marker
from dwch.builtin_plugins.replies.parsing.reasoning import Tag
from dwch.builtin_plugins.replies.text.fences import CodeBlock, code_blocks
from dwch.hookspecs import MAX_BLOCKS, MAX_FILE_BYTES, Block, BlockKind, Harness, Refusal, RefusedError, Reply

# Each alternative starts with a literal, which lets `re` skip other characters several times as fast.
_WORTH_READING = lazy_regex(
    rf"<(?:[{INVISIBLE} ]*+[<\\]|[A-Z]{{3,12}}:|!-- section: |!-- part )|&lt;|＜|«|‹"
    rf"|<{reasoning.AFTER_BRACKET}|◁{reasoning.AFTER_BRACKET}"
)
_SECTION = lazy_regex(r"\s*<!-- (?:section: |part \d).* -->\s*")
_GLUED_FENCE = lazy_regex(r"[ \t>]*+(?:`{3,}+|~{3,}+)\w*+(?=<[^`\n]*+(?:\n|$))")
_ESCAPED_PATH = lazy_regex(r"[^_]*(?:\\_[^_]*)+")

_OWN_OUTPUT = Refusal(
    "this is dwch's own prompt, not a reply: paste it into the chat, then copy the answer", mendable=False
)
_RENDERED = Refusal(
    "the markers were destroyed by copying the rendered page; use the chat's copy button instead", mendable=False
)


def scan(harness: Harness, reply: Reply) -> Reply:
    try:
        return _Scanner(reply, {kind.name for kind in harness.records(BlockKind)}).run()
    except RefusedError as error:  # nothing of such a text is worth storing
        return Reply("", faults=error.refusals)


class _Scanner:
    def __init__(self, reply: Reply, keywords: Collection[str]) -> None:
        self._reply = reply
        self._text = reply.prose.removeprefix("\ufeff")
        self._keywords = keywords
        self._found: list[Block | Refusal] = []
        self._repairs: dict[str, list[str]] = {}
        self._dropped: list[str] = []
        self._taken: list[tuple[int, int]] = []
        self._ticket = ""
        self._framed = False  # it has a ticket or START, so its author was asked for START and STOP
        self._stopped: list[str] = []
        self._counted = (0, 1)  # a position, and the number of its line
        self._reasoning: tuple[int, int] | None = None  # where it began, in the text and in `_found`
        self._may_be_drafts = 0  # how much was found before a tag that may have closed reasoning
        self._dropped_patches = 0  # how many patches stand before the end of the reasoning
        self._tag_between_patches = False
        self._unknown: tuple[str, int] | None = None  # an unknown keyword, and where its body starts if END follows
        self._unclosed: int | None = None  # where the first block with no END stands in `_found`
        self._damaged = False  # the last opener was damaged, so the markers after it are no further faults

    def run(self) -> Reply:
        position = searches = 0
        while span := next(bodies.lines_matching(_WORTH_READING, self._text, position), None):
            position = self._read_line(*span)
            searches += self._text.startswith("<<<<<<< ", span[0])  # the dialect's blocks count too
            if len(self._found) + searches > MAX_BLOCKS:
                raise RefusedError(grammar.TOO_MANY)
        prose = self._prose()
        self._judge_ending(prose)
        faults = [each for each in self._found if isinstance(each, Refusal)]
        if _OWN_OUTPUT in faults:
            raise RefusedError(_OWN_OUTPUT)
        if _RENDERED in faults or (faults and re.search(r"<<>>[ \t]*$", self._text, re.MULTILINE)):
            self._found, faults = [], [_RENDERED]
        repairs = [f"removed {what} from the markers of {', '.join(where)}" for what, where in self._repairs.items()]
        return replace(
            self._reply,
            prose=prose,
            blocks=(*self._reply.blocks, *(each for each in self._found if isinstance(each, Block))),
            faults=(*self._reply.faults, *faults),
            repairs=(*self._reply.repairs, *self._dropped, *self._stopped, *repairs),
            ticket=self._ticket,
        )

    def _read_line(self, start: int, end: int) -> int:
        """Deal with a line outside the blocks, and say where to go on."""
        line = self._text[start:end]
        if marker := grammar.read_marker(line):
            return self._read_marker(marker, start, end)
        if _SECTION.fullmatch(line):
            if not start:
                raise RefusedError(_OWN_OUTPUT)
            self._found.append(_OWN_OUTPUT)
        elif found := reasoning.find_tag(line, reasoning=self._reasoning is not None):
            tag, tag_end = found[0], start + found[1]
            if self._reasoning or not (self._in_patch(start) or self._is_quoted(tag, start)):
                self._read_tag(tag, start, tag_end)
            elif tag is not Tag.OPENS:
                self._read_tag(Tag.MAY_CLOSE, start, tag_end)
            return tag_end
        elif line.strip() == "<<>>":
            self._found.append(_RENDERED)
        elif self._damaged and grammar.is_damaged_marker(line, [END]):
            self._damaged = False
        elif grammar.is_misplaced_marker(line, self._keywords):
            self._damaged = True
            self._fault(start, f"is a damaged marker, or one that is not alone on its line: {line.strip()[:200]}")
        return end + 1

    def _read_marker(self, marker: Marker, start: int, end: int) -> int:
        if marker.keyword == TICKET:
            if not self._in_patch(start):
                self._ticket, self._framed = marker.argument or "", True
                self._take(start, end)
        elif marker.keyword == END and self._unknown:
            keyword, body_start = self._unknown
            self._unknown = None
            self._found.append(Block(keyword, body=self._text[body_start:start], line=self._number(start)))
        elif marker.keyword in (END, FIND, REPLACE):
            if not self._damaged:
                self._read_stray(marker, start)
            self._damaged = marker.keyword != END
        elif marker.keyword in (START, STOP) and marker.keyword not in self._keywords:
            self._framed |= marker.keyword == START and not self._in_patch(start)  # it stays in the prose, for `frame`
        elif marker.keyword in self._keywords or marker.argument is not None:
            return self._read_block(marker, start, end)
        else:
            self._unknown = (marker.keyword, end + 1)
        return end + 1

    def _read_block(self, opener: Marker, start: int, end: int) -> int:
        text, self._unknown, self._damaged = self._text, None, False
        block = Block(opener.keyword, opener.argument or "", line=self._number(start), width=opener.style.width)
        extent = bodies.find_extent(text, end + 1, opener, self._keywords, framed=self._framed)
        if bodies.is_too_large(text, end + 1, extent.stop):
            raise RefusedError(f"{title(block)} is over the limit of {MAX_FILE_BYTES >> 20} MiB a file")
        self._take(start, extent.resume)
        try:
            if extent.fault:
                self._unclosed = len(self._found) if self._unclosed is None else self._unclosed
                raise RefusedError(extent.fault)
            if _ESCAPED_PATH.fullmatch(block.argument):
                raise RefusedError("has Markdown escapes in its path; send it in a code fence, with forward slashes")
            self._found.append(replace(block, body=bodies.dedent(text[end + 1 : extent.stop], opener.style.margin)))
        except RefusedError as error:
            self._found.append(Refusal(f"the block {title(block)} {error}", block=block))
        if extent.ends_at_stop:
            self._stopped.append(f"took {grammar.marker(STOP)} for the END marker of {title(block)}")
        for damage in dict.fromkeys((*opener.damage, *extent.damage)):
            self._repairs.setdefault(damage, []).append(title(block))
        if extent.fault and self._reasoning and (tag := reasoning.CLOSING.search(text, end, extent.stop)):
            self._read_tag(Tag.CLOSES, tag.end(), tag.end())  # the reasoning ends inside a draft that has no END
            return tag.end()
        return extent.resume

    def _read_stray(self, marker: Marker, start: int) -> None:
        """A marker outside any block shows that an earlier END came too soon, so what that closed is unsound."""
        first = max(len(self._found) - 1, 0) if self._unclosed is None else self._unclosed
        first = max(first, self._reasoning[1] if self._reasoning else 0)
        for index, each in enumerate(self._found[first:], first):
            if isinstance(each, Block):
                self._found[index] = Refusal(f"the block {title(each)} may have ended too soon", block=each)
        self._unclosed = None
        self._fault(
            start,
            f"has {grammar.marker(marker.keyword)} outside any block. Each block takes one END; "
            "if content holds such a line, give its block wider markers (<<<<...>>>>)",
        )

    def _read_tag(self, tag: Tag, start: int, end: int) -> None:
        if tag is Tag.OPENS:
            self._reasoning = (start, len(self._found))
        elif tag is Tag.MAY_CLOSE or (self._dropped and not self._reasoning):
            self._may_be_drafts = len(self._found)
            if self._dropped_patches < self._count_patches(start) < len(self._patches) and not self._in_patch(start):
                self._tag_between_patches = True
        else:
            begin, first = self._reasoning or (0, 0)
            drafts = [each if isinstance(each, Block) else each.block for each in self._found[first:]]
            patches = self._patches[self._count_patches(begin) : self._count_patches(start)]
            names = ", ".join([*(title(draft) for draft in drafts if draft), *(name for *_, name in patches)])
            self._dropped.append("dropped the model's reasoning" + (f", with its drafts of {names}" if names else ""))
            del self._found[first:]
            while self._taken and self._taken[-1][0] >= begin:
                self._taken.pop()
            self._taken.append((begin, end))
            self._reasoning = self._unknown = self._unclosed = None
            self._damaged, self._may_be_drafts = False, min(self._may_be_drafts, first)
            self._dropped_patches = self._count_patches(start)
            self._tag_between_patches &= begin > 0

    @cached_property
    def _patches(self) -> list[tuple[int, int, str]]:
        return patch_spans(self._text)

    def _count_patches(self, position: int) -> int:
        """How many begin before a position."""
        return bisect_left(self._patches, position, key=lambda span: span[0])

    def _in_patch(self, position: int) -> bool:
        """Whether a line is content of a diff or a SEARCH/REPLACE block, so that it must stay as it is."""
        count = self._count_patches(position)
        return count > 0 and position < self._patches[count - 1][1]

    def _is_quoted(self, tag: Tag, position: int) -> bool:
        """Whether a code fence holds a tag that could take a change with it. There it is more likely content."""
        if not position or not (tag is Tag.OPENS or self._found or self._count_patches(position)):
            return False
        index = self._number(position) - 1
        count = bisect_left(self._code_blocks, index, key=lambda each: each.opener.index)
        return count > 0 and index < self._code_blocks[count - 1].end

    @cached_property
    def _code_blocks(self) -> list[CodeBlock]:
        return [each for each in code_blocks(self._text.split("\n")) if each.closed]

    def _judge_ending(self, prose: str) -> None:
        if self._reasoning and (self._found or self._patches):
            self._found = [Refusal("the reasoning section never closes, so the blocks may be only drafts, or a part")]
        elif 0 < self._may_be_drafts < len(self._found) or self._tag_between_patches:
            self._found = [Refusal("a closing reasoning tag stands between the blocks, so some may be only drafts")]
        elif self._found and not self._damaged and grammar.ends_in_half_a_marker(prose):
            self._found.append(grammar.CUT_IN_A_MARKER)

    def _take(self, start: int, end: int) -> None:
        """Take a span out of the prose. A fence that is glued to its marker stays, so that the fences still pair."""
        glued = _GLUED_FENCE.match(self._text, start, end)
        self._taken.append((glued.end() if glued else start, end))

    def _prose(self) -> str:
        """The text that is left, on the lines where it stood."""
        parts, position = [], 0
        taken = self._taken
        if self._reasoning:
            taken = [*(span for span in taken if span[0] < self._reasoning[0]), (self._reasoning[0], len(self._text))]
        for start, end in taken:
            parts += [self._text[position:start], "\n" * self._text.count("\n", start, end)]
            position = end
        return "".join([*parts, self._text[position:]])

    def _fault(self, position: int, reason: str) -> None:
        self._found.append(Refusal(f"line {self._number(position)} {reason}"))

    def _number(self, position: int) -> int:
        counted, number = self._counted
        self._counted = (position, number + self._text.count("\n", counted, position))
        return self._counted[1]
