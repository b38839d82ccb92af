"""The places at which a file's old and new lines differ, with the new comments and the lost lines at each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from dwch.builtin_plugins.replies.guards.placeholders.layout import FILLER, Layout, Placement
from dwch.builtin_plugins.replies.guards.placeholders.words import WORD, assigned, share_names, stems, unmatched, words
from dwch.builtin_plugins.replies.text.file_types import language_of
from dwch.builtin_plugins.replies.text.lines import differences
from dwch.builtin_plugins.replies.text.syntax import ELLIPSIS, CommentReader, Line, bound, defined, quoted_lines, used

_DOCUMENTS = (".md", ".rst")
_MOST_SHARED_WORDS = 5
_FULL_LINE = 80  # in characters
_SHORTEST_WRAPPED_LINE = 50
# A comment that is long, or has an old one's words or its place, is more likely to describe what follows it.
_IF_DESCRIBING = {Placement.ABOVE_NEW: Placement.REMARK, Placement.ABOVE_OLD: Placement.ABOVE_NEW}


class Comment(Struct, frozen=True):
    index: int
    place: int
    placement: Placement
    text: str
    """With the lines on which its sentence goes on."""
    has_its_own_line: bool
    follows_new_code: bool
    run: Sequence[int]
    """Its line, and those of the comments next to it."""


class NetChange(Struct, frozen=True):
    """What one place lost and gained, without the lines that were only changed, moved or commented out."""

    lost: Sequence[str]
    gained: int
    is_shorter: bool
    """The place has fewer lines of code than before."""
    lost_comments: int
    lost_definitions: frozenset[str]
    lost_bindings: Sequence[str]
    """The removed lines that defined, imported or assigned a name which is still used."""
    is_unrelated: bool
    """The new code has few of the lost names, so it hardly does their work."""
    vacated: int
    """How many lines of code no longer stand there as they were, even if they were only changed or moved."""
    vacated_names: set[str]
    """The variables that those lines assigned."""
    vanished_words: int
    """How many of their words the new code there lacks."""
    old_stems: set[str]
    """Those of the vacated lines."""
    new_stems: set[str]
    known_stems: set[str]
    """Those of the old comments, and of the paths to which lines have moved."""

    @property
    def net_loss(self) -> int:
        """The lost lines that new ones do not explain. One new line may do the work of two."""
        return len(self.lost) - 2 * self.gained

    @property
    def is_unexplained(self) -> bool:
        """Lines are lost, and the new code is too short or too different to do their work."""
        return (self.is_shorter and bool(self.lost)) or (self.is_unrelated and len(self.lost) > 1)


class Place(Struct, frozen=True):
    """The lines that differ at one place, by their indexes."""

    old: dict[int, Line]
    new: dict[int, Line]
    removed: Sequence[Line]
    """The old lines, without those that have moved."""
    added: dict[int, Line]
    """The new lines, without those that have moved."""


class Rewrite:
    """A file's old and new lines. `elsewhere` has the stripped lines that the change adds, with their paths."""

    def __init__(self, path: str, old: Sequence[str], new: Sequence[str], elsewhere: Mapping[str, str]) -> None:
        self.path = path
        self._lines = new
        self._elsewhere = elsewhere
        self._reader = CommentReader(path)
        self.old, self.new = Layout(old), Layout(new)
        was, now = Counter(self.old.texts), Counter(self.new.texts)
        self._gone = {text for text in was - now if text not in elsewhere}
        self._added_texts = now - was
        # Only a line that each file has once shows where the two agree. New code may repeat any other.
        self._landmarks = {text: index for index, text in enumerate(self.old.texts) if was[text] == now[text] == 1}
        self._gaps: dict[int, dict[int, list[str]]] = {}

    @cached_property
    def places(self) -> list[Place]:
        return list(self._read_places()) if self._added_texts else []

    @cached_property
    def comments(self) -> list[Comment]:
        """The new comments, except those that hold old code."""
        return [comment for number in range(len(self.places)) for comment in self._comments(number)]

    @cached_property
    def changes(self) -> list[NetChange]:
        """One for each place."""
        return [self._net_change(place) for place in self.places]

    def gap(self, comment: Comment) -> list[str]:
        """The code that the comment's block had in its place. A new block that repeats it hides that from `places`."""
        head = self.new.parents[comment.index]
        while head >= 0 and self.new.texts[head] not in self._landmarks:
            head = self.new.parents[head]
        if head >= 0 and head not in self._gaps:
            self._gaps[head] = dict(self._gaps_under(head))
        return self._gaps.get(head, {}).get(comment.index, [])

    def new_code(self, indexes: range) -> list[str]:
        return _code(self._reader.read(self.new.texts[indexes.start : indexes.stop]))

    def _gaps_under(self, head: int) -> Iterator[tuple[int, list[str]]]:
        """Compares one block with its old self. Each gap comes with the first new line that stands in it."""
        old, new = self.old.body(self._landmarks[self.new.texts[head]]), self.new.body(head)
        was, now = self.old.texts[old.start : old.stop], self.new.texts[new.start : new.stop]
        missing = Counter(was) - Counter(now)
        for removed, added in differences(was, now):
            if added:
                lines = self._read(self.old, old[removed.start : removed.stop])
                yield new[added.start], _code(lines[index] for index in lines if self.old.texts[index] in missing)

    def _read(self, side: Layout, indexes: Sequence[int]) -> dict[int, Line]:
        """Some lines of the old or the new file, which follow each other."""
        if not indexes:
            return {}
        start = indexes[0]
        if side.text(start - 1) in ("/*", "/**", "<!--"):  # the lines begin inside a comment
            start -= 1
        lines = list(self._reader.read(side.texts[start : indexes[-1] + 1]))
        return {index: lines[index - start] for index in indexes}

    def _read_places(self) -> Iterator[Place]:
        """The differences between two landmarks are one place."""
        old, new = (
            [index for index, text in enumerate(side.texts) if _has_content(text)] for side in (self.old, self.new)
        )
        old_texts, new_texts = [self.old.texts[index] for index in old], [self.new.texts[index] for index in new]
        sides: list[tuple[dict[int, Line], dict[int, Line]]] = []
        end = 0
        for removed, added in differences(old_texts, new_texts):
            if not (sides and self._landmarks.keys().isdisjoint(old_texts[end : removed.start])):
                sides.append(({}, {}))
            sides[-1][0].update(self._read(self.old, old[removed.start : removed.stop]))
            sides[-1][1].update(self._read(self.new, new[added.start : added.stop]))
            end = removed.stop
        for was, now in sides:
            gone = [line for index, line in was.items() if self.old.texts[index] in self._gone]
            come = {index: line for index, line in now.items() if self.new.texts[index] in self._added_texts}
            yield Place(was, now, gone, come)

    def _comments(self, place: int) -> Iterator[Comment]:
        removed, added = self.places[place].removed, self.places[place].added
        earlier = {line.comment for line in removed} | {line.code for line in removed if line.code}
        earlier_words = words(line.comment or "" for line in removed)
        for run in _runs(self.new, added):
            above = self.places[place].new.get(run[0] - 1)
            for index, text in _sentences(run, added).items():
                if not earlier.isdisjoint(self._meanings(added[index])) or self._is_quoted_heading(index):
                    continue
                placement = self.new.placement(index, added[index], run, added)
                own = WORD.findall(text)
                is_alike = sum(word in earlier_words for word in own) > min(len(own) // 2, _MOST_SHARED_WORDS)
                has_its_place = placement is Placement.ABOVE_OLD and bool(removed) and not removed[-1].code
                if placement is Placement.ELLIPSIS:
                    placement = self._placement_of_ellipsis(index, added)
                elif is_alike or has_its_place or len(text) >= _FULL_LINE:
                    placement = _IF_DESCRIBING.get(placement, placement)
                yield Comment(index, place, placement, text, not added[index].code, bool(above and above.code), run)

    def _is_quoted_heading(self, index: int) -> bool:
        """A string may hold Markdown. With only one `#`, it may as well hold a program."""
        text = self.new.texts[index]
        return text.startswith("##") and not ELLIPSIS.search(text) and index in self.in_strings

    def _meanings(self, line: Line) -> set[str]:
        """A comment's text, and the code that it holds if it is a line with a comment of its own."""
        return {line.comment, next(self._reader.read([line.comment])).code} - {""} if line.comment else {""}

    def _placement_of_ellipsis(self, index: int, added: dict[int, Line]) -> Placement:
        """Three dots belong in a document's examples, and in Python as the body of a new definition or an overload."""
        if self.path.endswith(_DOCUMENTS) and self.new.depth(index):
            return Placement.ABOVE_OLD
        if self.path.endswith((".py", ".pyi")) and "#" not in self.new.texts[index] and added[index].comment == "...":
            head = added[index].code or (added[index - 1].code if index - 1 in added else "")
            replaces = any(name in self._old_definitions and self._definitions[name] == 1 for name in defined([head]))
            if head.endswith(":") and not replaces:
                return Placement.REMARK
        return Placement.ELLIPSIS

    def _net_change(self, place: Place) -> NetChange:
        removed, added = place.removed, place.added.values()
        old_comments, new_comments = ([line.comment for line in lines if line.comment] for lines in (removed, added))
        commented_out = {meaning for line in added for meaning in self._meanings(line)}
        old, was = (
            [code for code in _code(lines) if code not in commented_out] for lines in (removed, place.old.values())
        )
        new, now = _code(added), _code(place.new.values())
        vacated = list((Counter(was) - Counter(now)).elements())
        lost = unmatched(old, new)
        return NetChange(
            lost=lost,
            gained=len(unmatched(new, old)),
            is_shorter=len(new) < len(old),
            lost_comments=len(unmatched(old_comments, [*new_comments, *new])),
            lost_definitions=frozenset(name for name in defined(lost) if name not in self._definitions),
            lost_bindings=[code for code in old if not self._unbound.isdisjoint(bound([code]))],
            is_unrelated=not share_names(lost, new),
            vacated=len(vacated),
            vacated_names=assigned(vacated),
            vanished_words=len(words(vacated) - words(now)),
            old_stems=stems(vacated),
            new_stems=stems(now),
            known_stems=stems(line.comment or "" for line in place.old.values())
            | stems(self._elsewhere.get(code, "") for code in vacated),
        )

    @cached_property
    def in_strings(self) -> set[int]:
        quoted = quoted_lines(self.path, self._lines)
        return {index for index, place in enumerate(self.new.places) if place in quoted}

    @cached_property
    def _old_definitions(self) -> set[str]:
        return set(defined(self.old.texts))

    @cached_property
    def _definitions(self) -> Counter[str]:
        return Counter(defined(self.new.texts))

    @cached_property
    def _unbound(self) -> set[str]:
        """The names that old lines still use, and that the new file binds nowhere."""
        if not language_of(self.path):
            return set()
        kept = [text for text in self.new.texts if text not in self._added_texts]
        added = [line.code for line in self._reader.read(list(self._added_texts))]
        # An old comment, too, may mention a name. So a function counts as bound only if it is still defined.
        lost_definitions = self._old_definitions.difference(self._definitions)
        return used(kept) - bound(added) - (bound(kept) - lost_definitions)


def _runs(layout: Layout, lines: dict[int, Line]) -> list[list[int]]:
    """The comments that follow each other. One beside code is a run of its own."""
    runs: list[list[int]] = []
    for index in (index for index, line in lines.items() if line.comment is not None):
        if runs and layout.below(runs[-1][-1]) == index and not (lines[index].code or lines[runs[-1][-1]].code):
            runs[-1].append(index)
        else:
            runs.append([index])
    return runs


def _sentences(run: Sequence[int], lines: dict[int, Line]) -> dict[int, str]:
    """The comments of a run by their first lines. A long line goes on in a next one that begins with a small letter."""
    sentences: dict[int, list[str]] = {}
    parts: list[str] = []
    for index in run:
        text = lines[index].comment or ""
        is_open = parts and len(parts[-1]) >= _SHORTEST_WRAPPED_LINE and not parts[-1].endswith(".")
        if is_open and text[:1].islower():
            parts.append(text)
        else:
            parts = sentences[index] = [text]
    return {index: " ".join(parts) for index, parts in sentences.items()}


def _code(lines: Iterable[Line]) -> list[str]:
    return [line.code for line in lines if not FILLER.fullmatch(line.code)]


def _has_content(text: str) -> bool:
    return bool(WORD.search(text) or ELLIPSIS.search(text))
