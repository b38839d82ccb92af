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

_NO_WORK = "Do none of this now. Answer with only OK."
_OWN_TOKENS = 24  # at most, in the words that `_alone` adds
_SEAM_TOKENS = 4  # text may be split into other tokens where two parts meet
# A router's servers differ a little in their templates, so the words that are added outweigh the rise that is needed.
_SPARE_WORDS, _SPARE_TOKENS = 256, 64


def overhead(measure: Measure) -> int:
    """The tokens of a request that holds no part of the chat."""
    return measure(_alone(""))


def nothing_read(model: str, overhead: int) -> PromptRead:
    """An empty chat has only the tokens of the server's template."""
    return PromptRead(model=model, tokens=max(overhead - _OWN_TOKENS, 0), overhead=overhead)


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


def length_with_room(
    chat: Sequence[ChatMessage], reported: int, expected: int, written: int, measure: Measure
) -> int | None:
    """The length of a chat, or None unless the context is shown to hold it together with its reply.

    No count can exceed the context, so the server counts the chat with a reply of padding that is a little longer.
    """
    words, length = written + _SPARE_WORDS, max(reported, expected)
    is_short = is_short_of(reported, expected)
    # The first trial can use the server's cache. But a cache can explain a low count, so the next one avoids it.
    trials = [] if is_short else [("", words)]
    trials.append((f"{_fresh_number()}\n", words))
    if is_short:  # so can a router, whose servers count differently: then the sum is what is wrong
        trials.append((f"{_fresh_number()}\n", words + expected - reported))
    for start, added in trials:
        try:
            count = measure(_padded(chat, start, added))
        except TooLongError:
            return None  # a server may refuse a long chat, and still drop its start to make room for a reply
        if count >= length + written + _SPARE_TOKENS:
            return reported if is_short and abs(count - added - reported) <= _SPARE_TOKENS else length
    return None


def padding(words: int) -> ChatMessage:
    """A reply that only takes room. Each word is one token for common tokenizers."""
    return ChatMessage("assistant", "OK" + " the" * words)


def _padded(chat: Sequence[ChatMessage], start: str, words: int) -> list[ChatMessage]:
    first = ChatMessage(chat[0].role, start + chat[0].content)
    return [first, *chat[1:], padding(words), ChatMessage("user", _NO_WORK)]


def _alone(text: str) -> list[ChatMessage]:
    return [ChatMessage("user", f"{_fresh_number()}:{text}\n{_NO_WORK}")]


def _fresh_number() -> int:
    """No cache holds a request that starts with it. Some servers leave cached tokens out of their count."""
    return random.randrange(10**5, 10**6)
