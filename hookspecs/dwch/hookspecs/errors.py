"""Failures that dwch expects, and so reports without a traceback."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dwch.hookspecs.blocks import Block
    from dwch.hookspecs.prompts import Section


@dataclass(frozen=True)
class Refusal:
    """One reason why something must not happen."""

    reason: str
    _: KW_ONLY
    path: str = ""
    block: Block | None = None
    evidence: tuple[Section, ...] = ()
    """What the model must see to mend its reply."""
    mendable: bool = True
    """False if only the person can do anything about it."""

    def __str__(self) -> str:
        named = not self.path or self.path in self.reason
        return self.reason if named else f"{self.path}: {self.reason}"


class DwchError(Exception):
    """A fault of usage, state, settings or I/O. `hint` names the way out."""

    exit_code = 2

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class RefusedError(DwchError):
    """A guard, a parser or the person said no, and nothing was written or sent."""

    exit_code = 1

    def __init__(self, *refusals: Refusal | str, hint: str = "") -> None:
        self.refusals = tuple(Refusal(each) if isinstance(each, str) else each for each in refusals)
        super().__init__("\n".join(map(str, self.refusals)), hint=hint)


class TryAgainError(DwchError):
    """The person has just allowed what stopped a program. dwch runs a check again if that lets this error through."""


class UnavailableError(DwchError):
    """A model cannot be used until the person acts, for example on a key or a balance. No other prompt would help."""
