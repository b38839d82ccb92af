"""The way out for a prompt. `prepare` runs the layers, the gates and the budget; `deliver` sends and records."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from dwch._support.budget import Budget
from dwch._support.failures import describe_failure
from dwch._support.listings import shared_listings
from dwch.core.outbound.gates import gate
from dwch.core.settings import BUDGET, TRUNCATE
from dwch.hookspecs import (
    Brief,
    Channel,
    Chats,
    Delivery,
    DwchError,
    Handover,
    Harness,
    Layer,
    Message,
    Prompt,
    Section,
    Tokens,
    digest,
)
from dwch.hookspecs.events import ReplyReceived, Sent

if TYPE_CHECKING:
    from dwch.core.harness import HarnessImpl


def prepare(harness: HarnessImpl, prompt: Prompt, model: str) -> Message:
    with shared_listings(prompt.listings):
        return _prepare(harness, prompt, model)


def _prepare(harness: HarnessImpl, prompt: Prompt, model: str) -> Message:
    if prompt.chat and prompt.chat != harness.side_chat:  # what may be shown depends on the chat
        harness = harness.derive(chat=prompt.chat)
    chat = "" if prompt.new_chat and not harness.side_chat else harness.chat
    turns: list[Sent | ReplyReceived] = harness.journal.read(Sent, ReplyReceived, chat=chat) if chat else []
    turns = [turn for turn in turns if not (isinstance(turn, Sent) and turn.ticket in prompt.replaces)]
    handover, chats, brief = harness.find(Handover), harness.find(Chats), prompt.brief or Brief()
    earlier = handover.arrived(turns) if handover else [turn for turn in turns if isinstance(turn, Sent)]
    seen = {section.key: section.digest for sent in earlier for section in sent.sections}
    usual = harness.setting(replace(BUDGET, default=chats.size.prompt_tokens) if chats else BUDGET)
    budget = chats.budget(chat, usual, brief.budget) if chats else brief.budget or usual
    brief = replace(brief, budget=budget, model=model, ticket=os.urandom(4).hex(), seen=frozenset(seen))

    sections, optional = list(prompt.sections), set[str]()
    for layer in (layer for layer in harness.records(Layer) if layer.every_turn or prompt.brief):
        built = _build(harness, layer, replace(brief, offered=tuple(sections)))
        sections += (each for each in built if layer.every_turn or seen.get(each.key) != digest(each.text))
        optional.update(each.key for each in built if not layer.every_turn)
    own = tuple(section.key for section in prompt.sections)
    sections = chats.update(earlier, sections, optional.difference(own), budget) if chats else sections
    message = compose(harness, sections, model, budget, cut=harness.setting(TRUNCATE))
    if chats:
        chats.require_fit(message)

    tasks = [turn.task for turn in turns if turn.task or isinstance(turn, Sent)]
    task = prompt.task or (brief.task.id if brief.task else harness.task) or (tasks[-1] if tasks else "")
    digests = {section.key: digest(section.text) for section in reversed(sections)}
    message = replace(message, ticket=brief.ticket, chat=chat, task=task)
    return replace(message, digests=digests, replaces=prompt.replaces, own=own)


def deliver(
    harness: HarnessImpl, message: Message, channel: Channel, *, record_first: bool
) -> tuple[Message, Delivery]:
    if channel.model != message.model:
        raise DwchError(f"the message passed the gates for {message.model}, so it cannot go to {channel.model}")
    if not message.chat:
        message = replace(message, chat=harness.journal.switch(message.model))
    if record_first:
        record(harness, message)
    delivery = channel.send(message)
    if not record_first:
        record(harness, message)
    return message, delivery


def record(harness: HarnessImpl, message: Message) -> None:
    sent = Sent.of_message(message)
    if message.chat and message.chat != harness.chat:
        harness = harness.derive(chat=message.chat)
    harness.journal.announce(harness.journal.append(sent, chat=message.chat, task=message.task))


def compose(harness: Harness, offered: Sequence[Section], model: str, limit: int = 0, *, cut: bool) -> Message:
    """Sections as one text, after the gates and the budget. Of two with the same key, the first counts."""
    unique: dict[str, Section] = {}
    for section in offered:
        unique.setdefault(section.key, section)
    sections = gate(harness, model, unique.values())
    tokens, limit = harness.get(Tokens), limit or harness.setting(BUDGET)
    budget = Budget(limit, tokens, partial(gate, harness, model))
    omitted: list[Section] = []
    if budget.count(sections) > limit and cut:
        sections, omitted = budget.fit(sections)
    sections.sort(key=lambda section: section.layer)
    if sections and not sections[0].keyed:  # the first line tells a prompt from a reply
        sections[0] = replace(sections[0], keyed=True)
        budget.count(sections[:1])
    return Message(
        ticket="",
        text="".join(section.rendered for section in sections),
        sections=tuple(sections),
        counts={section.key: budget.counts[section.key] for section in sections},
        omitted=tuple(section.key for section in omitted),
        budget=limit,
        exact=tokens.exact,
        model=model,
    )


def _build(harness: Harness, layer: Layer, brief: Brief) -> list[Section]:
    try:
        built = (section for section in layer.build(brief) if section.text)
        return [section for section in built if not (section.source and section.source.path in brief.dropped)]
    except DwchError:
        raise
    except (Exception, SystemExit) as error:
        raise DwchError(f"the layer '{layer.name}' failed: {describe_failure(error, harness.env)}") from error
