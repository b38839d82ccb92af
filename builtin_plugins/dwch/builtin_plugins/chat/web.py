"""The channel of the provider `web`: a person who pastes and copies."""

from __future__ import annotations

import threading
import time

from dwch.builtin_plugins.chat.outbox import Outbox
from dwch.hookspecs import WEB, Answer, Channel, Clipboard, Delivery, DwchError, Harness, Message

# There is one clipboard, however many harnesses there are. Whoever waits for a reply holds it.
_TURN = threading.Lock()


class WebChat(Channel):
    def __init__(self, harness: Harness) -> None:
        self.model = WEB
        self._harness = harness
        self._outbox = Outbox(harness)

    def send(self, message: Message) -> Delivery:
        self._outbox.keep(message.ticket, message.text)
        if not _TURN.acquire(blocking=False):
            return Delivery(True, "a prompt for another chat waits for its turn on the clipboard")
        try:
            return self._outbox.copy(message.ticket)
        finally:
            _TURN.release()

    def receive(self, chat: str, ticket: str) -> Answer:
        clipboard = self._harness.get(Clipboard)
        while not _TURN.acquire(timeout=0.1):
            self._pause(0)
        try:
            if self._outbox.last_copied()[0] != ticket and not clipboard.offer(ticket):
                raise DwchError(f"the prompt with the ticket {ticket} is no longer kept", hint="start that chat again")
            self._harness.ui.note(f"paste it into {self._describe(chat)}, then copy the reply")
            return Answer(clipboard.wait(ticket.__eq__, self._pause))
        finally:
            _TURN.release()

    def _describe(self, chat: str) -> str:
        entries = self._harness.journal.entries("chat.opened", "sent", chat=chat)
        role = next((entry.data["role"] for entry in entries if entry.kind == "chat.opened"), "root")
        if sum(entry.kind == "sent" for entry in entries) <= 1:
            return "a new chat" if role == "root" else f"a new chat for the {role}"
        return "the same chat" if role == "root" else f"the {role}'s chat"

    def _pause(self, seconds: float) -> None:
        deadline = self._harness.deadline
        if deadline is not None and time.monotonic() >= deadline:
            raise DwchError("timed out while waiting for a reply to be copied")
        time.sleep(seconds)
