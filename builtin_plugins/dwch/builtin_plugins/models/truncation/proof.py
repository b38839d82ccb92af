"""Getting a reply together with proof that the server read the whole chat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dwch.builtin_plugins.models.events import PromptRead
from dwch.builtin_plugins.models.protocol.endpoint import ChatMessage
from dwch.builtin_plugins.models.protocol.faults import LARGER_CONTEXT, TooLongError
from dwch.builtin_plugins.models.protocol.usage import ReportedUsage
from dwch.builtin_plugins.models.truncation import control, counts
from dwch.hookspecs import Answer, Harness, Tokens, UnavailableError

_SMALLEST_CONTEXT = 256  # no model's is smaller, so a server that never counts higher is not really counting
_SHORT_CHAT = 4096  # up to this size, it is affordable to send a copy for each of its numbers
_NO_PROOF = f"{LARGER_CONTEXT}; if it never cuts a chat, set its refuses_long_chats"
_ATTEMPTS = 2  # a model may overlook a number, but it cannot give one that it never got


@dataclass(frozen=True)
class Prover:
    harness: Harness
    model: str
    ask: Callable[[Sequence[ChatMessage]], tuple[Answer, ReportedUsage]]
    measure: counts.Measure

    def answer(self, chat: Sequence[ChatMessage]) -> Answer:
        """The model's answer to the harness's chat. It raises if the server left out a part."""
        tokens = self.harness.get(Tokens)
        size = sum(tokens.count([message.content for message in chat]))
        if size < _SMALLEST_CONTEXT:
            return self.ask(chat)[0]
        known = self._known()
        answer, usage = self.ask(chat)
        is_counted = usage.prompt >= _SMALLEST_CONTEXT or (usage.prompt and known)
        # A server may also drop a part of the chat to make room for the reply, and no count shows that.
        written = ((is_counted and usage.completion_tokens) or tokens.count([answer.text])[0]) if answer.complete else 0
        if is_counted:
            self.harness.journal.record(self._counted(chat, known, usage.prompt, written))
        elif not self._repeats(control.NumberedCopy(chat, written, tokens), size):
            raise self._discarded(f"could not show that it read all of a chat of about {size:,} tokens", _NO_PROOF)
        return answer

    def _repeats(self, copy: control.NumberedCopy, size: int) -> bool:
        self.harness.ui.note(f"checking that {self.model} read the whole chat")
        given = ""
        try:
            for _ in range(_ATTEMPTS):
                given += f"{self.ask(copy.asking_for_numbers())[0].text}\n"
                if copy.is_repeated_in(given):
                    return True
            if control.is_attempt(given) or size > _SHORT_CHAT:
                return False
            # A model that ignores the request has shown nothing. It may still begin each reply with the ticket.
            return all(ticket in self.ask(chat)[0].text for chat, ticket in map(copy.asking_for_ticket, copy.numbers))
        except TooLongError:
            return False  # a server may refuse a long chat, and still drop its start to make room for a reply

    def _counted(
        self, chat: Sequence[ChatMessage], known: PromptRead | None, reported: int, written: int
    ) -> PromptRead:
        known = known or counts.nothing_read(self.model, counts.overhead(self.measure))
        expected = counts.length(chat, known, self.measure, self.harness.get(Tokens))
        if expected is None:
            raise self._discarded(f"read only {reported:,} tokens, whatever the length of the chat")
        if (whole := counts.length_with_room(chat, reported, expected, written, self.measure)) is None:
            if counts.is_short_of(reported, expected):
                raise self._discarded(f"read only {reported:,} tokens of a chat of at least {expected:,}")
            cause = f"had no room to spare for a reply of {written:,} tokens after {reported:,}"
            raise self._discarded(cause, _NO_PROOF)
        return PromptRead(model=self.model, tokens=whole, characters=len(counts.joined(chat)), overhead=known.overhead)

    def _known(self) -> PromptRead | None:
        events = reversed(self.harness.journal.read(PromptRead, chat=self.harness.chat))
        return next((event for event in events if event.model == self.model and event.overhead), None)

    def _discarded(self, cause: str, hint: str = LARGER_CONTEXT) -> UnavailableError:
        return UnavailableError(f"{self.model} {cause}, so its reply was discarded", hint=hint)
