"""What a marker line is, and what only looks like one."""

import re
from collections.abc import Collection

from msgspec import Struct

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.text.fences import BUTTON
from dwch.hookspecs import MAX_BLOCKS, Refusal

END, TICKET, FIND, REPLACE = "END", "REPLY", "FIND", "REPLACE"
START, STOP = "START", "STOP"
WIDTH = 3
LONGEST_MARKER = 5000
TOO_MANY = Refusal(f"the reply is over the limit of {MAX_BLOCKS} blocks; send the work in parts")
CUT_IN_A_MARKER = Refusal("the reply is cut off in the middle of a marker")

INVISIBLE = "\u00ad\u200b-\u200f\u2060\ufeff"

# The two joiners are part of the spelling in some scripts, and so of some file names.
_NOISE = lazy_regex(f"(?!(?<=[^\0-\x7f])[\u200c\u200d][^\0-\x7f])[{INVISIBLE}]")
_MARKER = lazy_regex(
    rf"""(?P<margin>[ \t>]*+)
    (?P<bullet>(?:[-*+]|\d{{1,3}}[.)])[ ]++)?
    (?P<label>(?:`{{3,}}+|~{{3,}}+)(?!.*`$)\w*+|[\w+#]{{0,20}}?(?:[ ]?{BUTTON}){{1,5}}[ ]?|(?:plain)?text)?
    (?P<heading>\#{{1,6}}[ ])?(?P<emphasis>[*_`]{{0,6}}+)
    (?P<left><{{3,}}+)(?P<keyword>[A-Z][A-Z0-9_-]*+)(?::(?P<argument>[^<>]*+))?(?P<right>>{{3,}}+)
    (?P<closing>[*_`]*+)""",
    re.VERBOSE,
)
_LEFT, _RIGHT = r"(?:\\?<|&lt;|[＜«‹])", r"(?:\\?>|&gt;|[＞»›])"
_LOOKALIKE = lazy_regex(
    rf"(?P<left>(?>{_LEFT} ?){{1,12}}+)/?(?P<word>[A-Za-z]++)(?:(?P<colon> ?[:：])|[^<>]{{0,300}}?{_RIGHT})"
)
_CODE_SPAN = lazy_regex(r"(`++)[^`]*+\1")
_QUOTED = lazy_regex(r"(`|\*\*|\"|')(.+)\1")
_HALF_A_MARKER = lazy_regex(r"[ \t>*_`]*+<++ ?[A-Z]*+(?::[^>]*+)?>*+|.*<<<[A-Z]*+(?::[^<>]*+)?>{0,2}")


class Style(Struct, frozen=True):
    """What an end marker must share with its opener."""

    width: int
    margin: str
    decoration: str


class Marker(Struct, frozen=True):
    keyword: str
    argument: str | None
    style: Style
    labelled: bool
    """A label of the page is glued to it."""
    damage: tuple[str, ...]


def read_marker(line: str) -> Marker | None:
    if len(line) > LONGEST_MARKER:
        return None
    clean = _NOISE.sub("", line).replace("\u00a0", " ")
    match = _MARKER.fullmatch(clean.rstrip())
    if not match or len(match["left"]) != len(match["right"]) or match["closing"] != match["emphasis"][::-1]:
        return None
    margin = match["margin"] + " " * len(match["bullet"] or "")
    style = Style(len(match["left"]), margin, (match["heading"] or "") + match["emphasis"])
    argument = match["argument"] and match["argument"].strip()
    quoted = _QUOTED.fullmatch(argument or "")
    damage = {
        "invisible characters": clean != line,
        "a page label": match["label"],
        "the indentation": margin,
        "the decoration": style.decoration or quoted,
    }
    found = tuple(name for name, present in damage.items() if present)
    return Marker(match["keyword"], quoted[2] if quoted else argument, style, bool(match["label"]), found)


def is_damaged_marker(line: str, keywords: Collection[str]) -> bool:
    """Whether a line that `read_marker` rejects starts as a marker with one of the keywords would."""
    match = _LOOKALIKE.match(_NOISE.sub("", line[:LONGEST_MARKER]).lstrip(" \t\u00a0>#*_-"))
    return bool(match and _is_ours(match, keywords))


def is_misplaced_marker(line: str, keywords: Collection[str]) -> bool:
    """Whether a line of prose holds a marker that was meant, rather than mentioned."""
    line = _NOISE.sub("", line[:LONGEST_MARKER]).strip()
    alone = _CODE_SPAN.fullmatch(line)
    bare = line.strip("`") if alone else _CODE_SPAN.sub("code", line)
    if is_damaged_marker(bare, {*keywords, END}) or re.fullmatch(r"<<<[^<>]*:[^<>]*>>>", bare):
        return True
    words = [match["word"].upper() for match in _LOOKALIKE.finditer(bare) if _is_ours(match, {*keywords, END})]
    return bare.rstrip("*_").endswith(">>") and any(word != END for word in words)


def _is_ours(match: re.Match[str], keywords: Collection[str]) -> bool:
    if match["left"].strip() in ("<", "«", "‹", "&lt;", "\\<"):  # as in HTML, a link or a quotation
        return match["word"] in keywords and bool(match["colon"])
    return match["word"].upper() in keywords


def ends_in_half_a_marker(text: str) -> bool:
    last = text[-LONGEST_MARKER:].rstrip().rpartition("\n")[2]
    return bool(_HALF_A_MARKER.fullmatch(last)) and not read_marker(last)


def width_for(content: str) -> int:
    """The narrowest markers that nothing in the content can be taken for."""
    runs = re.findall("<{2,}", _NOISE.sub("", content))
    return max(WIDTH, *map(len, runs)) + 1 if runs else WIDTH


def literal_width(content: str) -> int:
    """Markers this wide say that every character of the content is meant. No model uses them out of habit."""
    return max(width_for(content) + 1, 2 * WIDTH)


def marker(keyword: str, argument: str = "", width: int = WIDTH) -> str:
    return f"{'<' * width}{keyword}{':' if argument else ''}{argument}{'>' * width}"
