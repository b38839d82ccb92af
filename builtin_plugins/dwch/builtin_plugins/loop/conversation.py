"""The one loop: send, receive, step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from dwch.hookspecs import Answer, Channel, Harness, Limits, Outcome, Prompt, RefusedError, Tokens, Turns


class Loop(Turns):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def converse(
        self, channel: Channel, prompt: Prompt, step: Callable[[Answer], Prompt | Outcome], limits: Limits
    ) -> Outcome:
        harness, turns, tokens = self._harness, 0, 0
        result: Prompt | Outcome = prompt
        while isinstance(result, Prompt):
            if limits.turns is not None and turns >= limits.turns:
                raise RefusedError(f"stopped at the cap of {limits.turns} turns")
            if limits.tokens is not None and tokens >= limits.tokens:
                raise RefusedError(f"stopped at the cap of {limits.tokens} tokens")
            message, delivery = harness.send(replace(result, chat=result.chat or prompt.chat), channel)
            if not delivery.delivered:
                harness.ui.note(message.text)
            if delivery.note:
                harness.ui.note(delivery.note)
            answer = channel.receive(message.chat, message.ticket)
            turns += 1
            tokens += message.tokens + harness.get(Tokens).count([answer.text])[0]
            result = step(answer)
        return result
