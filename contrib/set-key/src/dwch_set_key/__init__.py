"""The SET block: keys of a TOML or JSON file, changed without quoting the text around them."""

from __future__ import annotations

from dwch.hookspecs import Block, BlockKind, Edit, hookimpl

_LESSON = """\
<<<SET:package.json>>>
scripts.test = "vitest run"
<<<END>>>
Sets keys in an existing .json or .toml file; the rest stays as it is. The body is always TOML, with dotted keys. \
Tables are merged; arrays are replaced."""


@hookimpl
def dwch_block_kinds() -> list[BlockKind]:
    return [BlockKind("SET", _LESSON, _parse)]


def _parse(block: Block) -> list[Edit]:
    from dwch_set_key.editing import rewriter

    return [Edit(block.argument, rewriter(block.argument, block.body))]
