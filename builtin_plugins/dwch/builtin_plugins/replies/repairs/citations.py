"""The marks that a chat's page adds to a reply where the model cites a source."""

import re
from collections.abc import Iterable

from dwch._support.lazy_regex import lazy_regex

_KINDS = {
    "private characters": lazy_regex("\ue200[a-z_]{1,30}\ue202[^\ue200\ue201\n]{0,500}\ue201"),
    "their visible rest": lazy_regex(r"(?:file)?cite(?:turn\d{1,4}[a-z]{1,12}\d{1,4}(?:L\d+-L\d+)?)+"),
    "a content reference": lazy_regex(
        r"(?:&#8203;|\u200b)?:{0,2}contentReference\[oaicite:\d+\](?:\{index=\d+\})?|\[oaicite:\d+\]"
    ),
    "a link": lazy_regex(r"\[oai_citation:\d+[^\]\n]{0,200}\](?:\([^)\s]{0,2000}\))?"),
    "a search result": lazy_regex(r"【(?:turn\d{1,4}[a-z]{1,12}\d{1,4}[, ]{0,2})+】"),
    "a card": lazy_regex(r"<grok:render [^\n]{0,500}?</grok:render>|<grok-card [^<>\n]{0,500}>(?:</grok-card>)?"),
    "a dagger": lazy_regex(r"【[^【】†\n]{1,200}†[^【】\n]{0,200}】"),
    "a cite tag": lazy_regex(r"\[cite_(?:start|end)\]|\[cite: ?\d[\d, -]{0,200}\]"),
    "a numbered source": lazy_regex(r"\[(?:citation|web|attached_file):\d+\]"),
    # After a name or a call, this one is a slice.
    "a reference": lazy_regex(r"(?<![A-Za-z0-9_)])\[reference:\d+\]"),
    "a span": lazy_regex(r"\[span_\d+\]\((?:start|end)_span\)"),
}
_HINT = lazy_regex("\ue200|cit[ea]|†|_span|【turn|<grok|\\[(?:web|attached_file|reference):")
_SUBSCRIPT = lazy_regex(r"\[\w+(?:: ?[\d, -]+)?\]")
_BEFORE_CODE = lazy_regex(r"[\w)\]'\"]$|(?:[=(\[,:]|\b(?:return|in)) ?$")
_QUOTES = "`'\""


def marks_in(line: str, held: Iterable[str] = ()) -> list[tuple[int, int]]:
    """The spans of the marks. One that is quoted on its own is meant, and so is a kind that the file has `held`."""
    if not _HINT.search(line):
        return []
    spans = sorted(match.span() for kind in _KINDS.keys() - held for match in _KINDS[kind].finditer(line))
    return [(start, end) for start, end in spans if not _is_quoted(line, start, end)]


def kinds_in(lines: Iterable[str]) -> set[str]:
    return {kind for line in lines if _HINT.search(line) for kind, mark in _KINDS.items() if mark.search(line)}


def may_hold_marks(text: str) -> bool:
    return bool(_HINT.search(text)) and any(mark.search(text) for mark in _KINDS.values())


def holds_words(line: str) -> bool:
    """Whether a mark wraps a part of the sentence, such as a name, which would go with it."""
    return bool(re.search("\ue200(?![a-z_]{0,30}cite)", line))


def may_be_subscript(line: str, spans: list[tuple[int, int]]) -> bool:
    """Whether a mark could also be a slice, an index or a list in a program, as in `hosts[web:3]`."""
    return any(_SUBSCRIPT.fullmatch(line, start, end) and _BEFORE_CODE.search(line[:start]) for start, end in spans)


def without(line: str, spans: list[tuple[int, int]]) -> str:
    """A mark goes with the space before it, unless that is the indentation or parts two words."""
    parts, position = [], 0
    for start, end in spans:
        kept = line[position:start]
        has_space = kept.endswith(" ") and not kept.isspace() and not line[end : end + 1].isalnum()
        parts.append(kept[:-1] if has_space or (position and kept == " ") else kept)
        position = max(position, end)
    return "".join([*parts, line[position:]])


def _is_quoted(line: str, start: int, end: int) -> bool:
    return start > 0 and end < len(line) and line[start - 1] == line[end] and line[end] in _QUOTES
