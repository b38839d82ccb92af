"""Which nodes of each tree-sitter grammar are definitions, and which merely hold some."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec

from dwch.hookspecs import Symbol

_REVISION = 2  # raise it with any change to what an outline holds


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """Calling it outlines a file."""

    name: str
    suffixes: tuple[str, ...]
    loader: str
    """The `module:function` that gives the compiled grammar."""
    definitions: Mapping[str, str]
    """By node type: `class`, `function`, or `binding` for a name that may turn out to be a function."""
    containers: frozenset[str]
    """Node types that are searched for definitions. Function bodies are not."""

    @property
    def version(self) -> str:
        """It changes when the grammar's package is upgraded. Reading that package's metadata would be slower."""
        package = find_spec(self.loader.partition(":")[0])
        installed = os.stat(package.origin).st_mtime_ns if package and package.origin else 0
        return f"{_REVISION}.{installed}"

    def __call__(self, source: bytes) -> Sequence[Symbol]:
        from dwch.builtin_plugins.context.syntax import outline

        return outline(self, source)


def _kinds(*, classes: str, functions: str, bindings: str) -> dict[str, str]:
    groups = {"class": classes, "function": functions, "binding": bindings}
    return {node: kind for kind, nodes in groups.items() for node in nodes.split()}


def _nodes(names: str) -> frozenset[str]:
    return frozenset(names.split())


_PYTHON = Grammar(
    name="python",
    suffixes=(".py", ".pyi", ".pyw"),
    loader="tree_sitter_python:language",
    definitions=_kinds(
        classes="class_definition type_alias_statement", functions="function_definition", bindings="assignment"
    ),
    containers=_nodes(
        "block decorated_definition expression_statement if_statement elif_clause else_clause try_statement"
        " except_clause"
    ),
)
_JAVASCRIPT = Grammar(
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    loader="tree_sitter_javascript:language",
    definitions=_kinds(
        classes="class_declaration abstract_class_declaration interface_declaration enum_declaration"
        " type_alias_declaration class",
        functions="function_declaration generator_function_declaration function_signature method_definition"
        " method_signature abstract_method_signature",
        bindings="variable_declarator assignment_expression field_definition public_field_definition"
        " property_signature pair",
    ),
    containers=_nodes(
        "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration"
        " internal_module module statement_block"
        # Older modules are wrapped in a function that is called at once.
        " unary_expression call_expression parenthesized_expression function_expression"
    ),
)
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    name="typescript",
    suffixes=(".ts", ".mts", ".cts"),
    loader="tree_sitter_typescript:language_typescript",
)
_TSX = replace(_JAVASCRIPT, name="tsx", suffixes=(".tsx",), loader="tree_sitter_typescript:language_tsx")
_GO = Grammar(
    name="go",
    suffixes=(".go",),
    loader="tree_sitter_go:language",
    definitions=_kinds(
        classes="type_spec type_alias",
        functions="function_declaration method_declaration method_elem",
        bindings="const_spec var_spec",
    ),
    containers=_nodes("type_declaration const_declaration var_declaration var_spec_list"),
)
_RUST = Grammar(
    name="rust",
    suffixes=(".rs",),
    loader="tree_sitter_rust:language",
    definitions=_kinds(
        classes="struct_item enum_item union_item trait_item type_item impl_item",
        functions="function_item function_signature_item macro_definition",
        bindings="const_item static_item",
    ),
    containers=_nodes("mod_item foreign_mod_item declaration_list"),
)
_JAVA = Grammar(
    name="java",
    suffixes=(".java",),
    loader="tree_sitter_java:language",
    definitions=_kinds(
        classes="class_declaration interface_declaration enum_declaration record_declaration"
        " annotation_type_declaration",
        functions="method_declaration constructor_declaration",
        bindings="field_declaration constant_declaration enum_constant",
    ),
    containers=_nodes("enum_body_declarations"),
)
_C = Grammar(
    name="c",
    suffixes=(".c",),
    loader="tree_sitter_c:language",
    definitions=_kinds(
        classes="struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration",
        functions="function_definition preproc_function_def",
        bindings="declaration field_declaration preproc_def enumerator",
    ),
    containers=_nodes(
        "preproc_if preproc_ifdef preproc_elif preproc_else linkage_specification declaration_list"
        " namespace_definition template_declaration"
    ),
)
# A header may be in either language, and the C++ grammar reads both.
_CPP = replace(
    _C, name="cpp", suffixes=(".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), loader="tree_sitter_cpp:language"
)

GRAMMARS = (_PYTHON, _JAVASCRIPT, _TYPESCRIPT, _TSX, _GO, _RUST, _JAVA, _C, _CPP)
