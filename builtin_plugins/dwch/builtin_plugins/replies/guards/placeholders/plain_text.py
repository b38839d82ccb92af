"""Placeholders that are no comment. In prose, markup and data, a model writes them as text."""

import re
from collections.abc import Iterator

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.guards.placeholders.rewrite import Rewrite
from dwch.builtin_plugins.replies.guards.placeholders.wording import (
    count_own_words,
    is_stock_phrase,
    says_left_out,
    speaks_of_old_code,
)
from dwch.builtin_plugins.replies.text.file_types import is_program

_LONGEST = 100
_SHORT_RUN, _LONG_RUN = 3, 6
_LONGEST_NAME = 3  # words, as in "The installation steps are unchanged"
_MARKUP = lazy_regex(
    r'<[^<>]*>|^"[^"_][^"]*":|["*`#]|\b_|_\b'
)  # the second is a key in JSON, unless `_` marks a remark


def worded_placeholder(rewrite: Rewrite) -> tuple[str, int] | None:
    """The first short new line which says that old text stays, at a place where text is lost.

    The number is that of the lost lines, or 0 if it may be real text, such as "If PORT is omitted, it is 8000".
    """
    for place, line, text in _short_texts(rewrite):
        is_worded = says_left_out(text) or speaks_of_old_code(text) or is_stock_phrase(text)
        if not is_worded or not (here := rewrite.changes[place]).lost:
            continue
        own = count_own_words(text)
        if not own and (len(here.lost) > 1 or here.gained == 1):
            return line, len(here.lost) if here.net_loss > 0 else 0
        names_a_run = own <= _LONGEST_NAME and here.gained == 1 and len(here.lost) >= _SHORT_RUN
        if here.net_loss > 0 and (own == 1 or names_a_run or len(here.lost) >= _LONG_RUN):
            return line, 0
    return None


def has_line_for_a_run(rewrite: Rewrite) -> bool:
    """Whether a short line, whatever its words, is all that stands in the place of many."""
    places = (place for place, _, _ in _short_texts(rewrite) if len(rewrite.places[place].added) == 1)
    changes = (rewrite.changes[place] for place in places)
    return any(here.gained and len(here.lost) >= _LONG_RUN for here in changes)


def _short_texts(rewrite: Rewrite) -> Iterator[tuple[int, str, str]]:
    """The place of each, its line, and its words without the markup. A program has text only among tags."""
    is_text = not is_program(rewrite.path)
    for number, place in enumerate(rewrite.places):
        for index, line in place.added.items() if place.removed else ():
            if line.comment is not None or len(line.code) > _LONGEST:
                continue
            if is_text or line.code.startswith("<") or re.search(r"[\w\"'}]>$", rewrite.new.text(index - 1)):
                yield number, line.code, _MARKUP.sub(" ", line.code).strip()
