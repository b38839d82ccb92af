"""Java."""

from tree_sitter import Node

from dwch.builtin_plugins.context.outlines.languages.respelling import Respelling
from dwch.hookspecs.grammar import field, words


class Java(Respelling):
    classes = words(
        "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration"
    )
    functions = words("method_declaration constructor_declaration")
    bindings = words("field_declaration constant_declaration enum_constant")
    containers = words("enum_body_declarations")
    constants = words("enum_constant")
    opening_keywords = words("class")
    checks_syntax = True
    respellings = (
        (rb"(\bcase |\binstanceof |[(,] ?)(?>\w++\.)++(?=[A-Z]\w*+\()", rb"\1"),  # a nested record as a pattern
        (rb"\bcase (?>[\w.]++ _, )++", rb"case "),
        (rb"\b(instanceof|case) final ", rb"\1 "),
        (rb"@\w++ ?\.\.\.", rb"..."),
        (rb"\bimport module ", rb"import "),
        (rb"(?<![.\w])(?:super|this)\(", rb"a("),  # statements may come before it
    )

    def name_of(self, node: Node) -> str:
        return super().name_of(field(node, "declarator") or node)

    def value(self, binding: Node) -> Node | None:
        return field(field(binding, "declarator"), "value")

    def signature(self, node: Node, start: Node) -> str:
        if node.type == "enum_constant":
            return self.head(node, start, field(node, "arguments", "body"))
        return super().signature(node, start)
