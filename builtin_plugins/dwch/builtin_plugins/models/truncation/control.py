"""Proof for a server that gives no count: the model repeats numbers that stand at the start of each message."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from dwch.builtin_plugins.models.protocol.endpoint import ChatMessage

# A server that cuts a prompt may keep its first few tokens, so the number must not be among them.
_PREFACE = (
    "This line is not a part of the task. It is only here to show that the server has passed all of the chat on to "
    "you, and the last message tells you what to do with it. "
)
_LINE = "`dwch-control:` and all the control numbers that stand in this chat, or NONE if you see none."
WITH_THE_REPLY = f"\n\nAfter all the rest of your answer, write one last line: {_LINE}"
INSTEAD_OF_THE_REPLY = f"\n\nDo none of this now. Answer with only one line: {_LINE}"
_REPEATED = re.compile(r"^[*`]*dwch-control:(.*)\n?(?=\s*(?:```+\s*)?\Z)", re.MULTILINE)
_ATTEMPT = re.compile(r"dwch-control|\bNONE\b|\b\d{6}\b")
_TICKET = re.compile(r"<<<REPLY:\w+>>>")
_MOVED = "(the REPLY line that follows one of the control numbers)"


class ControlNumbers:
    def __init__(self, chat_id: str, chat: Sequence[ChatMessage]) -> None:
        self._chat = chat
        source = random.Random(chat_id)  # the same numbers in each turn, so that the server's cache stays valid
        # A server may drop any message. No number comes twice, or one could stand in for another.
        self._numbers = [str(number) for number in source.sample(range(10**5, 10**6), len(chat))]

    def marked(self, request: str) -> list[ChatMessage]:
        texts = [message.content for message in self._chat]
        for place, number in enumerate(self._numbers):
            texts[place] = f"Control number: {number}\n{texts[place]}"
        texts[0] = _PREFACE + texts[0]
        texts[-1] += request
        return [ChatMessage(message.role, text) for message, text in zip(self._chat, texts, strict=True)]

    def with_ticket_in(self, place: int) -> tuple[list[ChatMessage], str]:
        """The chat with only one ticket, a new one at the start of that message, and that ticket."""
        ticket = f"<<<REPLY:{random.randrange(16**6):06x}>>>"
        chat = [ChatMessage(each.role, _TICKET.sub(_MOVED, each.content)) for each in self.marked(WITH_THE_REPLY)]
        number = self._numbers[place]
        chat[place] = replace(chat[place], content=chat[place].content.replace(number, f"{number}\n{ticket}", 1))
        return chat, ticket

    def are_in(self, text: str) -> bool:
        return all(number in text for number in self._numbers)


def is_attempt(text: str) -> bool:
    """Whether a model has tried to give the numbers."""
    return bool(_ATTEMPT.search(text))


def split(reply: str) -> tuple[str, str | None]:
    """The reply without the line that repeats the numbers, and that line if it is there."""
    found = _REPEATED.search(reply)
    return (reply[: found.start()] + reply[found.end() :], found[0]) if found else (reply, None)
