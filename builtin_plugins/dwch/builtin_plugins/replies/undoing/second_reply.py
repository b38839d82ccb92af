"""A second reply to one prompt. The chat's Regenerate button makes one, and so do words typed into the chat."""

from __future__ import annotations

from dwch.builtin_plugins.replies.blocks import FILE_KEYWORDS, all_blocks, paths_in, paths_of
from dwch.builtin_plugins.replies.editing.matching import locate
from dwch.builtin_plugins.replies.editing.text_file import text_file
from dwch.builtin_plugins.replies.parsing.edit_pairs import valid_pairs
from dwch.builtin_plugins.replies.undoing.reversal import Reversal
from dwch.builtin_plugins.replies.undoing.stack import Apply, UndoStack
from dwch.hookspecs import (
    Block,
    Change,
    Checkpoints,
    FileChange,
    Harness,
    Origin,
    Refusal,
    RefusedError,
    Reply,
    Workflow,
    digest,
    name_some,
)
from dwch.hookspecs.events import Changed, ReplyReceived

_CHOOSE = "dwch apply --replace to undo the first reply, or dwch apply --no-replace to add to it"


class SecondReply:
    def __init__(self, harness: Harness, reply: Reply, applies: list[Apply], *, committed: bool) -> None:
        """`applies` are the first reply's, and those that followed it. A regenerated chat has lost them too."""
        self._harness = harness
        self._blocks = [block for block in all_blocks(reply) if block.keyword in FILE_KEYWORDS]
        self._applies = applies
        self._committed = committed
        self._reversal = Reversal(harness, [step for steps in applies for step in steps])

    @classmethod
    def of(cls, harness: Harness, reply: Reply) -> SecondReply | None:
        """None unless another reply to the same ticket has changed files, and is still in effect."""
        if not (reply.ticket and paths_in(all_blocks(reply)) and harness.in_repository):
            return None
        replies = harness.journal.read(ReplyReceived, chat=harness.chat)
        earlier = {digest(each.text) for each in replies if each.ticket == reply.ticket}
        if not earlier or not harness.find(Checkpoints):
            return None
        stack = UndoStack(harness)
        every = [*stack.committed, *stack.applies]
        authors = [steps[0].reply if isinstance(steps[0], Changed) else "" for steps in every]
        first = next((number for number, author in enumerate(authors) if author in earlier), None)
        if first is None or digest(reply.text) in authors:  # a guard refuses a reply that is applied twice
            return None
        applies = [steps for steps in every[first:] if steps[0].task == every[first][0].task]
        second = cls(harness, reply, applies, committed=first < len(stack.committed))
        return second if second._reversal.is_needed else None

    def should_replace(self) -> bool:
        harness, paths = self._harness, self._reversal.applied_paths
        rival = not paths_in(self._blocks).isdisjoint(paths) and not self._builds_on_the_first()
        if harness.ui.interactive and not harness.yes:
            return self._ask(rival=rival)
        if not rival and (harness.yes or self._builds_on_the_first()):  # a regenerated reply may name other files
            harness.ui.warn(f"this is a second reply to one prompt, and is added to the first ({name_some(paths)})")
            return False
        if harness.yes:
            return True
        if not self._committed and {block.argument for block in self._blocks if block.keyword == "FILE"} >= set(paths):
            return False  # it overwrites all of the first, so both ways give the same files
        reason = f"this prompt already has a reply, which changed {name_some(paths)}"
        raise RefusedError(Refusal(reason, mendable=False), hint=_CHOOSE)

    def undo_the_first(self) -> None:
        harness, reversal = self._harness, self._reversal
        if not self._committed:
            outcome = reversal.undo(whole=True)
            harness.ui.note("\n".join(filter(None, ["undid the first reply", outcome.text, outcome.error])))
            return
        # The commit stays, so taking its work out is new work of the task, and goes into the next commit.
        reversal.require_no_edits()
        task, paths = self._applies[0][0].task, reversal.applied_paths
        change = Change(tuple(file for file in reversal.files() if file.path in paths), Origin.REPLY, force=True)
        workflow = harness.get(Workflow)
        phase = workflow.phase()
        label = next((each.label for each in (phase.tasks if phase else ()) if each.id == task), f"task {task}")
        # Unless the reply has a COMMIT block, these words become the commit's message.
        workflow.say(f"Revise {label}\n\nA regenerated reply replaces the first.", task)
        harness.derive(task=task).land(change)
        harness.ui.note("undid the first reply; its commit stays, and the next commit corrects it")

    def _ask(self, *, rival: bool) -> bool:
        later = sum(isinstance(steps[0], Changed) for steps in self._applies[1:])
        replace = "Replace the first reply" + (f", and the {later} later change{'s' * (later > 1)}" if later else "")
        replace += ", in a new commit" if self._committed else ""
        choices = {"replace": replace, "add": "Keep the first reply, and add this one"}
        likely = "replace" if rival else "add"
        choices = {likely: f"{choices.pop(likely)} (this fits best)", **choices, "ignore": "Ignore this reply"}
        detail = (
            f"The first reply changed {name_some(self._reversal.applied_paths, 10)}.\n"
            f"This one changes {name_some(sorted(paths_in(self._blocks)), 10)}."
        )
        choice = self._harness.ui.choose("This prompt already has a reply.", choices, default="ignore", detail=detail)
        if choice == "ignore":
            raise RefusedError(Refusal("the second reply was not applied", mendable=False), hint=_CHOOSE)
        return choice == "replace"

    def _builds_on_the_first(self) -> bool:
        reverse = {file.path: file for file in self._reversal.files()}
        return any(
            _needs(self._harness, block, file) for block in self._blocks if (file := reverse.get(paths_of(block)[0]))
        )


def _needs(harness: Harness, block: Block, reverse: FileChange) -> bool:
    """Whether a block needs a file or some lines that would be gone after the reverse change."""
    if block.keyword == "FILE" or not reverse.before:
        return False
    if not reverse.after:
        return True
    now, then = (text_file(harness, reverse.path, state.content).lines for state in (reverse.before, reverse.after))
    return any(locate(now, pair.find, 1) and not locate(then, pair.find, 1) for pair in valid_pairs(block))
