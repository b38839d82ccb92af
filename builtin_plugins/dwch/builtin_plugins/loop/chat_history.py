"""Where a chat stands. It is read from the journal each time, so a kill or another command cannot mislead the loop."""

from dwch.hookspecs import Brief, Harness, Layer, Origin, Position, Task, digest
from dwch.hookspecs.events import (
    Changed,
    Committed,
    Event,
    PhaseOpened,
    QuestionAsked,
    ReplyReceived,
    Sent,
    TurnEnded,
    Undone,
    Verified,
)


class ChatHistory:
    def __init__(self, harness: Harness, chat: str = "") -> None:
        self.chat = chat or harness.chat
        self._harness = harness
        self._prompts = [message for message in harness.journal.read(Sent, chat=self.chat) if message.ticket]
        self._replies = harness.journal.read(ReplyReceived, chat=self.chat)

    @property
    def ticket(self) -> str:
        return self._prompts[-1].ticket if self._prompts else ""

    @property
    def prompted_at(self) -> str:
        return self._prompts[-1].at if self._prompts else ""

    @property
    def fresh(self) -> bool:
        """Nothing but its first prompt has passed."""
        return len(self._prompts) <= 1 and not self._replies

    @property
    def outdated(self) -> bool:
        """Its last prompt belongs to an earlier phase."""
        return bool(self._since_prompt(PhaseOpened))

    @property
    def answered(self) -> bool:
        return any(reply.at > self.prompted_at for reply in self._replies)

    @property
    def on_a_question(self) -> bool:
        """Whether a question was asked in it, and no work has begun or ended since."""
        asked = [sent.at for sent in self._prompts if sent.is_question]
        return bool(asked) and not self._harness.journal.read(PhaseOpened, Committed, since=asked[-1])

    def briefed(self, model: str) -> bool:
        """Whether this is a chat with that model, in which it has been told how to answer."""
        positions = (section.layer for prompt in self._prompts for section in prompt.sections)
        return Position.REPLY_FORMAT in positions and self._prompts[-1].model == model

    def asked_about(self, task: Task, model: str) -> bool:
        """Whether the last prompt went to that model, about that task as it stands."""
        on_task = self.briefed(model) and self._prompts[-1].task == task.id
        return on_task and not self._since_prompt(Committed, PhaseOpened)

    def worked_since(self, time: str) -> bool:
        return bool(self._harness.journal.read(ReplyReceived, Verified, Committed, chat=self.chat, since=time))

    def failed_replies(self, task: Task) -> int:
        """How many of its replies in a row have failed the checks. To verify the same work again is no new try."""
        count, is_new = 0, False
        for event in self._harness.journal.read(ReplyReceived, Verified, chat=self.chat):
            if not isinstance(event, Verified):
                is_new = True
            elif event.task == task.id:
                count, is_new = 0 if event.ok else count + is_new, False
        return count

    def has_reply_to(self, ticket: str) -> bool:
        return bool(ticket) and any(reply.ticket == ticket for reply in self._replies)

    def has_dealt_with(self, text: str) -> bool:
        """Whether some loop or command has taken this very reply, so that taking it again would be a mistake.

        It would not be after an undo, nor after a refusal that the person can lift.
        """
        if not text or not (same := [reply for reply in self._replies if reply.text.strip() == text.strip()]):
            return False  # the text of a reply that is too large is not kept
        later = self._harness.journal.read(Undone, TurnEnded, Sent, chat=self.chat, since=same[-1].at)
        settled = any(event.ok if isinstance(event, TurnEnded) else True for event in later)
        return settled and not any(isinstance(event, Undone) for event in later)

    @property
    def refused(self) -> str:
        """Its last reply, if that was refused."""
        if not self._replies:
            return ""
        later = self._harness.journal.read(TurnEnded, chat=self.chat, since=self._replies[-1].at)
        return self._replies[-1].text.strip() if later and not any(turn.ok for turn in later) else ""

    def lacks_a_rule(self) -> bool:
        """Whether something that every prompt must say, such as a rule, is newer than the last prompt."""
        if len(self._harness.journal.entries(chat=self.chat, since=self.prompted_at)) <= 1:
            return False
        sent = {section.key: section.digest for section in self._prompts[-1].sections}
        layers = (layer for layer in self._harness.records(Layer) if layer.every_turn)
        standing = (each for layer in layers for each in layer.build(Brief()) if each.layer == Position.SESSION)
        return any(section.text and sent.get(section.key) != digest(section.text) for section in standing)

    def unsettled_reply(self) -> str:
        """A reply to the last prompt that has been neither applied nor answered, if there is one."""
        for event in reversed(self._since_prompt(ReplyReceived, Changed)):
            if isinstance(event, ReplyReceived):
                return event.text
            if isinstance(event, Changed) and event.origin is not Origin.HARNESS:
                break
        return ""

    def _since_prompt(self, *kinds: type[Event]) -> list[Event]:
        return [event for event in self._harness.journal.read(*kinds, chat=self.chat) if event.at > self.prompted_at]


def side_chats(harness: Harness) -> list[ChatHistory]:
    """Those of the questions that were asked beside the project's current chat."""
    chats = dict.fromkeys(question.side_chat for question in harness.journal.read(QuestionAsked, chat=harness.chat))
    return [ChatHistory(harness, chat) for chat in chats if chat]


def chat_with_ticket(harness: Harness, ticket: str) -> ChatHistory:
    """The side chat whose latest ticket this is, or else the project's chat."""
    return next((chat for chat in side_chats(harness) if ticket and chat.ticket == ticket), None) or ChatHistory(
        harness
    )
