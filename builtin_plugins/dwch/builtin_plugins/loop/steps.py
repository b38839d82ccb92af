"""From a reply to the next thing to send: apply, verify, commit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from dwch.builtin_plugins.loop.conversation import CUT_OFF, Listen, Move
from dwch.builtin_plugins.loop.dashboard import Dashboard
from dwch.builtin_plugins.loop.history import History
from dwch.builtin_plugins.loop.screen import Screen
from dwch.builtin_plugins.loop.settings import CHAT_TOKENS
from dwch.hookspecs import (
    WEB,
    Answer,
    Applier,
    BlockKind,
    DwchError,
    Harness,
    Outcome,
    Phase,
    PhaseKind,
    Prompt,
    Refusal,
    RefusedError,
    Reply,
    Section,
    Task,
    Workflow,
)

_FAILURES_PER_CHAT = 3
_FULL = 0.8
_NUDGE = "Your reply has no block, and nobody is here to answer a question. Decide for yourself, and send the blocks."


class Steps:
    def __init__(self, harness: Harness, screen: Screen, dashboard: Dashboard, model: str, *, review: bool) -> None:
        self.subject = "the prompt"
        """What was last handed over, for the line that says what to do now."""
        self._harness = harness
        self._screen = screen
        self._dashboard = dashboard
        self._model = model
        self._review = review
        self._nudged = False

    @property
    def _workflow(self) -> Workflow:
        return self._harness.derive().get(Workflow)

    def begin(self, first: Prompt | None, offer: Callable[[str], bool]) -> Move:
        """Take up the work wherever it was left. `offer` hands over an earlier prompt again, if it can."""
        if first:
            return first
        if (phase := self._workflow.phase()) and _complete(phase):
            return self._advance()
        task, history = self._workflow.current(), History(self._harness)
        if history.asked_about(task, self._model):
            if not history.answered:
                return Listen(history.chat, history.ticket) if offer(history.ticket) else self._brief(task)
            if text := history.unanswered_reply():
                return self.take(Answer(text))
        if self._workflow.changes(task).files:
            return self._settle(task)
        return self._brief(task, new_chat=history.outdated)

    def follow(self) -> Move:
        """Keep waiting, unless another command has moved the work on."""
        phase, history = self._workflow.phase(), History(self._harness)
        if phase and phase.open and history.asked_about(self._workflow.current(), self._model):
            return Listen(history.chat, history.ticket)
        return self._advance()

    def take(self, answer: Answer) -> Move:
        reply = self._harness.parse(answer.text)
        if not answer.complete:
            reply = replace(reply, faults=(*reply.faults, Refusal(CUT_OFF)))
        if not reply.blocks and not reply.faults:
            return self._hear(reply)
        self._nudged = False
        routed = self._workflow.route(reply)
        applied = routed.get(Applier).apply(reply, resume=History(routed).refused)
        self._report(applied.outcome)
        paste = applied.outcome.paste
        if routed.chat != self._harness.chat:
            return replace(paste, chat=routed.chat) if paste else self.follow()
        if applied.refused:
            return self._refuse(applied.outcome)
        task = self._workflow.current()
        if applied.change:
            self._dashboard.landed(applied.change)
        if applied.change or (self._has_effects(reply) and self._workflow.changes(task).files):
            return _with(paste, self._settle(task))
        return self._answer(task, paste, "the answers") if paste else self._settle(task)

    def say(self, *options: str) -> Move | None:
        """Send the person's own words, if they have any."""
        if not (words := self._screen.ask("Say to the model (Enter for nothing):")):
            return None
        said = self._harness.invoke("say", *options, "--", words)
        self._report(said)
        self.subject = "your words"
        return said.paste

    def _hear(self, reply: Reply) -> Move:
        """A reply with no blocks is a question or a report, and is for the person."""
        self._screen.note(f"The model sent no blocks. It says:\n{reply.prose.strip() or '(nothing)'}")
        if self._model == WEB:
            self._screen.note("Answer it in the chat, or with `dwch say`; still waiting.")
            return self.follow()
        self._harness.journal.add("reply", text=reply.text, ticket=reply.ticket)
        self._harness.journal.add("turn", ok=True, error="", changed=[])
        if self._nudged:
            raise RefusedError("the model has twice sent no blocks", hint='answer it with: dwch say "TEXT"')
        self._nudged = True
        return Prompt((Section("no-blocks", _NUDGE),))

    def _refuse(self, refusal: Outcome) -> Move:
        if not refusal.paste:  # only the person can do something about it
            if self._model != WEB:
                return Outcome(code=refusal.code, error="stopped at that refusal", next=refusal.next)
            self._screen.note(f"{refusal.next or 'Mend that'}; still waiting.")
            return self.follow()
        if self._crowded():  # the paste-back would mean nothing to a chat that has not seen the reply
            return self._brief(self._workflow.current(), new_chat=True)
        self.subject = "what was wrong with the reply"
        return refusal.paste

    def _has_effects(self, reply: Reply) -> bool:
        writing = {kind.name for kind in self._harness.records(BlockKind) if kind.writes}
        return any(block.keyword in writing for block in reply.blocks)

    def _settle(self, task: Task) -> Move:
        verdict = self._workflow.verify(task)
        for entry in self._harness.journal.entries("verify", chat=self._harness.chat)[-1:]:
            self._dashboard.verified(entry)
        if verdict.code:
            return self._fail(task, verdict)
        if objection := self._consult(task):
            return objection
        committed = self._workflow.commit(task)
        if committed.code:
            return self._fail(task, committed)
        self._report(committed)
        return self._advance(committed.next)

    def _consult(self, task: Task) -> Move | None:
        """Ask the person before a commit, where that is due, and return their objection."""
        planning = task.kind is PhaseKind.PLANNING
        if not planning and not self._review:
            return None
        question = "Freeze this plan and start on it?" if planning else f"Commit {task.id}?"
        diff = self._workflow.changes(task).diff()
        if self._review and (self._harness.yes or not self._screen.interactive):
            self._screen.note(diff)
        if self._harness.approve(question, diff=diff):
            return None
        if objection := self.say("--task", task.id):
            return objection
        undone = "the plan is verified, but not frozen" if planning else f"{task.id} is verified, but not committed"
        raise RefusedError(undone, hint='approve it at a terminal or with --yes, or object with: dwch say "TEXT"')

    def _fail(self, task: Task, failure: Outcome) -> Move:
        if not failure.paste:
            return failure
        self._report(failure)
        phase = self._workflow.phase()
        if phase and phase.failures and phase.failures % _FAILURES_PER_CHAT == 0:
            self._screen.note(f"{phase.failures} failures in a row: a new chat stands a better chance")
            return self._brief(task, new_chat=True)
        if self._crowded() or not History(self._harness).briefed(self._model):
            return self._brief(task, new_chat=True)
        self.subject = "the failure"
        return failure.paste

    def _advance(self, afterwards: str = "") -> Move:
        """`afterwards` is the step that the workflow advises once the phase has closed."""
        phase = self._workflow.phase()
        if phase is None:
            raise DwchError("the phase is gone: is this another branch?", hint="switch back, then: dwch watch")
        if phase.open:
            return self._brief(self._workflow.current(), subject="the next task")
        if not _complete(phase):
            raise DwchError(f"{phase.name} has closed with work left", hint=afterwards or "dwch status")
        if phase.kind is PhaseKind.PLANNING:
            started = self._harness.invoke("start", "--kind", "development", "--", phase.goal)
            if started.code:
                return started
            self._report(started)
            return self._advance()
        tally = ", ".join(f"{count} {outcome}" for outcome, count in Counter(phase.outcomes.values()).items())
        data = {"phase": phase.name, "outcomes": dict(phase.outcomes)}
        return Outcome(f"finished {phase.name}: {tally}", data=data, next=afterwards or 'dwch ask "GOAL"')

    def _answer(self, task: Task, paste: Prompt, subject: str) -> Move:
        if not paste.new_chat and self._crowded():
            return _with(paste, self._brief(task, new_chat=True))
        self.subject = subject
        return paste

    def _brief(self, task: Task, *, new_chat: bool = False, subject: str = "the prompt") -> Prompt:
        new_chat = new_chat or not History(self._harness).briefed(self._model) or self._crowded()
        self.subject = "the prompt" if new_chat else subject
        return self._workflow.prompt(task, new_chat=new_chat)

    def _crowded(self) -> bool:
        used, limit = History(self._harness).tokens(), self._harness.derive().setting(CHAT_TOKENS)
        if crowded := used >= limit * _FULL:
            self._screen.note(f"this chat is nearly full ({used:,} of {limit:,} tokens): on to a new chat")
        return crowded

    def _report(self, outcome: Outcome) -> None:
        for text in filter(None, (outcome.text.rstrip("\n"), outcome.error and f"error: {outcome.error}")):
            self._screen.note(text)


def _complete(phase: Phase) -> bool:
    return not phase.open and bool(phase.tasks) and all(task.id in phase.outcomes for task in phase.tasks)


def _with(answers: Prompt | None, move: Move) -> Move:
    """The results of a reply's calls and scripts ride along with whatever is sent next."""
    if answers and isinstance(move, Prompt):
        return replace(move, sections=(*answers.sections, *move.sections))
    return move
