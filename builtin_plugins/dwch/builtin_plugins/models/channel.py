"""A channel to a model behind an API. The journal is the conversation, so a later process can carry it on."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Sequence
from itertools import count, groupby

from openai.types.chat import ChatCompletionMessageParam

from dwch.builtin_plugins.models.completion import Completion, TransientError
from dwch.builtin_plugins.models.endpoint import TICK_SECONDS, Endpoint
from dwch.hookspecs import Answer, Channel, Delivery, DwchError, Entry, Harness, Message, Section

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30


class ApiChannel(Channel):
    def __init__(self, harness: Harness, provider: str, model: str) -> None:
        self.model = f"{provider}/{model}"
        self._harness = harness
        self._endpoint = Endpoint(harness, provider)
        self._remote_name = model

    def send(self, message: Message) -> Delivery:
        """The message travels with the request that `receive` makes."""
        return Delivery(True)

    def receive(self, chat: str, ticket: str) -> Answer:
        entries = self._history(chat, ticket)
        limit = self._endpoint.server.timeout_seconds
        own_deadline = time.monotonic() + limit

        def expired() -> bool:
            deadline = self._harness.deadline  # read each time: it is moved up to cancel a job
            return time.monotonic() >= (own_deadline if deadline is None else min(deadline, own_deadline))

        try:
            return self._persist(entries, expired)
        except TimeoutError:
            if time.monotonic() < own_deadline:
                raise DwchError(f"the time was up before {self.model} had answered") from None
            hint = "try again, or raise the provider's timeout_seconds"
            raise DwchError(f"{self.model} timed out: no complete reply within {limit:g} s", hint=hint) from None

    def _history(self, chat: str, ticket: str) -> list[Entry]:
        """The chat up to the message that is to be answered."""
        entries = self._harness.journal.entries("chat.opened", "sent", "reply", chat=chat)
        while entries and not (entries[-1].kind == "sent" and entries[-1].data["ticket"] == ticket):
            entries.pop()
        if not entries:
            raise DwchError(f"chat {chat} holds no message with the ticket {ticket}", hint="dwch next")
        return entries

    def _persist(self, entries: Sequence[Entry], expired: Callable[[], bool]) -> Answer:
        attempts = count(1)
        while not expired():
            attempt = next(attempts)
            try:
                return self._attempt(entries, expired)
            except TransientError as error:
                if attempt > self._endpoint.server.retries:
                    raise DwchError(f"{error} (attempt {attempt} of {attempt})", hint="try again later") from None
                wait = _backoff(attempt) if error.wait is None else error.wait
                self._harness.ui.note(f"{error}; trying again in {wait:.1f} s")
                until = time.monotonic() + wait
                while time.monotonic() < until and not expired():
                    time.sleep(TICK_SECONDS)
        raise TimeoutError

    def _attempt(self, entries: Sequence[Entry], expired: Callable[[], bool]) -> Answer:
        self._harness.admit(self.model)
        completion = Completion()
        try:
            self._endpoint.complete(self._remote_name, _messages(entries), completion, expired)
        finally:
            if completion.usage:  # a failed attempt is paid for too
                journal = self._harness.derive(chat=entries[-1].chat, task=entries[-1].task).journal
                journal.add("usage", model=self.model, role=entries[0].data.get("role", "root"), **completion.usage)
        return completion.answer()


def _backoff(attempt: int) -> float:
    """With jitter, so that parallel executors do not all come back at once."""
    return min(_FIRST_WAIT_SECONDS * 2.0 ** (attempt - 1), _LONGEST_WAIT_SECONDS) * random.uniform(0.75, 1)


def _messages(entries: Sequence[Entry]) -> list[ChatCompletionMessageParam]:
    """Neighbours from one side are joined, since some chat templates insist that the sides alternate."""
    messages: list[ChatCompletionMessageParam] = []
    for kind, run in groupby(entries, lambda entry: entry.kind):
        if kind == "sent":
            sections = (Section(each["key"], each["text"]) for entry in run for each in entry.data["sections"])
            messages.append({"role": "user", "content": "".join(section.rendered for section in sections)})
        elif kind == "reply":
            messages.append({"role": "assistant", "content": "\n".join(entry.data["text"] for entry in run)})
    return messages
