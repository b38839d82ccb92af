"""A team's run as the journal holds it. Together with the workflow's state, that is all it takes to resume."""

from __future__ import annotations

from dwch.hookspecs import Entry, Git, Harness


class Ledger:
    def __init__(self, harness: Harness, opening: Entry) -> None:
        self.chat = opening.chat
        self.goal: str = opening.data["goal"]
        self.base: str = opening.data["head"]
        self.opened_at = opening.at
        self._journal = harness.journal

    @classmethod
    def open(cls, harness: Harness, goal: str) -> Ledger:
        journal = harness.derive(chat=harness.journal.open("team", "")).journal
        return cls(harness, journal.add("team.opened", goal=goal, head=harness.get(Git).head()))

    @classmethod
    def unfinished(cls, harness: Harness) -> Ledger | None:
        """The latest run, unless it was accepted, or its phase abandoned."""
        openings = harness.journal.entries("team.opened")
        if not openings:
            return None
        ledger = cls(harness, openings[-1])
        phases = harness.journal.entries("phase.opened", "phase.closed", since=ledger.opened_at)
        abandoned = phases and phases[-1].data.get("status") == "abandoned"
        return None if abandoned or ledger.entries("team.closed") else ledger

    def entries(self, *kinds: str, since: str = "") -> list[Entry]:
        return [entry for entry in self._journal.entries(*kinds, chat=self.chat) if entry.at > since]

    def models(self) -> dict[str, str]:
        """Each role's model when the run was last started."""
        return next((entry.data["models"] for entry in reversed(self.entries("team.started"))), {})

    def brief(self) -> str:
        """The reviewer's own words, if it has written any."""
        return "".join(entry.data["text"] for entry in self.entries("team.brief"))

    def planned(self) -> dict[str, str]:
        """Each task of each of the run's plans, as it was last described."""
        return {name: text for entry in self.entries("team.planned") for name, text in entry.data["tasks"].items()}

    def failures(self, task: str, since: str) -> list[Entry]:
        return [entry for entry in self.entries("team.failed", since=since) if entry.task == task]

    def cleared(self) -> tuple[int, str, str]:
        """How many cycles have passed supervision, when the last did, and its HEAD."""
        entries = self.entries("team.cleared")
        return (len(entries), entries[-1].at, entries[-1].data["head"]) if entries else (0, "", self.base)
