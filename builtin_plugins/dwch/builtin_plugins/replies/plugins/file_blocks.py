"""The FILE, DELETE and MOVE blocks."""

from functools import partial

from dwch.hookspecs import BlockKind, Harness, hookimpl

_FILE = """\
Create a file with FILE, or rewrite most of one. The body is its whole content:
<<<FILE:src/new.py>>>
every line of the file
<<<END>>>"""
_DELETE = """\
Delete a file:
<<<DELETE:src/old.py>>>
<<<END>>>"""
_MOVE = """\
Move or rename a file:
<<<MOVE:src/from.py:src/to.py>>>
<<<END>>>"""


@hookimpl
def dwch_block_kinds(harness: Harness) -> list[BlockKind]:
    from dwch.builtin_plugins.replies.blocks import parse_delete, parse_file, parse_move

    return [
        BlockKind("FILE", _FILE, partial(parse_file, harness), order=20),
        BlockKind("DELETE", _DELETE, parse_delete, order=30),
        BlockKind("MOVE", _MOVE, parse_move, order=40),
    ]
