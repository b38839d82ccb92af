"""One turn: a reply, and what dwch does about it."""

from __future__ import annotations

from dwch.hookspecs import Applied, Applier, Harness, Outcome, Prompt, RefusedError, Reply, Section


class TurnTaker(Applier):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def apply(self, reply: Reply, *, force: bool = False, resume: bool = False) -> Applied:
        harness = self._harness
        harness.journal.add("reply", text=reply.text, ticket=reply.ticket)
        proposal = harness.resolve(reply, force=force)
        try:
            if proposal.refusals or not reply.blocks:
                raise RefusedError(*proposal.refusals or ["the reply holds no block"])
            harness.land(proposal.change)
        except RefusedError as error:
            harness.journal.add("turn", ok=False, error=str(error), changed=[])
            paste = Prompt((Section("refusal", f"Nothing was written:\n{error}"),))
            return Applied(outcome=Outcome(code=1, error=str(error), paste=paste), refused=True)
        results = [action.run() for action in proposal.actions]
        sections = tuple(section for result in results if result.paste for section in result.paste.sections)
        harness.journal.add("turn", ok=True, error="", changed=[file.path for file in proposal.change.files])
        outcome = Outcome(proposal.change.summary(), paste=Prompt(sections) if sections else None, next="dwch verify")
        return Applied(outcome=outcome, change=proposal.change if proposal.change.files else None)
