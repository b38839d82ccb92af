"""The `Clipboard` service: following the clipboard, and telling a reply from whatever else is copied."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from dwch._support.reply_text import require_reply_size
from dwch._support.tickets import parse_part_ticket
from dwch.builtin_plugins.chat.backends.detection import FileBackend, why_no_clipboard
from dwch.builtin_plugins.chat.backends.reader import Reader
from dwch.builtin_plugins.chat.outbox import Outbox
from dwch.builtin_plugins.chat.web import WebChat
from dwch.hookspecs import Channel, Clipboard, DwchError, Harness, PromptPart, Reply, decode

T = TypeVar("T")

_STARTS_OF_A_PROMPT = ("<!-- section: ", "<!-- part ")
_PAUSE_SECONDS = 1 / 3  # a read may start a program, and an idle loop is to stay under 3% of a core
# While our own copy is known to be there, a glance takes the place of a read. That notices a reply sooner.
_GLANCE_SECONDS, _GLANCES = 0.02, 50
_BYTES_PER_PAUSE_SECOND = 1 << 20  # a large text takes longer to read, so it is read less often
_LONGEST_PAUSE_SECONDS = 2.0
_FILE_WRITE_SECONDS = 0.03
_TICKET_DELAY_SECONDS = 0.5  # another dwch may record its ticket just after it has copied the prompt
_PREVIEWED_BLOCKS = 12
_TICKET_LINE = re.compile(r"^<<<REPLY:(\w+)>>>$", re.MULTILINE)


class SystemClipboard(Clipboard):
    def __init__(self, harness: Harness, *, attached: bool = True) -> None:
        self._harness = harness
        self._outbox = Outbox(harness, attached=attached)
        self._seen = 0  # a hash, so that a password is not even kept in memory
        self._fault = ""

    def detached(self) -> Clipboard:
        return SystemClipboard(self._harness, attached=False)

    def channel(self) -> Channel:
        return WebChat(self._harness, self._outbox)

    def read(self) -> bytes:
        return Reader(self._outbox.backends, why_no_clipboard(self._harness)).read()

    def current(self) -> PromptPart | None:
        return self._outbox.current()

    def copy_part(self, number: int | None = None) -> None:
        self._copy(self._outbox.select_of_latest(number))

    def offer(self, ticket: str) -> bool:
        reply = self._parse(self._look())
        if reply and reply.ticket.startswith(ticket):
            return True
        if not self._outbox.parts(ticket):
            self._outbox.recover(ticket)
        if not self._outbox.parts(ticket):
            return False
        last = self.current()
        self._copy(last if last and last.ticket == ticket else self._outbox.select(ticket))
        return True

    def wait(
        self, wanted: Callable[[str], bool], pause: Callable[[float], str | T | None], *, ask: bool = True
    ) -> str | T:
        if self._outbox.attached and not self._harness.ui.interactive and not self._polled.backends:
            self._polled.read()  # nothing can ever arrive, and this raises an error that says why
        while True:
            content = self._look()
            reply = self._parse(content) if self._is_new(content) else None
            if reply and not ask and not wanted(reply.ticket):
                reply = None
            if not reply:
                given = self._pause(pause, len(content))
                if isinstance(given, str):
                    reply = self._parse(given.encode(errors="replace"))
                elif given is not None:
                    return given
            if reply and self._takes(reply, wanted):
                return reply.text

    def _pause(self, pause: Callable[[float], str | T | None], size: int) -> str | T | None:
        """Until the clipboard, whose text has that size, is due to be read again."""
        backends = self._polled.backends
        if not any(backend.still_holds_our_copy() for backend in backends):
            return pause(min(_PAUSE_SECONDS + size / _BYTES_PER_PAUSE_SECOND, _LONGEST_PAUSE_SECONDS))
        for _ in range(_GLANCES):
            given = pause(_GLANCE_SECONDS)
            if given is not None or not any(backend.still_holds_our_copy() for backend in backends):
                return given
        return None

    @cached_property
    def _polled(self) -> Reader:
        """It has only the backends that can be read again and again."""
        backends = self._outbox.backends
        usable = [backend for backend in backends if not backend.why_not_poll()]
        objections = "; ".join(filter(None, (backend.why_not_poll() for backend in backends)))
        return Reader(usable, objections or why_no_clipboard(self._harness))

    def _copy(self, part: PromptPart) -> None:
        delivery, ui = self._outbox.copy(part), self._harness.ui
        if not delivery.delivered:
            ui.note(part.text)
        if delivery.note:
            ui.note(delivery.note)
            ui.console.bell()

    def _look(self) -> bytes:
        """A fault is only reported, because a display that has vanished may come back."""
        try:
            content = self._polled.read() if self._outbox.attached else b""
        except DwchError as error:
            if str(error) != self._fault:
                meanwhile = ", and in watch you can paste the reply right here" if self._harness.ui.interactive else ""
                self._harness.ui.note(f"warning: {error}; still waiting{meanwhile}")
            self._fault = str(error)
            return b""
        self._fault = ""
        return content

    def _is_new(self, content: bytes) -> bool:
        """Whether this has been copied since the last look, and has stopped changing."""
        if hash(content) == self._seen or self._fault:
            return False
        if isinstance(self._outbox.backends[0], FileBackend):  # unlike a real clipboard, it can be half written
            time.sleep(_FILE_WRITE_SECONDS)
            if self._look() != content:
                return False
        self._seen = hash(content)
        return True

    def _parse(self, content: bytes) -> Reply | None:
        try:
            require_reply_size(content)
        except DwchError as error:
            self._harness.ui.note(f"skipped: {error}; {error.hint}")
            return None
        with suppress(DwchError):  # it is not text
            text = decode(content, "the clipboard") if content else ""
            if text and not text.lstrip().startswith(_STARTS_OF_A_PROMPT):
                reply = self._harness.parse(text)
                return reply if reply.text else replace(reply, text=text)  # one that is refused as a whole has none
        return None

    def _takes(self, reply: Reply, wanted: Callable[[str], bool]) -> bool:
        """Whether this is the reply. If it only confirms a part of the prompt, the next part is copied."""
        has_blocks = bool(reply.blocks) or any(fault.mendable for fault in reply.faults)
        # A reply that is refused as a whole, as for the size of a file, has not been read as far as its ticket.
        line = _TICKET_LINE.search(reply.text) if reply.faults and not reply.ticket else None
        given = line[1] if line else reply.ticket
        ticket, number = parse_part_ticket(given) or (given, 0)
        if ticket and not wanted(ticket):
            time.sleep(_TICKET_DELAY_SECONDS)
        current = bool(ticket) and wanted(ticket)
        if current and not number:
            return True
        if current and not has_blocks and number < len(self._outbox.parts(ticket)):
            self._copy(self._outbox.select(ticket, number + 1))
        return has_blocks and self._person_accepts(reply)

    def _person_accepts(self, reply: Reply) -> bool:
        ui = self._harness.ui
        doubt = f"the copied text has blocks, but {'not the current' if reply.ticket else 'no'} ticket"
        names = [f"  {block.keyword} {block.argument}" for block in reply.blocks]
        if len(names) > _PREVIEWED_BLOCKS:
            names[_PREVIEWED_BLOCKS:] = [f"  and {len(names) - _PREVIEWED_BLOCKS} more"]
        preview = "\n".join([f"{doubt}:", *names, *(f"  {fault}" for fault in reply.faults[:1])])
        if ui.interactive:
            change = self._harness.resolve(reply).change
            return ui.confirm("Take it as the reply?", detail=preview, diff=self._harness.diff(change), change=change)
        ui.note(f"skipped: {preview}")
        return False
