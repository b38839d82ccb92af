"""Choosing what a prompt holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from dwch.hookspecs.asking import Attachment, Place, PromptContents
    from dwch.hookspecs.prompts import Outcome


class Places(Protocol):
    """From the person's arguments to files and lines."""

    def find(self, argument: str) -> list[Place]:
        """What a file, a folder, a glob, `PATH:FROM-TO`, `PATH::SYMBOL` or `set:NAME` stands for.

        A withheld file is included only if it is named, and gets no consent here. A private one raises `RefusedError`.
        """

    def path(self, argument: str, among: Sequence[str] | None = None) -> str:
        """The path from the root. A file's name alone is enough, if one readable file `among` these has that name.

        By default these are all files of the project. It raises `DwchError` if several have the name.
        """

    def lines(self, place: Place) -> list[tuple[int, int]]:
        """Where a range or a symbol is now. It raises `DwchError` if the file no longer has it."""

    def tokens(self, paths: Sequence[str]) -> Mapping[str, int]:
        """The size of each of those files that is text."""

    def sets(self) -> Mapping[str, Sequence[Place]]:
        """The saved sets, by name."""

    def save_set(self, name: str, places: Sequence[Place]) -> None:
        """Create or replace a set. With no places, remove it."""


class Attachments(Protocol):
    """What only the person may bring to a prompt. Each method raises `DwchError` with the cause if it cannot."""

    def text(self, title: str, content: bytes) -> Attachment: ...

    def file(self, argument: str) -> Attachment:
        """A text or an image from anywhere."""

    def upload(self, name: str, content: bytes) -> Attachment:
        """A file whose folder is unknown, as in a browser. It is refused if a private file has that name."""

    def output(self, command: str) -> Attachment:
        """Run a shell command where the person stands. Its failure is no error."""


class History(Protocol):
    def diff(self, since: str = "") -> str:
        """The uncommitted changes, new files included, or all since the current branch left `since`.

        It leaves out the files that no model may read, and masks secrets. It is "" if nothing is left.
        """


class Steering(Protocol):
    """What the open task's prompt holds. `add` and `drop` take arguments as `Places.find` does.

    Their outcome has a paste if there is something to send: the whole prompt again if it has no answer yet, and
    otherwise what is new. `contents` shows the result once that paste has been sent.

    With no open task, `contents` shows the project's chat, and added files wait for the next goal.
    """

    def contents(self) -> PromptContents: ...

    def chosen(self) -> list[Place]:
        """The files, lines and symbols that the person or the plan has named."""

    def add(self, paths: Sequence[str]) -> Outcome: ...

    def rebuild(self) -> Outcome:
        """Make the latest prompt again, in place of one that has no answer yet."""

    def drop(self, paths: Sequence[str]) -> Outcome:
        """dwch then also no longer chooses those files for this task. A model can still ask for them."""
