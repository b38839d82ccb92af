"""Proof by the server's own counts: a chat that was read whole has as many tokens as its parts.

Our own count proves nothing, because tokenizers differ. So the server counts the text that each turn adds, in a
request of its own. Nothing is assumed of the context's size, which can change between two turns.
"""

import random
from collections.abc import Callable, Sequence

from dwch.builtin_plugins.models.events import PromptRead
from dwch.builtin_plugins.models.protocol.endpoint import ChatMessage
from dwch.builtin_plugins.models.protocol.faults import TooLongError
from dwch.hookspecs import Tokens

Measure = Callable[[Sequence[ChatMessage]], int]
"""It has the server count the tokens of a chat."""

_OWN_TOKENS = 24  # at most, in the words that `_alone` adds
_SEAM_TOKENS = 4  # text may be split into other tokens where two parts meet
# A router's servers differ a little in their templates, so the words that are added outweigh the rise that is needed.
_SPARE_WORDS, _SPARE_TOKENS = 256, 64


def overhead(measure: Measure) -> int:
    """The tokens of a request that holds no part of the chat."""
    return measure(_alone(""))


def nothing_read(model: str, overhead: int, room: int = 0) -> PromptRead:
    """An empty chat has only the tokens of the server's template."""
    return PromptRead(model=model, tokens=max(overhead - _OWN_TOKENS, 0), overhead=overhead, room=room)


def joined(chat: Sequence[ChatMessage]) -> str:
    """A turn only adds to the end of this text, also if it adds to the last message."""
    return "\n".join(message.content for message in chat)


def length(chat: Sequence[ChatMessage], known: PromptRead, measure: Measure, tokens: Tokens) -> int | None:
    """The server's count of the known text, plus its count of the rest. None if the count does not rise."""
    text = joined(chat)
    old, new = text[: known.characters], text[known.characters :]
    old_size, new_size = tokens.count([old, new])
    # A part can be cut too, but never to under half of the context. So two parts still add up to a full context.
    parts = [new] if new_size <= old_size else [new[: len(new) // 2], new[len(new) // 2 :]]
    rises = [measure(_alone(part)) - known.overhead for part in parts if part]
    return None if new_size > _SPARE_TOKENS and sum(rises) <= 0 else known.tokens + sum(rises)


def is_short_of(reported: int, expected: int) -> bool:
    return reported + _SEAM_TOKENS < expected


def whole_length(chat: Sequence[ChatMessage], reported: int, expected: int, measure: Measure) -> int | None:
    """The length of a chat whose count was too low, or None if the context has no room for it.

    A cache can explain such a count. So can a router, whose servers count differently: then the sum is what is wrong.
    """
    for words in (_SPARE_WORDS, _SPARE_WORDS + expected - reported):
        # A refusal proves nothing here: a server may drop the middle, and refuse only if the two ends do not fit.
        if (count := _padded(chat, words, measure) or 0) >= expected + _SPARE_TOKENS:
            return reported if abs(count - words - reported) <= _SPARE_TOKENS else expected
    return None


def room(chat: Sequence[ChatMessage], length: int, more: int, measure: Measure) -> int | None:
    """How many tokens the context is shown to hold, or None if it lacks room for `more` after a chat of that length.

    It tries for half the chat again, so that the next turns need no test.
    """
    for extra in dict.fromkeys([max(more, length // 2), more]):
        count = _padded(chat, extra + _SPARE_WORDS, measure)
        if count is None or count >= length + extra + _SPARE_TOKENS:  # a server that refuses does not cut
            return length + extra
    return None


def _padded(chat: Sequence[ChatMessage], words: int, measure: Measure) -> int | None:
    """The count with more words, which cannot exceed the context. None if the server refuses so long a chat."""
    padding = f"{_fresh_number()}{' the' * words}\n"  # each word is one token for common tokenizers
    try:
        return measure([ChatMessage(chat[0].role, padding + chat[0].content), *chat[1:]])
    except TooLongError:
        return None


def _alone(text: str) -> list[ChatMessage]:
    return [ChatMessage("user", f"{_fresh_number()}:{text}\nDo none of this now. Answer with only OK.")]


def _fresh_number() -> int:
    """No cache holds a request that starts with it. Some servers leave cached tokens out of their count."""
    return random.randrange(10**5, 10**6)
