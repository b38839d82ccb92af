"""Counting tokens, and showing files to a model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from dwch.hookspecs.changes import Change
    from dwch.hookspecs.errors import Refusal
    from dwch.hookspecs.prompts import Section


class Tokens(Protocol):
    @property
    def exact(self) -> bool:
        """False if there is no tokenizer, and counts are cautious estimates."""

    @property
    def identity(self) -> str:
        """It changes whenever counts could, so it can be part of a cache's key."""

    def preload(self) -> None:
        """Start loading the tokenizer in the background, ahead of a count that is sure to come."""

    def count(self, texts: Sequence[str]) -> list[int]: ...

    def fetch(self, source: str = "") -> str:
        """Get a tokenizer ready (a path, a hub repository, or the configured one) and say how that went."""


class Excerpts(Protocol):
    def section(self, path: str, lines: tuple[int, int] | None = None, *, within: str = "") -> Section:
        """A file, or lines of it, as a section that can shrink and that says how to ask for the rest.

        `within` names what the lines belong to, such as "class Cart", for their title.
        The key of some lines begins with the key of the whole file and a colon.
        It raises `RefusedError` if no model may read the path, and `DwchError` if there is no text there.
        """


class Consent(Protocol):
    """The person's permission to show withheld files, which are those that only a waivable `PathPolicy` refuses.

    It lasts until the next phase opens. A question has its own, which lasts as long as its chat.
    """

    def refusal(self, path: str) -> Refusal | None:
        """What forbids showing a file even if the person names it."""

    def give(self, paths: Iterable[str]) -> None:
        """Record that the person typed these paths. A folder does not name the files in it."""

    def request(self, path: str) -> None:
        """Get permission for a file that the actor asks to see. The person is asked if the actor is a model.

        It raises `RefusedError` if the file still cannot be shown.
        """

    def covered(self) -> set[str]:
        """The files that the person has named or approved, and those that hold only what replies wrote."""


class Masks(Protocol):
    """Masks a whole file before it is cut into pieces, in which the gate might not recognise a secret."""

    def text(self, text: str, path: str) -> str:
        """A file's text with its secrets masked. Every line keeps its number."""

    def output(self, text: str) -> str:
        """A program's output with its secrets and the lines of withheld files masked. Every line keeps its number."""

    def change(self, change: Change) -> Change:
        """A change with the secrets masked in each version of each file. It is for a diff, and must never land."""

    def is_copied_picture(self, path: str) -> bool:
        """Whether a file has the bytes of a withheld picture or PDF that a check has copied."""

    def remember(
        self,
        change: Change,
        *,
        checkpoint: str = "",
        commits: Sequence[str] = (),
        base: str = "",
        ignored: Sequence[str] = (),
    ) -> None:
        """Call it after a program, so that its copies stay masked if it has destroyed their originals.

        `change` is what it did since the `checkpoint`. It may also have made `commits`, when HEAD was `base`.
        `ignored` has deleted files that count as withheld although the rule that ignored them may be gone too.
        """
