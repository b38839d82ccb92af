"""The loop behind `watch` and `run`: it waits, shows where things stand, and has each reply dealt with."""

from __future__ import annotations

from dwch.builtin_plugins.loop.attending import KEYS, Attendant, Interruption
from dwch.builtin_plugins.loop.conversation import Move, announce, take_turns
from dwch.builtin_plugins.loop.dashboard import Dashboard
from dwch.builtin_plugins.loop.history import History
from dwch.builtin_plugins.loop.screen import Screen
from dwch.builtin_plugins.loop.settings import CHAT_TOKENS
from dwch.builtin_plugins.loop.steps import Steps
from dwch.hookspecs import WEB, Answer, Channel, Delivery, Harness, Limits, Message, Outcome, Prompt, Workflow

_INTERRUPTED = 130


class Work(Channel):
    """It stands in front of the real channel, so that it knows what went out, and can attend to the person."""

    def __init__(self, harness: Harness, channel: Channel, *, review: bool) -> None:
        self.model = channel.model
        self._channel = channel
        self._screen = Screen(harness.ui)
        self._base = harness.derive(looping=True, ui=self._screen)
        self._dashboard = Dashboard(self._screen)
        self._attendant = Attendant(self._base, self._screen) if channel.model == WEB else None
        self._steps = Steps(self._base, self._screen, self._dashboard, channel.model, review=review)
        self._shown = ""
        self._held: Message | None = None

    def run(self, first: Prompt | None, limits: Limits) -> Outcome:
        move = first or self._steps.resume(self._attendant.offer if self._attendant else lambda _: True)
        outcome = take_turns(self._base.derive, self, move, self._step, limits)
        if self._shown and not outcome.code:
            self._show(self._base.chat)
        return outcome

    def send(self, message: Message) -> Delivery:
        """A prompt is copied only once the journal has its ticket, so that no kill can make its reply a stranger."""
        if not self._attendant:
            return self._channel.send(message)
        self._held = message
        return Delivery(True)

    def receive(self, chat: str, ticket: str) -> Answer:
        if message := self._held:
            self._held = None
            announce(self._screen, message, self._channel.send(message))
        if ticket != self._shown:
            self._show(chat)
            self._shown = ticket
        return self._attendant.wait() if self._attendant else self._channel.receive(chat, ticket)

    def _step(self, answer: Answer) -> Move:
        if not isinstance(answer, Interruption):
            return self._steps.take(answer)
        return self._obey(answer.key) or self._steps.follow()

    def _obey(self, key: str) -> Move | None:
        match key:
            case "q":
                return Outcome(code=_INTERRUPTED, next="dwch watch resumes from here")
            case "s":
                return self._steps.say()
            case "v":
                if move := self._steps.verify():
                    return move
                self._screen.note("there is nothing to verify yet")
            case "c" | "n":
                copied = self._base.invoke("part", *(["1"] if key == "c" else []))
                for text in filter(None, (copied.text, copied.error)):
                    self._screen.note(text)
        return None

    def _show(self, chat: str) -> None:
        harness = self._base.derive()
        workflow, history = harness.get(Workflow), History(harness, chat)
        phase = workflow.phase()
        assert phase
        tokens = history.tokens(), harness.setting(CHAT_TOKENS)
        if phase.open:
            keys = KEYS if self._attendant and self._screen.keyboard else {}
            legend = " · ".join(f"{key} {meaning}" for key, meaning in keys.items())
            self._dashboard.show(phase, workflow.current(), tokens, self._advice(history), legend)
        else:
            self._dashboard.show(phase, None, tokens, "The work is finished.")
        if self._attendant:
            self._screen.console.bell()

    def _advice(self, history: History) -> str:
        subject = self._steps.handover.subject
        if not self._attendant:
            return f"Waiting for {self.model}."
        if history.chat != self._base.chat:
            return "Paste the answers into the question's chat, then copy the reply."
        if history.fresh:
            return f"Open a new chat, paste {subject}, then copy the reply."
        return f"Paste {subject} into the same chat, then copy the reply."
