"""The journal entries that only this package reads."""

from dwch.hookspecs.events import Event


class PromptRead(Event, frozen=True):
    """A server read that many characters of a chat as that many tokens. `overhead` is its count of no text."""

    kind = "prompt.read"

    model: str
    tokens: int
    characters: int = 0
    overhead: int = 0
