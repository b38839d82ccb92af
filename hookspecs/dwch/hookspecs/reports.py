"""How a check has run."""

from dataclasses import dataclass

from dwch.hookspecs.changes import Question


@dataclass(frozen=True, kw_only=True)
class CheckReport:
    """How one check went."""

    name: str
    ok: bool
    required: bool = True
    code: int = 0
    output: str = ""
    excerpt: str = ""
    """The lines that explain a failure, less whatever the baseline excuses."""
    excused: int = 0
    """How many failures the baseline excuses. They are left out of the output too."""
    tests: int | None = 0
    """How many tests passed. None stands for a command that may have run tests, but does not name them."""
    caveats: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
