"""The one loop: send, receive, step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from dwch.hookspecs import (
    Answer,
    Channel,
    Delivery,
    Harness,
    Limits,
    Message,
    Outcome,
    Prompt,
    RefusedError,
    Terminal,
    Tokens,
)

CUT_OFF = "the reply was cut off before its end"


@dataclass(frozen=True)
class Listen:
    """Send nothing, and wait for the reply to a message that is already out."""

    chat: str
    ticket: str


Move: TypeAlias = Prompt | Listen | Outcome


def take_turns(
    scope: Callable[[], Harness], channel: Channel, move: Move, step: Callable[[Answer], Move], limits: Limits
) -> Outcome:
    """`scope` gives the harness to send with, since a step may have changed the settings or the project."""
    turns = tokens = 0
    while not isinstance(move, Outcome):
        for spent, cap, unit in ((turns, limits.turns, "turns"), (tokens, limits.tokens, "tokens")):
            if cap is not None and spent >= cap:
                raise RefusedError(f"stopped at the cap of {cap} {unit}")
        harness = scope()
        if isinstance(move, Prompt):
            message, delivery = harness.send(move, channel)
            announce(harness.ui, message, delivery)
            move = Listen(message.chat, message.ticket)
            tokens += message.tokens
        answer = channel.receive(move.chat, move.ticket)
        turns += 1
        if limits.tokens is not None:
            tokens += harness.get(Tokens).count([answer.text])[0]
        move = step(answer)
    return move


def announce(ui: Terminal, message: Message, delivery: Delivery) -> None:
    """Say where a message went, or print it if it went nowhere."""
    for text in filter(None, ("" if delivery.delivered else message.text, delivery.note)):
        ui.note(text)


def record_idle_turn(harness: Harness, text: str, ticket: str = "", *, error: str = "") -> None:
    """Journal a reply that is not applied, so that the chat's history stays whole."""
    harness.journal.add("reply", text=text, ticket=ticket)
    harness.journal.add("turn", ok=not error, error=error, changed=[])
