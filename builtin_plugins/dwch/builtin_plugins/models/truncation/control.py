"""Proof for a server that gives no count: the model repeats numbers that stand all through a copy of the chat.

The copy is longer than the chat and its reply, by more than lies between two numbers. So a server that had to cut
the chat, however little and wherever, must cut a number from the copy.
"""

import random
import re
from collections.abc import Iterator, Sequence

from dwch.builtin_plugins.models.protocol.endpoint import ChatMessage
from dwch.builtin_plugins.models.truncation.counts import padding
from dwch.hookspecs import Tokens

ASK_FOR_NUMBERS = "Do none of this now. Answer with only all the control numbers in this chat, or NONE if you see none."
_ASK_FOR_TICKET = "Do none of this now. Answer with only the REPLY line that follows one of the control numbers."
_ATTEMPT = re.compile(r"\bNONE\b|\b\d{6}\b")
_TICKET = re.compile(r"<<<REPLY:\w+>>>")
_PIECES, _SHORTEST_PIECE = 8, 1000  # more numbers would need less spare room, but a model would overlook some
_MARGIN = 1.5  # the server's tokenizer may need more tokens for a piece than ours


class NumberedCopy:
    def __init__(self, chat: Sequence[ChatMessage], written: int, tokens: Tokens) -> None:
        """`written` is the number of tokens in the reply, which had to fit too."""
        width = max(sum(len(message.content) for message in chat) // _PIECES, _SHORTEST_PIECE)
        pieces = [piece for message in chat for piece in _split(message.content, width)]
        spare = int(max(tokens.count([*pieces, padding(width).content[:width]])) * _MARGIN)
        self._messages = [(each.role, list(_split(each.content, width))) for each in (*chat, padding(written + spare))]
        # No number comes twice, or one could stand in for another. The last is for the request itself.
        count = sum(len(pieces) for _, pieces in self._messages) + 1
        self.numbers = [str(number) for number in random.sample(range(10**5, 10**6), count)]

    def asking_for_numbers(self) -> list[ChatMessage]:
        numbers = iter(self.numbers)
        return [
            ChatMessage(role, "".join(f"\nControl number: {next(numbers)}\n{piece}" for piece in pieces))
            for role, pieces in (*self._messages, ("user", [ASK_FOR_NUMBERS]))
        ]

    def asking_for_ticket(self, number: str) -> tuple[list[ChatMessage], str]:
        """The copy with only one ticket, a new one after that number, and that ticket."""
        ticket = f"<<<REPLY:{random.randrange(16**6):06x}>>>"

        def moved(text: str) -> str:
            text = _TICKET.sub("(a REPLY line)", text).replace(ASK_FOR_NUMBERS, _ASK_FOR_TICKET)
            return text.replace(f"number: {number}\n", f"number: {number}\n{ticket}\n")

        return [ChatMessage(each.role, moved(each.content)) for each in self.asking_for_numbers()], ticket

    def is_repeated_in(self, text: str) -> bool:
        return all(number in text for number in self.numbers)


def is_attempt(text: str) -> bool:
    """Whether a model has tried to give the numbers."""
    return bool(_ATTEMPT.search(text))


def _split(text: str, width: int) -> Iterator[str]:
    return (text[start : start + width] for start in range(0, len(text), width))
