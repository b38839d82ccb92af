"""One exchange with a model, through the ordinary pipeline."""

from dwch.hookspecs import Answer, Harness, Prompt, Section


def ask(harness: Harness, text: str = "hello", model: str = "local/coder") -> Answer:
    channel = harness.connect(model)
    message, _ = harness.send(Prompt((Section("question", text),)), channel)
    return channel.receive(message.chat, message.ticket)


def usage(harness: Harness) -> list[dict]:
    return [dict(entry.data) for entry in harness.journal.entries("usage")]
