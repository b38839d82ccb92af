"""Waiting for the person, and for whatever other commands and loops do meanwhile."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from dwch._support.failures import describe_failure
from dwch._support.stamps import stamp
from dwch.builtin_plugins.loop.chat_history import ChatHistory, side_chats
from dwch.builtin_plugins.loop.peers import Peers
from dwch.builtin_plugins.loop.publisher import ViewPublisher
from dwch.hookspecs import Answer, Clipboard, DwchError, Harness, Preparation, Workflow
from dwch.hookspecs.front_end import Control, Input, Pasted

_QUIET_SECONDS = 1.0  # once nothing has changed for this long, another command is taken to have finished
_PAUSE_SECONDS = 0.25
_MOST_FILES = 100


class Waiter:
    def __init__(self, harness: Harness, publisher: ViewPublisher, peers: Peers) -> None:
        self._harness = harness
        self._publisher = publisher
        self._peers = peers
        self._state_files = harness.get(Workflow).state_files
        self._paths: tuple[str, ...] = ()
        self._stamps: list[str] = []
        self._ticket = ""
        self._changed_at: float | None = None
        self._seconds_since_look = 0.0

    def mark(self, paths: Iterable[str]) -> None:
        """Whatever changes from now on, in the journal or in these files, is the work of somebody else."""
        self._paths = (*self._state_files, *islice(paths, _MOST_FILES))
        self._stamps, self._changed_at = self._look(), None
        self._ticket = ChatHistory(self._harness).ticket

    def wait(
        self, clipboard: Clipboard | None, *, for_a_reply: bool, ahead: Iterable[Preparation] = ()
    ) -> Answer | Input:
        """A reply, or another input. Pasted text is judged by its ticket, like copied text."""
        pause = partial(self._pause, clipboard, iter(ahead))
        if not clipboard:
            while isinstance(given := pause(_PAUSE_SECONDS), str | None):
                pass
            return given
        result = clipboard.wait(self._is_known, pause, ask=for_a_reply)
        return Answer(result) if isinstance(result, str) else result

    def _pause(self, clipboard: Clipboard | None, ahead: Iterator[Preparation], seconds: float) -> str | Input | None:
        self._seconds_since_look += seconds
        if self._seconds_since_look >= _PAUSE_SECONDS:  # a pause can be far shorter, and a look takes 1 ms
            self._seconds_since_look = 0.0
            if clipboard:
                self._publisher.update(to_paste=clipboard.current())
            if self._others_have_acted():
                return Control.STATE_CHANGED
        # The pause comes first, so that the front end has shown the last turn, and a waiting input goes first.
        if (given := self._publisher.next_input(seconds)) is None and (preparation := next(ahead, None)):
            self._prepare(preparation)
        return given.text if isinstance(given, Pasted) else given

    def _prepare(self, preparation: Preparation) -> None:
        try:
            with suppress(DwchError, OSError):  # the work itself reports it, if it is still so then
                preparation.run()
        except Exception as error:
            self._publisher.warn(
                f"the preparation '{preparation.name}' failed: {describe_failure(error, self._harness.env)}"
            )

    def _others_have_acted(self) -> bool:
        if (latest := self._look()) != self._stamps:
            self._stamps, self._changed_at = latest, time.monotonic()
            # A loop has a lock to wait for, and a command's prompt is the last thing that it does.
            return self._peers.busy or ChatHistory(self._harness).ticket != self._ticket
        return self._changed_at is not None and time.monotonic() - self._changed_at > _QUIET_SECONDS

    def _is_known(self, ticket: str) -> bool:
        """The latest ticket of the project's chat or of a question's, or one that may get a second reply."""
        history = ChatHistory(self._harness)
        latest = (chat.ticket for chat in (history, *side_chats(self._harness)))
        return ticket in latest or history.has_reply_to(ticket)

    def _look(self) -> list[str]:
        stamps = [self._harness.journal.stamp()]
        for path in self._paths:
            with suppress(OSError):
                stamps.append(stamp((self._harness.project / path).lstat()))
        return stamps
