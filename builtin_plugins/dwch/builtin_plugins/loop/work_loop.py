"""The loop behind `watch` and `run`: it sends a prompt, shows where the work stands, and acts on the next input."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cached_property, partial

from dwch._support.listings import remember_listings
from dwch.builtin_plugins.loop.chat_choice import along_with
from dwch.builtin_plugins.loop.chat_history import ChatHistory
from dwch.builtin_plugins.loop.conversation import (
    AwaitGoal,
    AwaitReply,
    AwaitReview,
    NextTurn,
    Spending,
    Wait,
    announce,
)
from dwch.builtin_plugins.loop.inputs import Inputs
from dwch.builtin_plugins.loop.peers import Peers
from dwch.builtin_plugins.loop.publisher import QuitRequested, StopRequested, ViewPublisher
from dwch.builtin_plugins.loop.replies import Replies
from dwch.builtin_plugins.loop.reviewing.diffs import identify
from dwch.builtin_plugins.loop.reviewing.question import InterruptibleTerminal, Interruption
from dwch.builtin_plugins.loop.reviewing.reviews import Reviews
from dwch.builtin_plugins.loop.steps import Steps
from dwch.builtin_plugins.loop.waiting import Waiter
from dwch.hookspecs import (
    WEB,
    Answer,
    Channel,
    Clipboard,
    DwchError,
    Harness,
    Limits,
    Outcome,
    Preparation,
    Prompt,
    RefusedError,
    Tokens,
    Workflow,
)
from dwch.hookspecs.events import Refused
from dwch.hookspecs.front_end import Approval, Control, Decision, FrontEnd, Goal, Input, Invoke, LoopState, Review, Say

_INTERRUPTED = 130


class WorkLoop:
    def __init__(
        self, harness: Harness, channel: Channel, front_end: FrontEnd, limits: Limits, *, review: bool, goals: bool
    ) -> None:
        if goals:
            harness = harness.get(Workflow).ensure_workspace()
            harness.get(Tokens).preload()  # while the person types
        if harness.in_repository:
            harness.make_folder(harness.store)
            remember_listings(harness.project, harness.store)
        self._spending = Spending(limits)
        self._publisher = publisher = ViewPublisher(harness.ui, front_end, channel.model)
        self._harness = harness = harness.derive(looping=True, ui=publisher)
        self._channel = channel
        self._front_end = front_end
        self._peers = Peers(harness, lambda: review or front_end.wants_review)
        self._waiter = Waiter(harness, publisher, self._peers)
        self._steps = Steps(harness, publisher, Reviews(harness, self._peers), goals=goals)
        self._replies = Replies(harness, publisher, self._steps)
        self._inputs = Inputs(harness, publisher, self._steps)
        self._reviewer = InterruptibleTerminal(publisher, self._await_decision)
        self._sent_ticket = ""
        self._stalled = False
        """An error has stopped the work, and only the person starts it again."""
        self._untaken: Answer | None = None
        """The reply that this error kept from being taken."""

    @property
    def _clipboard(self) -> Clipboard | None:
        """There is none if the model is behind an API."""
        if self._channel.model != WEB:
            return None
        return self._harness.get(Clipboard) if self._front_end.uses_clipboard else self._detached

    @cached_property
    def _detached(self) -> Clipboard:
        return self._harness.get(Clipboard).detached()

    def run(self, first: Prompt | None) -> Outcome:
        self._publisher.update(phase=self._harness.get(Workflow).phase())
        turn = None
        try:
            with closing(self._peers):
                turn = self._take_turn(lambda: first or self._steps.resume(self._offer, self._replies.take_again))
                while not isinstance(turn, Outcome):
                    turn = self._take_turn(partial(self._act, self._receive(turn), turn))
        except QuitRequested:
            if isinstance(turn, AwaitGoal) and self._publisher.view.state is LoopState.AWAITING_GOAL:
                return Outcome()
            return Outcome(code=_INTERRUPTED, next="dwch watch resumes from here")
        if not turn.code:
            self._steps.overview.show(LoopState.FINISHED, None, "")
        return turn

    def _take_turn(self, act: Callable[[], NextTurn]) -> Wait | Outcome:
        with self._peers.turn(self._look_on):
            self._steps.overview.catch_up()
            try:
                turn = self._carry_out(act)
            except StopRequested:
                self._untaken = None  # taking it again would run its script again
                turn = Outcome(code=_INTERRUPTED, error="you stopped this turn; what it had written stays uncommitted")
            except (DwchError, OSError) as error:
                if not self._steps.goals:
                    raise
                turn = Outcome(code=2, error=str(error), next=getattr(error, "hint", ""))
            if isinstance(turn, Outcome) and turn.code and self._steps.goals:
                turn = self._stall(turn)
            self._steps.overview.end_turn()
            diff = self._publisher.view.diff
            self._waiter.mark(file.path for file in (diff.files if diff and not diff.closed else ()))
        return turn

    def _carry_out(self, act: Callable[[], NextTurn]) -> Wait | Outcome:
        if not isinstance(turn := act(), Outcome):
            self._spending.require_room()
        return self._send(turn) if isinstance(turn, Prompt) else turn

    def _look_on(self) -> None:
        if self._harness.cancelled:
            raise QuitRequested
        self._publisher.update(state=LoopState.WORKING, now="Another dwch is at work on this project.", approval=None)
        self._steps.overview.catch_up()

    def _stall(self, failure: Outcome) -> Wait:
        """Report what only the person can mend, and wait with the work as it is."""
        self._publisher.fail(failure.error, failure.next)
        self._stalled = True
        history = ChatHistory(self._harness)
        wait: Wait = AwaitReply(history.chat, history.ticket)
        with suppress(DwchError):
            self._steps.overview.refresh()
            if isinstance(followed := self._steps.follow(or_else=wait), Wait):
                return followed
        return wait

    def _send(self, prompt: Prompt) -> AwaitReply:
        harness = self._harness.derive(chat=prompt.chat) if prompt.chat else self._harness.refreshed()
        try:
            message = harness.prepare(prompt, self._channel.model)
        except RefusedError as error:
            harness.journal.record(Refused(stage="send", reasons=tuple(map(str, error.refusals))))
            raise
        self._publisher.update(prompt=message)
        # A person can paste a prompt the moment it is out, so its ticket must be in the journal by then.
        clipboard = self._clipboard
        channel = clipboard.channel() if clipboard and not self._front_end.uses_clipboard else self._channel
        message, delivery = harness.deliver(message, channel, record_first=bool(clipboard))
        announce(self._publisher, message, delivery)
        self._spending.tokens += message.tokens
        self._sent_ticket = message.ticket
        return AwaitReply(message.chat, message.ticket)

    def _offer(self, ticket: str) -> bool:
        return self._clipboard.offer(ticket) if self._clipboard else True

    def _receive(self, wait: Wait) -> Answer | Input:
        self._publisher.update(to_paste=self._clipboard.current() if self._clipboard else None)
        if isinstance(wait, AwaitReview):
            given = self._await_review(wait)
        elif isinstance(wait, AwaitGoal):
            self._steps.overview.show(LoopState.AWAITING_GOAL, wait, "")
            given = self._waiter.wait(self._clipboard, for_a_reply=False, ahead=self._preparations("goal"))
        else:
            subject = self._steps.chats.subject if wait.ticket == self._sent_ticket else "the prompt"
            self._steps.overview.show(LoopState.AWAITING_REPLY, wait, subject)
            if self._clipboard:
                ahead = self._preparations("reply") if wait.ticket == self._sent_ticket else ()
                given = self._waiter.wait(self._clipboard, for_a_reply=True, ahead=ahead)
            else:
                given = self._channel.receive(wait.chat, wait.ticket)
        if given is not Control.STATE_CHANGED:
            self._publisher.update(state=LoopState.WORKING, now="", error="", approval=None)
        return given

    def _preparations(self, before: str) -> Iterator[Preparation]:
        yield from (each for each in self._harness.refreshed().records(Preparation) if each.before == before)

    def _await_review(self, review: AwaitReview) -> Answer | Input:
        harness = self._harness.derive(ui=self._reviewer)
        change = harness.get(Workflow).changes(review.task)
        if identify(change) != review.diff_id:
            return Control.STATE_CHANGED
        self._steps.overview.show(LoopState.WORKING, review, "")
        reviews, task = self._steps.reviews, review.task
        try:
            if not (unsent := reviews.unsent(task, change)):
                return Decision("", reviews.ask(harness, task, change))
            if not reviews.ask_to_take_out(self._reviewer, task, change, unsent):
                return Decision("", granted=False)
        except Interruption as interruption:
            return interruption.given
        return unsent if reviews.unsent(task, change) == unsent else Control.STATE_CHANGED

    def _await_decision(self, approval: Approval) -> Answer | Input:
        self._publisher.update(state=LoopState.AWAITING_REVIEW, now=approval.question, approval=approval)
        return self._waiter.wait(self._clipboard, for_a_reply=True)

    def _act(self, given: Answer | Input, wait: Wait) -> NextTurn:
        # A reply, a review and a decision name what they are about. These inputs do not.
        if (isinstance(given, Say | Invoke) or given is Control.VERIFY) and self._steps.overview.is_overtaken:
            self._publisher.fail("The work has moved on since you looked, so nothing was done.")
            given = Control.STATE_CHANGED
        if isinstance(given, Answer | Decision) or given is Control.VERIFY:
            self._steps.workflow.offer_this_branch()
        if given is Control.STATE_CHANGED:
            self._steps.overview.refresh()
            # Work that a command has begun is that command's, such as a team's, until it makes a prompt.
            turn = self._steps.follow(wait if self._stalled or isinstance(wait, AwaitGoal) else None)
        elif isinstance(given, Decision) and isinstance(wait, AwaitReview):
            return self._steps.decide(wait, granted=given.granted)
        else:
            self._stalled = False
            turn = self._dispatch(given) or self._steps.follow(self._if_unmoved(given, wait))
        if isinstance(turn, AwaitReply) and turn != wait and self._is_back_from_a_question(turn):
            self._offer(turn.ticket)
        return along_with(turn, wait.answers) if isinstance(wait, AwaitReview) else turn

    def _dispatch(self, given: Answer | Input) -> NextTurn | None:
        match given:
            case Answer():
                self._spending.add_reply(self._harness, given)
                return self._take(given)
            case Say():
                return self._steps.say(given)
            case Goal():
                return self._inputs.begin(given)
            case Review():
                return self._inputs.review(given)
            case Invoke():
                return self._inputs.invoke(given)
            case Control.VERIFY:
                return (self._untaken and self._take(self._untaken)) or self._inputs.verify()
            case Control.REVIEW if task := self._steps.open_task:
                self._steps.reviews.want(task)
                self._publisher.note(f"{task.label} will wait for your review before it is committed")
            case Control.COPY_AGAIN | Control.NEXT_PART if self._clipboard:
                try:
                    self._clipboard.copy_part(1 if given is Control.COPY_AGAIN else None)
                except DwchError as error:
                    self._publisher.note(str(error))
        return None

    def _take(self, answer: Answer) -> NextTurn | None:
        self._untaken = answer
        turn = self._replies.take(answer)
        self._untaken = None
        return turn

    def _if_unmoved(self, given: Answer | Input, wait: Wait) -> Wait | None:
        """A reply that was passed over is no reason for an idle loop to take up the work of others."""
        return wait if isinstance(given, Answer) and isinstance(wait, AwaitGoal) else None

    def _is_back_from_a_question(self, turn: AwaitReply) -> bool:
        """Whether a question's prompt has taken the place of one that still needs pasting."""
        current = self._publisher.view.to_paste
        if not self._clipboard or not current or self._clipboard.current() != current or current.ticket == turn.ticket:
            return False
        return not ChatHistory(self._harness, turn.chat).answered
