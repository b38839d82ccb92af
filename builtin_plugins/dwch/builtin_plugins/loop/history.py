"""Where a chat stands. It is read from the journal each time, so a kill or another command cannot mislead the loop."""

from __future__ import annotations

from dwch.hookspecs import Entry, Harness, Origin, Task, Tokens

_KINDS = ("sent", "reply", "change", "commit", "phase.opened")
_CONTRACT_LAYER = 1


class History:
    def __init__(self, harness: Harness, chat: str = "") -> None:
        self.chat = chat or harness.chat
        self._harness = harness
        self._entries = harness.journal.entries(*_KINDS, chat=self.chat)
        self._prompts = [entry for entry in self._entries if entry.kind == "sent" and entry.data["ticket"]]
        self._replies = [entry.data["text"] for entry in self._entries if entry.kind == "reply"]
        self._sent_tokens = sum(int(entry.data["tokens"]) for entry in self._entries if entry.kind == "sent")

    @property
    def ticket(self) -> str:
        return str(self._prompts[-1].data["ticket"]) if self._prompts else ""

    @property
    def fresh(self) -> bool:
        """Nothing but its first prompt has passed."""
        return len(self._prompts) <= 1 and not self._replies

    @property
    def outdated(self) -> bool:
        """Its last prompt belongs to an earlier phase."""
        return bool(self._since_prompt("phase.opened"))

    @property
    def committed(self) -> bool:
        """A commit has followed its last prompt, in the same phase."""
        return [entry.kind for entry in self._since_prompt("commit", "phase.opened")][-1:] == ["commit"]

    def tokens(self) -> int:
        return self._sent_tokens + sum(self._harness.get(Tokens).count(self._replies))

    def reaches(self, tokens: float) -> bool:
        """No token is shorter than a byte, so most turns can tell without waiting for the tokenizer."""
        most = self._sent_tokens + sum(len(reply.encode(errors="replace")) for reply in self._replies)
        return most >= tokens and self.tokens() >= tokens

    def briefed(self, model: str) -> bool:
        """Whether this is a chat with that model, in which it has been told how to answer."""
        layers = (section["layer"] for entry in self._prompts for section in entry.data["sections"])
        return _CONTRACT_LAYER in layers and self._prompts[-1].data["model"] == model

    def asked_about(self, task: Task, model: str) -> bool:
        """Whether the last prompt went to that model, about that task as it stands."""
        on_task = self.briefed(model) and self._prompts[-1].task == task.id
        return on_task and not self._since_prompt("commit", "phase.opened")

    @property
    def answered(self) -> bool:
        return bool(self._since_prompt("reply"))

    def unsettled_reply(self) -> str:
        """A reply to the last prompt that has neither landed nor been answered, if there is one."""
        entries = self._since_prompt("reply", "change")
        events = [entry for entry in entries if entry.data.get("origin") != Origin.HARNESS]
        return str(events[-1].data["text"]) if events and events[-1].kind == "reply" else ""

    def _since_prompt(self, *kinds: str) -> list[Entry]:
        since = self._prompts[-1].at if self._prompts else ""
        return [entry for entry in self._entries if entry.kind in kinds and entry.at > since]
