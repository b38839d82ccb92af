"""Valid code that a grammar refuses, put into a form that it knows."""

import re
from collections.abc import Sequence
from typing import ClassVar

from dwch.hookspecs import SyntaxFault
from dwch.hookspecs.grammar import Grammar


class Respelling(Grammar):
    respellings: ClassVar[tuple[tuple[bytes, bytes], ...]] = ()
    """Patterns and their replacements. Each line keeps its number, and every other error in the file still counts."""

    def faults(self, source: bytes) -> Sequence[SyntaxFault]:
        if not (found := super().faults(source)):
            return found
        respelled = source
        for pattern, replacement in self.respellings:
            respelled = re.sub(pattern, replacement, respelled)
        return found if respelled == source else super().faults(respelled)
