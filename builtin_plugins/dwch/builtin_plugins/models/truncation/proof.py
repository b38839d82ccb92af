"""Getting a reply together with proof that the server read the whole chat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from dwch.builtin_plugins.models.events import PromptRead
from dwch.builtin_plugins.models.protocol.endpoint import ChatMessage
from dwch.builtin_plugins.models.protocol.faults import LARGER_CONTEXT
from dwch.builtin_plugins.models.protocol.usage import ReportedUsage
from dwch.builtin_plugins.models.truncation import control, counts
from dwch.hookspecs import Answer, Harness, Tokens, UnavailableError

_SMALLEST_CONTEXT = 256  # no model's is smaller, so a server that never counts higher is not really counting
_SHORT_CHAT = 4096  # up to this size, it is affordable to send a chat again for each of its messages
_NO_PROOF = f"{LARGER_CONTEXT}; if it never cuts a chat, set its refuses_long_chats"
_RECENT = timedelta(days=1)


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
        numbers = control.ControlNumbers(self.harness.chat, chat)
        is_marked = not (known or self._recent())
        sent = numbers.marked(control.WITH_THE_REPLY) if is_marked else chat
        answer, usage = self.ask(sent)
        text, repeated = control.split(answer.text) if is_marked else (answer.text, None)

        if usage.prompt >= _SMALLEST_CONTEXT or (usage.prompt and known):
            # A server may also drop a part of the chat to make room for the reply, and no count shows that.
            written = (usage.completion_tokens or tokens.count([answer.text])[0]) if answer.complete else 0
            read = self._counted(sent, known, usage.prompt, written)
            # The next turn has no control numbers, so it cannot build on a count that includes them.
            self.harness.journal.record(counts.nothing_read(self.model, read.overhead) if is_marked else read)
        elif not numbers.are_in(repeated or ""):
            self.harness.ui.note(f"checking that {self.model} read the whole chat")
            if not self._shows_each_message(numbers, repeated or "", len(chat), size):
                cause = f"could not repeat the start of each message in a chat of about {size:,} tokens"
                raise self._discarded(cause, _NO_PROOF)
        return replace(answer, text=text)

    def _shows_each_message(self, numbers: control.ControlNumbers, repeated: str, messages: int, size: int) -> bool:
        given = f"{repeated}\n{self.ask(numbers.marked(control.INSTEAD_OF_THE_REPLY))[0].text}"
        if control.is_attempt(given) or size > _SHORT_CHAT:
            return numbers.are_in(given)
        # A model that twice ignores the request has shown nothing. It may still begin each reply with the ticket.
        trials = map(numbers.with_ticket_in, range(messages))
        return all(ticket in self.ask(chat)[0].text for chat, ticket in trials)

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

    def _recent(self) -> list[PromptRead]:
        since = (datetime.now(UTC) - _RECENT).isoformat()
        return [event for event in self.harness.journal.read(PromptRead, since=since) if event.model == self.model]

    def _discarded(self, cause: str, hint: str = LARGER_CONTEXT) -> UnavailableError:
        return UnavailableError(f"{self.model} {cause}, so its reply was discarded", hint=hint)
