"""The scripts of Vue and Svelte components."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from dwch.builtin_plugins.context.outlines.languages.javascript import JavaScript
from dwch.hookspecs import SyntaxFault
from dwch.hookspecs.grammar import field, text, words

# A component's own script starts at the margin. An attribute can hold a `>`, as in `generic="T extends List<A>"`.
_SCRIPT = re.compile(
    rb"""<!--(?:.*?-->|.*) | ^<script\b(?>"[^"]*+"|'[^']*+'|[^<>"'])*+(?<!/)>(?P<code>.*?)(?:</script\s*>|\Z)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_OTHER_LANGUAGE = re.compile(
    rb"""(?m)^<script\b[^>]*?\b(?:lang|type)=["']?+(?!ts\b|js\b|module|\w*/?(?:type|java)script)"""
)
_JSX = re.compile(rb"</[\w.-]*>|/>")
_GROUPS_OF_METHODS = words("methods computed watch")


class Component(JavaScript):
    revision = JavaScript.revision + 1

    def faults(self, source: bytes) -> Sequence[SyntaxFault]:
        """JSX, which Vue 2 allows in any script, needs another grammar. That one misreads a cast such as `<T>a`."""
        found = JavaScript.faults(self, source)
        with_jsx = replace(self, loader="tree_sitter_typescript:language_tsx")
        return min(found, JavaScript.faults(with_jsx, source), key=len) if found and _JSX.search(source) else found

    def code(self, source: bytes) -> bytes:
        pieces, position = [], 0
        for script in (
            each for each in _SCRIPT.finditer(source) if each["code"] and not _OTHER_LANGUAGE.match(each[0])
        ):
            pieces += [b"\n" * source.count(b"\n", position, script.start("code")), script["code"]]
            position = script.end("code")
        return b"".join(pieces)

    def is_container(self, node: Node) -> bool:
        """Vue's options count too: `export default {…}`, with or without a call around the object."""
        outer: Node | None = node
        while outer and outer.type in ("object", "arguments", "call_expression"):
            outer = outer.parent
        return super().is_container(node) or bool(outer and outer != node and outer.type == "export_statement")

    def members(self, node: Node) -> Node | None:
        is_group = node.type == "pair" and text(field(node, "key")) in _GROUPS_OF_METHODS
        return field(node, "value") if is_group else super().members(node)
