"""Acting on a reply."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from dwch.hookspecs.blocks import Block
    from dwch.hookspecs.operations import Applied
    from dwch.hookspecs.replies import Reply

REVIEW_LABEL = "review"
"""The label of a restore that takes out what the person dropped in a review. `undo` can take it back."""


class Applier(Protocol):
    def apply(self, reply: Reply, *, force: bool = False, resume: bool | None = None) -> Applied:
        """One turn, in the harness's own chat and task: record the reply, land its files, take its actions.

        `resume` adds or drops the kept blocks. With None, they are added if the reply answers their paste-back.
        """

    def make_way(self, reply: Reply, *, replace: bool | None = None) -> bool:
        """Undo the earlier reply to a reply's ticket, if it is to be replaced. Call this before `Workflow.route`.

        It returns whether there was one. With `replace` as None it asks the person, and can raise `RefusedError`.
        """

    def record_unapplied(self, text: str, ticket: str = "", *, error: str = "") -> None:
        """Record a whole turn for a reply that is not applied, such as an answer in words or one that was cut off."""

    def releases_kept(self, reply: Reply) -> bool:
        """Whether a reply with no blocks lets the kept blocks be applied alone, as the model has nothing to add."""

    def modes(self, task: str) -> dict[str, bool]:
        """By path, whether a task's replies want a file executable. Undone and committed replies do not count."""

    def kept(self) -> tuple[Block, ...]:
        """The sound blocks of the reply that was last refused in this chat, which wait for the rest."""
