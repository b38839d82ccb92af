"""A channel to a model behind an API. The journal is the conversation, so a later process can carry it on."""

import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from dwch.builtin_plugins.models.protocol.completion import Completion
from dwch.builtin_plugins.models.protocol.endpoint import TICK_SECONDS, ChatMessage, Endpoint
from dwch.builtin_plugins.models.protocol.faults import RejectedError, TooLongError, TransientError
from dwch.builtin_plugins.models.protocol.usage import ReportedUsage
from dwch.builtin_plugins.models.truncation.proof import Prover
from dwch.hookspecs import Answer, Channel, Delivery, DwchError, Harness, Message, UnavailableError
from dwch.hookspecs.constants import ROOT_ROLE
from dwch.hookspecs.events import ChatOpened, Event, ReplyReceived, Sent

T = TypeVar("T")

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 30
_LONGEST_RETRY_AFTER_SECONDS = 120  # as in the openai package
_SHORTEST_REPLY_TOKENS = 16  # some servers take no lower limit


class ApiChannel(Channel):
    def __init__(self, harness: Harness, provider: str, model: str) -> None:
        self.model = f"{provider}/{model}"
        self._harness = harness
        self._endpoint = Endpoint(harness, provider)

    def send(self, message: Message) -> Delivery:
        """The message travels with the request that `receive` makes."""
        return Delivery(True)

    def receive(self, chat: str, ticket: str) -> Answer:
        events = self._harness.journal.read(ChatOpened, Sent, ReplyReceived, chat=chat)
        while events and not (isinstance(events[-1], Sent) and events[-1].ticket == ticket):
            events.pop()
        if not events:
            raise DwchError(f"chat {chat} holds no message with the ticket {ticket}", hint="dwch next")
        return _Exchange(self._harness, self._endpoint, self.model, events).answer()


class _Exchange:
    """All the requests that one reply takes. They share one deadline."""

    def __init__(self, harness: Harness, endpoint: Endpoint, model: str, events: Sequence[Event]) -> None:
        self._harness = harness.derive(chat=events[-1].chat, task=events[-1].task)
        self._endpoint = endpoint
        self._model = model
        self._role = events[0].role if isinstance(events[0], ChatOpened) else ROOT_ROLE
        self._chat = _messages(events)
        self._own_deadline = time.monotonic() + endpoint.server.timeout_seconds

    def answer(self) -> Answer:
        try:
            if self._endpoint.server.refuses_long_chats:
                return self._ask(self._chat)[0]
            return Prover(self._harness, self._model, self._ask, self._measure).answer(self._chat)
        except TimeoutError:
            if time.monotonic() < self._own_deadline:
                raise DwchError(f"the time was up before {self._model} had answered") from None
            message = f"{self._model} timed out: no complete reply within {self._endpoint.server.timeout_seconds:g} s"
            raise UnavailableError(message, hint="try again, or raise the provider's timeout_seconds") from None

    def _ask(self, chat: Sequence[ChatMessage]) -> tuple[Answer, ReportedUsage]:
        def attempt() -> tuple[Answer, ReportedUsage]:
            completion = self._request(chat, self._endpoint.server.max_tokens)
            return self._endpoint.answer(completion), completion.usage or ReportedUsage()

        return self._with_retries(attempt)

    def _measure(self, chat: Sequence[ChatMessage]) -> int:
        """The server's count of a chat's tokens. The reply is not read, so it may be as short as possible."""

        def attempt() -> int:
            try:
                completion = self._request(chat, _SHORTEST_REPLY_TOKENS)
            except TooLongError:
                raise
            except RejectedError:  # a model with a budget for reasoning takes no limit below that budget
                completion = self._request(chat, self._endpoint.server.max_tokens)
            if not completion.usage:
                raise TransientError(f"{self._model} did not say how much of the chat it read")
            return completion.usage.prompt

        return self._with_retries(attempt)

    def _request(self, chat: Sequence[ChatMessage], max_tokens: int | None) -> Completion:
        completion = Completion()
        try:
            self._endpoint.complete(self._model.partition("/")[2], chat, max_tokens, completion, self._expired)
        finally:
            if completion.usage:  # a failed attempt is paid for too
                self._harness.journal.record(completion.usage.event(self._model, self._role))
        return completion

    def _with_retries(self, attempt: Callable[[], T]) -> T:
        failures = 0
        while not self._expired():
            try:
                return attempt()
            except TransientError as error:
                failures += 1
                self._wait_after(error, failures)
        raise TimeoutError

    def _wait_after(self, error: TransientError, attempt: int) -> None:
        """Wait for the next attempt, or raise at once if there will be none."""
        if error.wait and error.wait > min(_LONGEST_RETRY_AFTER_SECONDS, self._seconds_left()):
            message = f"{error}; the server asks for a wait of {error.wait:,.0f} s, which is too long"
            raise UnavailableError(message, hint="try again after that time") from None
        wait = _backoff(attempt) if error.wait is None else error.wait
        if attempt > self._endpoint.server.retries or wait > self._own_deadline - time.monotonic():
            raise UnavailableError(f"{error} (attempt {attempt} of {attempt})", hint="try again later") from None
        self._harness.ui.note(f"{error}; trying again in {wait:.1f} s")
        until = time.monotonic() + wait
        while time.monotonic() < until and not self._expired():
            time.sleep(TICK_SECONDS)

    def _seconds_left(self) -> float:
        return min(self._harness.seconds_left(), self._own_deadline - time.monotonic())

    def _expired(self) -> bool:
        return self._seconds_left() <= 0


def _backoff(attempt: int) -> float:
    """With jitter, so that parallel executors do not all come back at once."""
    doubled = _FIRST_WAIT_SECONDS * 2.0 ** min(attempt - 1, 16)
    return min(doubled, _LONGEST_BACKOFF_SECONDS) * random.uniform(0.75, 1)


def _messages(events: Sequence[Event]) -> list[ChatMessage]:
    """The chat in a form that strict servers take: no message is empty, and the two sides alternate."""
    messages: list[ChatMessage] = []
    for event in events:
        if isinstance(event, Sent | ReplyReceived) and event.text.strip():
            role, separator = ("user", "") if isinstance(event, Sent) else ("assistant", "\n")
            earlier = messages.pop().content + separator if messages and messages[-1].role == role else ""
            messages.append(ChatMessage(role, earlier + event.text))
    return messages
