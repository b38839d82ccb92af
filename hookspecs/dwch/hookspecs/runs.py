"""How a program has run."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Ran:
    code: int
    """124 if it timed out."""
    output: str
    """Stdout and stderr together. The middle of a long one is left out."""
    timed_out: bool
    shortened: bool = False
    """Whether some of the output is left out."""
