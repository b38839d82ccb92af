"""A team's run as the journal holds it. Together with the workflow's state, that is all it takes to resume."""

from __future__ import annotations

from collections.abc import Mapping

from dwch.hookspecs import Entry, Git, Harness


class Ledger:
    def __init__(self, harness: Harness, opening: Entry) -> None:
        self.chat = opening.chat
        self.goal: str = opening.data["goal"]
        self.models: dict[str, str] = opening.data["models"]
        self.base: str = opening.data["head"]
        self._opened_at = opening.at
        self._journal = harness.journal

    @classmethod
    def open(cls, harness: Harness, goal: str, models: Mapping[str, str]) -> Ledger:
        journal = harness.derive(chat=harness.journal.open("team", models["planner"])).journal
        return cls(harness, journal.add("team.opened", goal=goal, models=models, head=harness.get(Git).head()))

    @classmethod
    def unfinished(cls, harness: Harness) -> Ledger | None:
        """The latest run, unless it was accepted, or its phase abandoned."""
        openings = harness.journal.entries("team.opened")
        if not openings:
            return None
        ledger = cls(harness, openings[-1])
        phases = ledger.phases()
        abandoned = phases and phases[-1].data.get("status") == "abandoned"
        return None if abandoned or ledger.entries("team.closed") else ledger

    def entries(self, *kinds: str, since: str = "") -> list[Entry]:
        return [entry for entry in self._journal.entries(*kinds, chat=self.chat) if entry.at > since]

    def phases(self) -> list[Entry]:
        """The phases that have opened and closed since the run began, by hand or not."""
        return self._journal.entries("phase.opened", "phase.closed", since=self._opened_at)

    def brief(self) -> str:
        """The reviewer's own words, if it has written any."""
        return "".join(entry.data["text"] for entry in self.entries("team.brief"))

    def failures(self, task: str, since: str) -> list[Entry]:
        return [entry for entry in self.entries("team.failed", since=since) if entry.task == task]

    def cleared(self) -> tuple[int, str, str]:
        """How many cycles have passed supervision, when the last did, and its HEAD."""
        entries = self.entries("team.cleared")
        return (len(entries), entries[-1].at, entries[-1].data["head"]) if entries else (0, "", self.base)
