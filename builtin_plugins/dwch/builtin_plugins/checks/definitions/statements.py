"""A text in any language as a tree of statements, by its indentation. Comments and layout are left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.paths import CODE
from dwch.hookspecs import FileState, read_text

STRING = r"""\"{3}(?s:.*?)\"{3}|'{3}(?s:.*?)'{3}|"(?>\\.|[^"\\\n])*+"|'(?!static\b)(?>\\.|[^'\\\n])*+'|`[^`]*+`"""
_TOKEN = rf"{STRING}|\d+\.\d+|\w+|[=!<>:]=+|=>|\|\||&&|\S|\n"
_WITH_HASHES = lazy_regex(rf"(?P<comment>(?<!\S)#.*)|{_TOKEN}")
_WITH_SLASHES = lazy_regex(rf"(?P<comment>(?<![\\:])//.*|(?<!\S)/\*(?s:.*?)(?:\*/|\Z))|{_TOKEN}")
_DATA = lazy_regex(r"\d+\.\d+|\w+|\S|\n")
_OPENERS = ("(", "[", "{")
_CLOSERS = (")", "]", "}")
_DEEPEST = 40


@dataclass(eq=False)
class Statement:
    """A line with the deeper lines below it. Its decorators and its closing lines count among those."""

    text: str
    head: tuple[str, ...]
    indent: int
    inner: list["Statement"] = field(default_factory=list)
    is_attribute: bool = False
    """Of C#, as `[Fact]` is."""
    place: slice = field(default_factory=lambda: slice(0, 0))
    """Where its first line stands in the text."""

    @property
    def extent(self) -> slice:
        places = [self.place, *(each.extent for each in self.inner)]
        return slice(min(place.start for place in places), max(place.stop for place in places))

    @property
    def is_decorator(self) -> bool:
        return self.text.startswith(("@", "#[")) or self.is_attribute

    @property
    def goes_on(self) -> bool:
        """Whether it belongs to the statement above, although it is not indented."""
        return self.head[0] in _CLOSERS or self.head in (("{",), ("end",))

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """The same however the lines are broken, and with or without a comma after a list's last entry."""
        pairs = pairwise([*self._all_tokens(), ")"])
        return tuple(token for token, after in pairs if token != "," or after not in _CLOSERS)

    def _all_tokens(self) -> Iterator[str]:
        yield from self.head
        for each in self.inner:
            yield from each._all_tokens()
        if self.head[-1] == ":":  # only indentation ends such a block
            yield "\n"


def only_gains_entries(old: Statement, new: Statement) -> bool:
    """Whether they differ only by further entries in their lists, however the lines are broken."""
    (old_rest, old_entries), (new_rest, new_entries) = _lists(old.tokens), _lists(new.tokens)
    remaining = iter(new_entries)
    return old_rest == new_rest and all(entry in remaining for entry in old_entries)


def _lists(tokens: Sequence[str]) -> tuple[list[str], list[list[str | int]]]:
    """The tokens outside the outermost lists, and each entry of those lists after the place of its list."""
    rest: list[str] = []
    entries: list[list[str | int]] = []
    depth = 0
    for token in tokens:
        if depth:
            depth += (token in _OPENERS) - (token in _CLOSERS)
        if depth == 1 and token == ",":
            entries.append([len(rest)])
        elif depth:
            entries[-1].append(token)
        else:
            if token == "[" and rest[-1:] and rest[-1] in ("=", ",", "(", "in"):  # any other begins an index
                depth = 1
                entries.append([len(rest) + 1])
            rest.append(token)
    return rest, entries


def text_of(state: FileState | None) -> str:
    text = read_text(state.content) if state else None
    return text.string.replace("\r\n", "\n") if text else ""


def parse(path: str, text: str) -> list[Statement]:
    around = [Statement("", ("",), -1)]
    for line in _lines(path, text):
        while len(around) > _DEEPEST or around[-1].indent > line.indent:
            around.pop()
        if around[-1].indent == line.indent and line.goes_on and around[-1].head != line.head:
            around[-1].inner.append(line)
            continue
        if around[-1].indent == line.indent:
            around.pop()
        siblings = around[-1].inner
        while siblings and siblings[-1].is_decorator and siblings[-1].indent == line.indent and not line.is_decorator:
            line.inner.insert(0, siblings.pop())
        siblings.append(line)
        around.append(line)
    return around[0].inner


def _lines(path: str, text: str) -> Iterator[Statement]:
    pattern = _WITH_HASHES if path.endswith((".py", ".rb", ".sh", ".exs")) else _WITH_SLASHES
    tokens: list[str] = []
    start, first, last, previous = 0, 0, 0, ":"
    for match in (pattern if CODE.search(path) else _DATA).finditer(f"{text}\n"):
        if match[0] == "\n":
            is_docstring = previous == ":" and len(tokens) == 1 and tokens[0].startswith('"""')
            if tokens and not is_docstring:
                is_attribute = path.endswith(".cs") and (tokens[0], tokens[-1]) == ("[", "]")
                yield Statement(text[first:last], tuple(tokens), first - start, [], is_attribute, slice(first, last))
            tokens, start, previous = [], match.end(), tokens[-1] if tokens else previous
        elif match.lastgroup != "comment" and match[0] != ";":
            first, last = first if tokens else match.start(), match.end()
            tokens.append(match[0].replace("'", '"'))
