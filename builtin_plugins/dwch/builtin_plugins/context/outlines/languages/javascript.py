"""JavaScript and TypeScript."""

import re

from tree_sitter import Node

from dwch.builtin_plugins.context.outlines.languages.respelling import Respelling
from dwch.hookspecs.grammar import field, text, words

_EXPORTED = re.compile(r"^(module\.)?exports\.|prototype\.")
_BEYOND_THE_GRAMMAR = re.compile(
    rb"""@(?:no)?flow\b
      | (?:<|,\ ?|^[ \t]++)(?:in|out)\ (?:out\ )?[A-Z]\w*+(?:[,>]|\ =|\ extends|$)  # variance
      | \bimport\(["'][^"'\n]*+["']\)[.\w]++[<\[]                  # the arguments of an imported type
      | ^[ \t]++<(?:$|\w++(?:,|\ extends\ |>\())                       # a call signature with no `;` before it
      | [\w}\]]>` | export\ default\ function\ ?\(\): | export\ type\ \* | <typeof\ import\(""",
    re.VERBOSE | re.MULTILINE,
)
_FUNCTION_VALUES = words("arrow_function function_expression generator_function")
_PREFIXES = words("export_statement lexical_declaration variable_declaration")


class JavaScript(Respelling):
    classes = words(
        "class_declaration abstract_class_declaration interface_declaration enum_declaration type_alias_declaration"
        " class"
    )
    functions = words(
        "function_declaration generator_function_declaration function_signature method_definition method_signature"
        " abstract_method_signature"
    )
    bindings = words(
        "variable_declarator assignment_expression field_definition public_field_definition property_signature pair"
    )
    containers = words(
        "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration"
        " internal_module module statement_block"
        # Older modules are wrapped in a function that is called at once.
        " unary_expression call_expression parenthesized_expression function_expression"
    )
    constant_keywords = words("const")
    opening_keywords = words("async class export function")
    checks_syntax = True
    respellings = (
        # In JSX, the grammar takes each `&` for an entity. In code, `|` fits wherever `&` does.
        (rb"&", rb"|"),
        (rb"(?<=<)(/?)this\.", rb"\1a."),
        (rb"(?<=\s)(?:in|class|for|default)(?=(?:\s++[\w-]++)?=[\"'{]|\s*+/?>)", rb"a"),
        # Names that it takes for keywords.
        (rb"\b(?:abstract|any|boolean|in|number|object|string|symbol)(?=\??:)|\bunique\b(?! symbol)", rb"a"),
        (rb"\bin(?=[_\d])", rb"a"),
        (rb"""(\bfrom ?["'][^"'\n]*+["']) (?:with|assert) ?\{[^{}\n]*+\}""", rb"\1"),
        (rb"\b(?:accessor (?=#?\w++[!?]?(?:[:;]| =))|defer (?=\* as ))", rb""),
    )

    def misreads(self, source: bytes) -> bool:
        return bool(_BEYOND_THE_GRAMMAR.search(source))

    def name_of(self, node: Node) -> str:
        name = _EXPORTED.sub("", text(field(node, "name", "left", "property", "key")))
        if node.type not in self.bindings or self.is_function(node):
            return name
        value = self.value(node)
        is_import = value and (value.text or b"").startswith(b"require(")
        is_data = node.type == "pair" or (node.type == "assignment_expression" and not name.isupper())
        return "" if is_import or is_data else name

    def members(self, node: Node) -> Node | None:
        value = field(node, "value", "right")
        # An object can hold methods. What lies deeper than that is mostly data.
        if value and value.type in ("object", "object_type") and node.type != "pair":
            return value
        return super().members(node)

    def value(self, binding: Node) -> Node | None:
        value = field(binding, "value", "right")
        while value and value.type == "assignment_expression":  # `const name = exports.name = …`
            value = field(value, "right")
        return value

    def is_function(self, node: Node) -> bool:
        value = self.value(node)
        return node.type in self.functions or bool(value and value.type in _FUNCTION_VALUES)

    def start(self, node: Node, parent: Node) -> Node:
        is_later_name = node.type in self.bindings and parent.named_child(0) != node  # `let first, later`
        if parent.type not in _PREFIXES or is_later_name:
            return node
        outer = parent.parent
        return outer if outer and outer.type == "export_statement" else parent

    def signature(self, node: Node, start: Node) -> str:
        if node.type in self.bindings and self.is_function(node):
            return self.head(node, start, field(self.value(node), "body"))
        return super().signature(node, start)
