"""The reply format: the section of the first prompt that tells a model how to answer."""

from dwch.hookspecs import BlockKind, Harness, Layer, Position, Section, fenced, hookimpl
from dwch.hookspecs.constants import REPLY_FORMAT_LAYER

_OPENING = """\
# How to answer

You work on a project that you cannot open or run. A program, dwch, reads your reply and acts on the blocks in it; \
other text is only read by the person. If one block is faulty, nothing is written and you are told why.

Put all blocks inside ONE code fence of four backticks (````text), longer than any fence in your content: outside a \
fence the page destroys the markers. Each marker stands alone on its line, unindented. Put no fence around a body.

## Blocks"""

_RULES = """\
## Rules

- Write real, complete content. Never let a comment such as "rest unchanged" stand in for code.
- Paths are relative to the project, with forward slashes. Give each file one block; \
a second block for it must be an edit.
- If content has a line that looks like a marker, widen that block's own markers: `<<<<FILE:path>>>>` ... `<<<<END>>>>`.
- Change only files whose text you have seen, as they stand after your earlier replies. \
dwch tells you if one changes in any other way. Ask for any other file or lines; do not guess.
- Do the current task and nothing else. Never ask the person to edit a file by hand.
- Send only final blocks: no drafts, alternatives or examples. Keep explanations short."""


@hookimpl
def dwch_bootstrap_layers(harness: Harness) -> list[Layer]:
    return [Layer(REPLY_FORMAT_LAYER, lambda _: [_contract(harness)], order=10)]


def _contract(harness: Harness) -> Section:
    lessons = (kind.contract.strip("\n") for kind in harness.records(BlockKind) if kind.contract)
    return Section(
        REPLY_FORMAT_LAYER, "\n\n".join([_OPENING, fenced("\n\n".join(lessons)), _RULES]), layer=Position.REPLY_FORMAT
    )
