"""The kinds of journal entry that only the workflow reads."""

from dwch.hookspecs.events import Event


class WorkBegan(Event, frozen=True):
    """A task began. `dirty` has a stamp for each file that the person had not committed."""

    kind = "work.began"

    dirty: dict[str, str]


class WorkRewritten(Event, frozen=True):
    """A task's files changed, beyond their layout, while a check or a git hook ran."""

    kind = "work.rewritten"

    files: dict[str, str]
    """A digest of each file as it was before, without its layout."""
    typed: tuple[str, ...]
    """Those that gained new words."""


class HookStaged(Event, frozen=True):
    """A git hook generated and staged these files, by their digests, for a commit that then failed."""

    kind = "hook.staged"

    files: dict[str, str]


class CommandsApproved(Event, frozen=True):
    """The person approved the commands that a plan names, by the id of their task."""

    kind = "plan.commands"

    commands: dict[str, tuple[str, ...]]


class MessageProposed(Event, frozen=True):
    """A COMMIT block gave the message for the task's commit. `change` is the id of the task's latest change."""

    kind = "commit.proposed"

    text: str
    change: str = ""


class Paused(Event, frozen=True):
    """A phase was set aside. The file `paused/<id>.json` holds its work."""

    kind = "phase.paused"

    id: str
    attempt: str = ""


class Resumed(Event, frozen=True):
    """The paused phase with this id was opened again."""

    kind = "phase.resumed"

    id: str
    attempt: str = ""
