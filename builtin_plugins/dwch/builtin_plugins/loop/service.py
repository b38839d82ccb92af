"""The `Turns` service."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dwch.builtin_plugins.loop.conversation import CUT_OFF, record_idle_turn, take_turns
from dwch.builtin_plugins.loop.work import Work
from dwch.hookspecs import Answer, Channel, Harness, Limits, Outcome, Prompt, Section, Turns


class Loop(Turns):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def converse(
        self, channel: Channel, prompt: Prompt, step: Callable[[Answer], Prompt | Outcome], limits: Limits
    ) -> Outcome:
        def step_in_one_chat(answer: Answer) -> Prompt | Outcome:
            result = step(answer) if answer.complete else self._ask_for_less(answer, prompt.chat)
            return replace(result, chat=result.chat or prompt.chat) if isinstance(result, Prompt) else result

        return take_turns(lambda: self._harness, channel, prompt, step_in_one_chat, limits)

    def work(self, channel: Channel, limits: Limits, *, first: Prompt | None = None, review: bool = False) -> Outcome:
        return Work(self._harness, channel, review=review).run(first, limits)

    def _ask_for_less(self, answer: Answer, chat: str) -> Prompt:
        record_idle_turn(self._harness.derive(chat=chat) if chat else self._harness, answer.text, error=CUT_OFF)
        advice = "Send a shorter one: edit files rather than rewriting them, and spread the work over several replies."
        return Prompt((Section("cut-off", f"Nothing was done, because {CUT_OFF}. {advice}"),))
