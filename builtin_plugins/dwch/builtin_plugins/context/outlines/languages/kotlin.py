"""Kotlin. Its grammar gives few children a field, so they are found by type."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from dwch.hookspecs import SyntaxFault
from dwch.hookspecs.grammar import Grammar, child, field, text, words

_TOKEN = re.compile(
    rb"""(?P<aside>//[^\n]*|\A\#![^\n]*) | /\* | (?P<dollars>\$*+)(?P<quote>"(?:"")?) | '(?>\\.|[^'\\\n])*+'?
       | `[^`\n]*+`? | [\w$\x80-\xff]++ | =++ | && | \|\| | \?: | \S""",
    re.VERBOSE,
)
_IN_COMMENT = re.compile(rb"/\*|\*/")  # comments nest
_IN_STRING = {b'"': re.compile(rb'\\.|\$++\{?|["\n]'), b'"""': re.compile(rb'\$++\{?|"{3,}')}
_UNCLOSED = {'"': "the string is never closed", "/*": "the comment is never closed"}
_NEEDS_A_VALUE = words("= == === && || ?: .")
_BEGINS_NO_VALUE = words(") ] } , ; = == && || val var class") | {""}


class Kotlin(Grammar):
    classes = words("class_declaration object_declaration type_alias")
    functions = words("function_declaration secondary_constructor")
    bindings = words("property_declaration enum_entry")
    containers = words("companion_object class_body")
    annotations = words("annotation")
    names = r".+"  # a test's name is often a sentence in backticks
    opening_keywords = words("class fun interface object")
    checks_syntax = True

    def faults(self, source: bytes) -> Sequence[SyntaxFault]:
        """The grammar rejects some valid files, so only what the tokens alone prove counts."""
        found: list[SyntaxFault] = []
        for (line, token), (_, following) in pairwise([*_tokens(source), (0, "")]):
            if token in _UNCLOSED:
                return [*found, SyntaxFault(line, _UNCLOSED[token])]
            if token in _NEEDS_A_VALUE and following in _BEGINS_NO_VALUE:
                found.append(SyntaxFault(line, f"something is missing after '{token}'"))
        return sorted([*found, *super().faults(source)], key=lambda fault: fault.line)

    def misreads(self, source: bytes) -> bool:
        return True

    def bracket_tokens(self, source: bytes, tokens: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        return _tokens(source)  # the grammar loses tokens where it is wrong

    def name_of(self, node: Node) -> str:
        if node.type == "secondary_constructor":
            return "constructor"
        return text(field(node, "name") or child(child(node, "variable_declaration") or node, "identifier")).strip("`")

    def body(self, node: Node) -> Node | None:
        return child(node, "class_body", "enum_class_body", "function_body", "constructor_delegation_call", "block")

    def binding_kind(self, node: Node, name: str, signature: str, owner: str) -> str:
        is_constant = node.type == "enum_entry" or "const" in text(child(node, "modifiers")).split()
        return "constant" if is_constant else "variable"

    def signature(self, node: Node, start: Node) -> str:
        last = child(node, "variable_declaration", "identifier") if node.type in self.bindings else None
        return self.head(last, start, None) if last else super().signature(node, start)


def _tokens(source: bytes) -> Iterator[tuple[int, str]]:
    """Each with its line. Literals are `_`. A string or a comment that has no end gives its opening, as the last."""
    line, counted, position = 1, 0, 0
    braces: list[tuple[bytes, int] | None] = []  # for the `${` of a template, the string that goes on after it
    while match := _TOKEN.search(source, position):
        line, counted = line + source.count(b"\n", counted, match.start()), match.start()
        token, position = match[0].decode(errors="replace"), match.end()
        string = (match["quote"], len(match["dollars"])) if match["quote"] else None
        if token == "{":
            braces.append(None)
        elif token == "}" and braces:
            string = braces.pop()
        if string:
            position, is_template = _end_of_text(source, position, *string)
            braces += [string] if is_template else []
            yield line, "_" if position else '"'
        elif token == "/*":
            position = _end_of_comment(source, position)
            yield from () if position else [(line, token)]
        elif not match["aside"]:
            yield line, "_" if token[0] in "'`" else token
        if not position:
            return


def _end_of_text(source: bytes, start: int, quote: bytes, dollars: int) -> tuple[int, bool]:
    """Where code goes on, or 0, and whether it is that of a template. After `$$"`, a template begins with `$${`."""
    for match in _IN_STRING[quote].finditer(source, start):
        if match[0] == b"\n":
            break
        if match[0].startswith(b'"'):
            return match.end(), False
        if match[0].endswith(b"$" * max(dollars, 1) + b"{"):
            return match.end(), True
    return 0, False


def _end_of_comment(source: bytes, start: int) -> int:
    depth = 1
    for match in _IN_COMMENT.finditer(source, start):
        if not (depth := depth + (1 if match[0] == b"/*" else -1)):
            return match.end()
    return 0
