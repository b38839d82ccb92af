"""From a tree-sitter syntax tree to the symbols that it defines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from tree_sitter import Language, Node, Parser

from dwch.hookspecs import Symbol

if TYPE_CHECKING:
    from dwch.builtin_plugins.context.grammars import Grammar

_FRESH_START = re.compile(rb"(?<=\n\n)(?=[A-Za-z])|^(?=(?:async|class|def|export|fn|func|function|pub) )", re.MULTILINE)
_NAME = re.compile(r"[~#]?[\w$]+(\.[~#]?[\w$]+)*|(\w+\.)*operator\b.*")
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]")
_EXPORTED = re.compile(r"^(module\.)?exports\.|prototype\.")
_FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_PREFIXES = frozenset({"export_statement", "lexical_declaration", "variable_declaration", "template_declaration"})
_KEYWORDS = {"type_spec": "type ", "type_alias": "type ", "const_spec": "const ", "var_spec": "var "}
_CONSTANT = re.compile(r"\b(const|constexpr|static final|define)\b")


def outline(grammar: Grammar, source: bytes) -> list[Symbol]:
    parser = Parser(_language(grammar.loader))
    root = parser.parse(source).root_node
    symbols = list(_Walk(grammar, source).symbols(root))
    if root.has_error:
        # One open bracket can swallow the rest of a file, so each top-level piece gets a parse of its own.
        known, offset = {symbol.signature for symbol in symbols}, 0
        for piece in _FRESH_START.split(source):
            for symbol in _Walk(grammar, piece).symbols(parser.parse(piece).root_node):
                first, last = symbol.lines
                if symbol.signature not in known and symbol.kind not in ("constant", "variable"):
                    symbols.append(replace(symbol, lines=(first + offset, last + offset)))
            offset += piece.count(b"\n")
    return sorted(symbols, key=lambda symbol: symbol.lines[0])


@cache
def _language(loader: str) -> Language:
    return Language(resolve_name(loader)())


class _Walk:
    def __init__(self, grammar: Grammar, source: bytes) -> None:
        self._grammar = grammar
        self._source = source

    def symbols(self, root: Node) -> Iterator[Symbol]:
        pending = [(root, "")]  # a stack, because nesting has no limit
        while pending:
            parent, owner = pending.pop()
            for node in parent.named_children:
                kind = self._grammar.definitions.get(node.type)
                if not kind:
                    if node.type in self._grammar.containers or node.is_error:
                        pending.append((node, owner))
                    continue
                symbol = self._symbol(node, parent, kind, owner)
                if symbol:
                    yield symbol
                if kind == "class" and (members := _members(node)):
                    pending.append((members, symbol.name if symbol else owner))
                elif kind == "binding" and (value := _field(node, "value", "right")) and value.type == "object":
                    if node.type != "pair":  # what lies deeper is mostly data
                        pending.append((value, symbol.name if symbol else owner))
                elif kind == "binding" and (inner := node.child_by_field_name("type")) and _field(inner, "body"):
                    pending.append((node, owner))  # C and C++ can define a type inside a declaration

    def _symbol(self, node: Node, parent: Node, kind: str, owner: str) -> Symbol | None:
        name = self._name(node)
        if not name or (node.type.endswith("_specifier") and not _members(node)):  # a type that is only mentioned
            return None
        start = parent if parent.type in _PREFIXES else node
        if kind == "binding" and start is parent and parent.named_child(0) != node:
            start = node  # one of several names in a declaration
        elif start is parent and (outer := parent.parent) and outer.type == "export_statement":
            start = outer
        if kind == "binding":
            kind, signature = self._binding(node, start, name, owner)
        else:
            body = _members(node) if kind == "class" else _field(node, "body", "value")
            signature = self._text(start, body, holder=node)
        if not kind:
            return None
        if node.type == "type_definition" and _members(node):
            signature += f" {{...}} {name}"
        elif node.type == "type_spec" and (members := _members(node)):
            signature += " " + members.type.removesuffix("_type")
        elif node.type == "macro_definition":
            signature = f"macro_rules! {name}"
        name = f"{owner}.{name}" if owner else name
        whole = parent if parent.type == "decorated_definition" else start
        last, column = node.end_point
        return Symbol(
            name=name,
            kind="method" if kind == "function" and "." in name else kind,
            signature=_KEYWORDS.get(node.type, "") + signature,
            lines=(whole.start_point[0] + 1, last + 1 if column else last),
        )

    def _binding(self, node: Node, start: Node, name: str, owner: str) -> tuple[str, str]:
        """The kind and signature of a name that is bound or declared. The kind is empty if it is not worth listing."""
        declarators = list(_declarators(node))
        value = next(filter(None, (_field(each, "value", "right", "default_value") for each in declarators)), None)
        while value and value.type == "assignment_expression":  # `const name = exports.name = …`
            value = _field(value, "right")
        if value and value.type in _FUNCTIONS:
            return "function", self._text(start, _field(value, "body"), holder=node)
        if any(each.type == "function_declarator" for each in declarators):
            return "function", self._text(start, None, holder=node)
        include_guard = node.type == "preproc_def" and not value
        imported = value and self._source.startswith(b"require(", value.start_byte)
        mere_data = node.type == "pair" or (node.type == "assignment_expression" and not name.isupper())
        if include_guard or imported or mere_data or "." in name:
            return "", ""
        # Values are left out: they can be long, or secret.
        head = self._text(start, value or _field(node, "arguments", "body"), holder=node)
        signature = f"{head} ..." if node.type == "preproc_def" else f"{head} = ..." if value else head
        if name.isupper() or node.type in ("enumerator", "enum_constant", "const_spec"):
            return "constant", signature
        if owner:
            return ("variable" if _field(node, "type") else ""), signature
        return ("constant" if _CONSTANT.search(head) else "variable"), signature

    def _name(self, node: Node) -> str:
        *_, named = _declarators(node)
        if named is node or named.type == "variable_declarator":
            found = _field(named, "name", "left", "property", "key") or (
                node.type == "impl_item" and _field(node, "type")
            )
            if not found:
                return ""
            named = found
        name = self._text(named).replace("::", ".")
        if receiver := _field(node, "receiver"):
            words = re.findall(r"\w+", _TYPE_ARGUMENTS.sub("", self._text(receiver)))
            name = ".".join([*words[-1:], name])
        if not _NAME.fullmatch(name) or _EXPORTED.search(name):
            name = _EXPORTED.sub("", _TYPE_ARGUMENTS.sub("", name))
        return name if _NAME.fullmatch(name) else ""

    def _text(self, start: Node, before: Node | None = None, *, holder: Node | None = None) -> str:
        """The source from one node up to another, or to the end of `holder`, on one line and without comments."""
        end = before.start_byte if before else (holder or start).end_byte
        raw = self._source[start.start_byte : end]
        if b"#" in raw or b"/" in raw:
            kept = bytearray(raw)
            for comment in _comments(start, end):
                span = slice(comment.start_byte - start.start_byte, comment.end_byte - start.start_byte)
                kept[span] = b" " * len(kept[span])
            raw = bytes(kept)
        text = raw.decode(errors="replace")
        if "\n" in text:
            text = re.sub(r"(?<=[(\[]) |,? (?=[)\]])", "", " ".join(text.replace("\\\n", " ").split()))
        return text.strip().rstrip(" :;={") if holder else text


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _declarators(node: Node) -> Iterator[Node]:
    """The node, then the layers that C, C++ and Java wrap around its name."""
    inner: Node | None = node
    while inner:
        yield inner
        unlabelled = inner.type in ("reference_declarator", "parenthesized_declarator")
        inner = inner.named_children[-1] if unlabelled and inner.named_children else _field(inner, "declarator")


def _members(node: Node) -> Node | None:
    """The part of a type's definition that holds its members."""
    if body := _field(node, "body"):
        return body
    inner = _field(node, "type", "value")
    if not inner or inner.type in ("object_type", "struct_type", "interface_type"):
        return inner
    return _field(inner, "body")


def _comments(node: Node, end: int) -> Iterator[Node]:
    pending = [node]
    while pending:
        for child in pending.pop().named_children:
            if child.start_byte >= end:
                break
            if child.type.endswith("comment"):
                yield child
            else:
                pending.append(child)
