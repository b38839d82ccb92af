"""What comes back from a model: a reply."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dwch.hookspecs.blocks import Block
    from dwch.hookspecs.errors import Refusal


@dataclass(frozen=True)
class Reply:
    """A reply on its way through the filters, which move its text from `prose` to `blocks`."""

    text: str
    _: KW_ONLY
    prose: str = ""
    blocks: tuple[Block, ...] = ()
    faults: tuple[Refusal, ...] = ()
    repairs: tuple[str, ...] = ()
    """What the filters mended or dropped, for the person to read."""
    ticket: str = ""
    doubts: tuple[Refusal, ...] = ()
    """Signs that the blocks are not the whole change. They refuse the reply unless the person forces it."""
