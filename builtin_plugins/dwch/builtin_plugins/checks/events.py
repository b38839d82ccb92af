"""The kinds of journal entry that only the checks read."""

from dwch.hookspecs.events import Event


class CreatedByChecks(Event, frozen=True):
    """The checks made these files, by their digests. It is no loss if a later run overwrites one."""

    kind = "checks.created"

    files: dict[str, str]
