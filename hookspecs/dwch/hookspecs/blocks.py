"""One block of a reply."""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Block:
    """`<<<KEYWORD:argument>>>` and its body, each line of which ends in LF."""

    keyword: str
    argument: str = ""
    body: str = ""
    _: KW_ONLY
    line: int = 0
    width: int = 3
    """How many angle brackets its markers have."""
