"""C and C++."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from dwch.hookspecs.grammar import Grammar, field, text, words

# Comments, directives, strings, numbers and names, which are passed over, and brackets. One that has no end takes
# the rest, so that no text is searched twice.
_LEXEME = re.compile(
    rb"""//(?>\\\r?\n|[^\n])*+ | /\*(?:.*?\*/|.*)
      | ^[ \t]*\#[ \t]*(?P<directive>\w*)
        (?P<condition>(?>/\*(?:.*?\*/|.*)|"(?>\\.|[^"\\\n])*+"?|//[^\n]*|\\\r?\n|[^\n])*+)
      | (?:u8|[uUL])?R"(?P<fence>[^(\s]{0,16})\((?:.*?\)(?P=fence)"|.*) | \d[\w']*+ | \w++
      | "(?>\\\r?\n|\\.|[^"\\\n])*+"? | '(?>\\.|[^'\\\n])*+'? | (?P<bracket>[][(){}])""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


class C(Grammar):
    classes = words("struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration")
    functions = words("function_definition preproc_function_def")
    bindings = words("declaration field_declaration preproc_def enumerator")
    containers = words(
        "preproc_if preproc_ifdef preproc_elif preproc_else linkage_specification declaration_list"
        " namespace_definition template_declaration"
    )
    constants = words("enumerator")
    constant_keywords = words("const constexpr define")
    opening_keywords = words("class")
    checks_syntax = True

    def misreads(self, source: bytes) -> bool:
        return True  # a macro can stand for anything

    def bracket_tokens(self, source: bytes, tokens: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """The grammar loses tokens among macros, so they are read here. Of an `#if`, one branch counts."""
        branches: list[str] = []  # for each open `#if`: "before", "in" or "after" the branch that counts
        line, position = 1, 0
        for match in _LEXEME.finditer(source):
            directive = match["directive"] or b""
            if directive.startswith(b"if"):
                branches.append("before" if match["condition"].split()[:1] == [b"0"] else "in")
            elif directive.startswith(b"el") and branches:
                branches[-1] = "in" if branches[-1] == "before" else "after"
            elif directive == b"endif":
                del branches[-1:]
            elif match["bracket"] and all(branch == "in" for branch in branches):
                line, position = line + source.count(b"\n", position, match.start()), match.start()
                yield line, match["bracket"].decode()

    def name_of(self, node: Node) -> str:
        is_mention = node.type.endswith("_specifier") and not self.members(node)  # `struct point;`
        is_include_guard = node.type == "preproc_def" and not self.value(node)
        if is_mention or is_include_guard:
            return ""
        *_, innermost = _declarators(node)
        return text(field(node, "name") if innermost is node else innermost).replace("::", ".")

    def members(self, node: Node) -> Node | None:
        inner_body = field(field(node, "type"), "body")
        if node.type in self.bindings:  # a declaration can define its own type: `struct point {…} origin;`
            return node if inner_body else None
        return field(node, "body") or inner_body if node.type in self.classes else None

    def value(self, binding: Node) -> Node | None:
        return next(filter(None, (field(each, "value", "default_value") for each in _declarators(binding))), None)

    def is_function(self, node: Node) -> bool:
        return node.type in self.functions or any(each.type == "function_declarator" for each in _declarators(node))

    def start(self, node: Node, parent: Node) -> Node:
        return parent if parent.type == "template_declaration" and node.type not in self.bindings else node

    def signature(self, node: Node, start: Node) -> str:
        if node.type == "preproc_function_def":
            return self.head(node, start, self.value(node))
        if node.type == "preproc_def":
            return self.head(node, start, self.value(node)) + " ..."
        if node.type in self.bindings and self.is_function(node):
            return self.head(node, start, None)
        if node.type == "type_definition" and self.members(node):
            return f"{super().signature(node, start)} {{...}} {self.name_of(node)}"
        return super().signature(node, start)


def _declarators(node: Node) -> Iterator[Node]:
    """The node, then the layers that are wrapped around its name."""
    inner: Node | None = node
    while inner:
        yield inner
        unlabelled = inner.type in ("reference_declarator", "parenthesized_declarator")
        inner = inner.named_children[-1] if unlabelled and inner.named_children else field(inner, "declarator")
