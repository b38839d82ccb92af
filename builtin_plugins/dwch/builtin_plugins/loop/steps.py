"""From applied work to the next thing to send: verify, review, commit. The `Workflow` makes each change of phase."""

from collections import Counter
from collections.abc import Callable

from dwch._support.clock import timestamp
from dwch.builtin_plugins.loop.chat_choice import ChatChooser, along_with
from dwch.builtin_plugins.loop.chat_history import ChatHistory, side_chats
from dwch.builtin_plugins.loop.conversation import AwaitGoal, AwaitReply, AwaitReview, NextTurn, Wait
from dwch.builtin_plugins.loop.overview import Overview
from dwch.builtin_plugins.loop.publisher import ViewPublisher
from dwch.builtin_plugins.loop.reviewing.diffs import identify
from dwch.builtin_plugins.loop.reviewing.reviews import Reviews
from dwch.hookspecs import (
    WEB,
    Change,
    DwchError,
    Harness,
    NothingApplied,
    Outcome,
    Phase,
    PhaseKind,
    Prompt,
    RefusedError,
    Section,
    Steering,
    StepKind,
    Task,
    Verification,
    Workflow,
)
from dwch.hookspecs.front_end import Say

_FAILURES_PER_CHAT = 3


class Steps:
    def __init__(self, harness: Harness, publisher: ViewPublisher, reviews: Reviews, *, goals: bool) -> None:
        self.model = publisher.view.model
        self.goals = goals
        self.chats = ChatChooser(harness, self.model)
        self.overview = Overview(harness, publisher, self.model)
        self.reviews = reviews
        self._harness = harness
        self._publisher = publisher
        self._began = timestamp()

    @property
    def workflow(self) -> Workflow:
        """Made afresh, since settings and state may change at any time."""
        return self._harness.refreshed().get(Workflow)

    @property
    def open_task(self) -> Task | None:
        workflow = self.workflow
        return workflow.current() if workflow.next_step().kind is StepKind.WORK else None

    def resume(self, offer: Callable[[str], bool], take: Callable[[str], NextTurn]) -> NextTurn:
        """Take up the work wherever it was left. `offer` delivers an earlier prompt again, if it can."""
        workflow, history = self.workflow, ChatHistory(self._harness)
        step = workflow.next_step()
        at_rest = not step.task and (self.goals or history.on_a_question)
        if step.automatic or at_rest or _is_finished(workflow.phase()):
            if isinstance(turn := self.advance(), AwaitReply):
                offer(turn.ticket)
            return turn
        task = workflow.current()
        # A pass that waits for the person is newer than any prompt, such as a failure that they have mended.
        if history.asked_about(task, self.model) and not (self.reviews.has_passed(task) and self.reviews.is_due(task)):
            if not history.answered and offer(history.ticket):
                self.overview.show_work(task)
                return AwaitReply(history.chat, history.ticket)
            if text := history.unsettled_reply():
                self.overview.show_work(task)
                return take(text)
        return self.verify(task) or self.chats.brief(task, new_chat=history.outdated)

    def follow(self, or_else: Wait | None = None) -> NextTurn:
        """Wait for whatever the work needs now. With `or_else`, wait for that rather than move the work on."""
        task, history = self.open_task, ChatHistory(self._harness)
        for question in side_chats(self._harness):
            is_latest = question.prompted_at > max(self._began, history.prompted_at)
            if is_latest and not question.answered and not history.worked_since(question.prompted_at):
                return AwaitReply(question.chat, question.ticket)
        if task and self._can_ask and self.reviews.has_passed(task) and self.reviews.is_due(task):
            return AwaitReview(task, identify(self.overview.show_work(task)))
        if task and history.asked_about(task, self.model) and (self.model == WEB or not history.answered):
            renewed = None if or_else else self._with_new_rules(history)
            return renewed or AwaitReply(history.chat, history.ticket)
        if or_else and (task or self.workflow.next_step().automatic):
            return or_else
        return self.advance()

    def verify(self, task: Task, *, approved: str = "", may_commit: bool = True) -> NextTurn | None:
        """Judge a task's work, and commit it if it passes. `approved` is the id of a diff that the person has accepted.

        It returns None if there is no work, or if the work passed and may not be committed.
        """
        change = self.overview.show_work(task)
        try:
            verification = self.workflow.verify(task)
        except NothingApplied:
            return None
        if any(self._harness.read(file.path) != file.after for file in change.files):  # a formatter was at work
            change = self.overview.show_work(task)
        self._publisher.update(checks=verification.checks)
        if verification.code:
            return self._fail(task, verification)
        if not may_commit:
            return None
        if request := self._ask_for_plan(task):
            return request
        if identify(change) == approved or not self.reviews.is_due(task):
            return self._commit(task, change, verification)
        self.reviews.warn_of_an_unfinished_script(task)
        if self._can_ask:
            self.reviews.want(task)  # work that was shown and not approved must also wait in the next loop
            return AwaitReview(task, identify(change))
        if self._harness.yes and task.kind is not PhaseKind.PLANNING:
            self._publisher.report(Outcome(self._harness.diff(change), style="diff"))
        granted = self.reviews.ask(self._harness.refreshed(), task, change)
        return self._commit(task, change) if granted else self._decline(task)

    def decide(self, review: AwaitReview, *, granted: bool) -> NextTurn:
        """An approval counts only for the very work that was shown, and only while the task is open."""
        task = review.task
        if self.open_task != task:
            return self.follow()
        if not granted:
            turn = review if self.goals else self._decline(task)
        elif identify(change := self.overview.show_work(task)) == review.diff_id and self.reviews.pass_is_fresh(task):
            turn = self._commit(task, change)
        else:
            self._publisher.note("files have changed since the checks ran, so they run again")
            turn = self.verify(task, approved=review.diff_id) or self.follow()
        return along_with(turn, review.answers)

    def say(self, say: Say, task_id: str = "") -> Prompt | None:
        """The prompt with the person's own words, if there are any."""
        if not say.text.strip():
            return None
        try:
            said = self.workflow.say(say.text.strip(), task_id, paths=say.paths, attachments=say.attachments)
        except DwchError as error:
            self._publisher.fail(str(error), error.hint)
            return None
        self._publisher.report(said)
        self.chats.subject = "your words"
        return said.paste

    def advance(self, advice: str = "") -> NextTurn:
        """Take the workflow's automatic steps, up to the next task. `advice` is that of the last transition."""
        workflow = self.workflow
        step = workflow.next_step()
        if step.kind is StepKind.WORK:
            task = workflow.current()
            return self.chats.brief(task, "the next task" if task.kind is PhaseKind.DEVELOPMENT else "the prompt")
        if not step.automatic:
            return self._rest(workflow.phase(), advice or step.advice)
        if step.kind is StepKind.FINISH:
            outcome = workflow.finish()
        elif step.kind is StepKind.REPLAN:
            outcome = workflow.replan()
        else:
            outcome = workflow.start(kind=PhaseKind.DEVELOPMENT)
        self._publisher.report(outcome)
        return self.advance(outcome.next)

    @property
    def _can_ask(self) -> bool:
        return self._publisher.interactive and not self._harness.yes

    def _with_new_rules(self, history: ChatHistory) -> Prompt | None:
        steering = self._harness.refreshed().find(Steering)
        if self.model != WEB or history.answered or not steering or not history.lacks_a_rule():
            return None
        self._publisher.note("the prompt is made again, with the new rules")
        self.chats.subject = "the new prompt"
        return steering.rebuild().paste

    def _commit(self, task: Task, change: Change, after: Verification | None = None) -> NextTurn:
        self._publisher.stop_if_asked()
        if self._can_ask and self.reviews.unticked_files(task, change):  # it was unticked after the question was put
            return AwaitReview(task, identify(change))
        committed = self.workflow.commit(task, after=after)
        if isinstance(committed, Verification):
            self._publisher.update(checks=committed.checks)
            return self._fail(task, committed)
        self._publisher.report(committed)
        if self.goals and "git " in committed.next:  # a step that the loop cannot take, such as going on with a rebase
            self._publisher.note(f"next: {committed.next}")
        self.overview.show_closed()
        return self.advance(committed.next)

    def _decline(self, task: Task) -> NextTurn:
        if objection := self.say(Say(self._publisher.ask_for_words()), task.id):
            return objection
        planning = task.kind is PhaseKind.PLANNING
        undone = "the plan is verified, but not frozen" if planning else f"{task.label} is verified, but not committed"
        raise RefusedError(undone, hint='approve it at a terminal or with --yes, or object with: dwch say "TEXT"')

    def _ask_for_plan(self, task: Task) -> NextTurn | None:
        """Documents alone pass the checks of planning, but the work cannot go on without a plan."""
        missing = [name for name in self.workflow.state_files if not (self._harness.project / name).exists()]
        if task.kind is not PhaseKind.PLANNING or not missing:
            return None
        request = Section("no-plan", f"Those files are in place, but there is no plan yet. Send {missing[0]}.")
        return self.chats.follow_up(task, Prompt((request,)), "the request for the plan")

    def _fail(self, task: Task, failure: Verification) -> NextTurn:
        if not failure.paste:
            return failure
        self._publisher.note(failure.error)
        if (count := min(failure.failures, ChatHistory(self._harness).failed_replies(task))) >= _FAILURES_PER_CHAT:
            self._publisher.note(f"{count} failures in a row, so a new chat takes over")
            return self.chats.brief(task, new_chat=True)
        return self.chats.follow_up(task, failure.paste, "the failure")

    def _rest(self, phase: Phase | None, advice: str) -> NextTurn:
        """No task is open."""
        history = ChatHistory(self._harness)
        if history.on_a_question and not history.answered:
            return AwaitReply(history.chat, history.ticket)
        if self.goals:
            return AwaitGoal()
        if history.on_a_question:
            return Outcome(next='dwch ask --continue "GOAL" makes it a change')
        return _ending(phase, advice)


def _is_finished(phase: Phase | None) -> bool:
    if not phase or phase.open or not phase.tasks:
        return False
    return all(task.id in phase.outcomes for task in phase.tasks)


def _ending(phase: Phase | None, advice: str) -> Outcome:
    if phase is None:
        raise DwchError("the phase is gone: it is paused, or on another branch", hint="dwch status")
    if not _is_finished(phase):
        raise DwchError(f"{phase.name} has closed with work left", hint=advice)
    counts = Counter(phase.outcomes.values())
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    data = {"phase": phase.name, "outcomes": dict(phase.outcomes)}
    return Outcome(f"finished {phase.name}: {tally}", data=data, next=advice)
