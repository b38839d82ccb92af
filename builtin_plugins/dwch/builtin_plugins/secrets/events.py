"""The kinds of journal entry that only this package uses."""

from dwch.hookspecs.events import ChangedFile, Event


class WrittenByChecks(Event, frozen=True):
    """Files that a model may read were made or changed while checks ran."""

    kind = "secrets.written"

    checkpoint: str
    files: tuple[ChangedFile, ...]
