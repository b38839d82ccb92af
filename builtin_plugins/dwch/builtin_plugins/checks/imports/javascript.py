"""The imports and exports of JavaScript and TypeScript."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from tree_sitter import Language, Node, Parser
from tree_sitter_typescript import language_tsx, language_typescript

from dwch.builtin_plugins.checks.imports.modules import Module, Modules, Use
from dwch.builtin_plugins.checks.imports.suspects import SCRIPTS
from dwch.builtin_plugins.checks.packages.folders import resolve, upwards
from dwch.builtin_plugins.checks.syntax import markup
from dwch.builtin_plugins.checks.syntax.data_formats import without_comments
from dwch.hookspecs.grammar import child, field, text

_ENDINGS = (*SCRIPTS, ".d.ts", ".json", ".vue", ".svelte")
_CONFIGS = ("tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json")
# React Native chooses among such files, and the others are compiled.
_VARIANT = re.compile(r"\.(?:(?:ios|android|native|web|d)\.)?(?:[cm]?[jt]sx?|coffee|res|node|mdx)")
_EXPECTS_FAILURE = re.compile(r"@ts-(?:expect-error|ignore|nocheck)|\.catch\(|\.rejects\b|\bvirtual: true")
_BRACED = re.compile(r"\{([^{}]*+)\}\s*+(?:from|= ?require)\b")
_CONDITIONS = ("try_statement", "if_statement", "ternary_expression", "binary_expression")


class ScriptModules(Modules):
    def parse(self, path: str, source: str) -> Module:
        if not path.endswith(SCRIPTS):
            return Module(is_open=True)
        module, root = Module(hidden={"default"}), _tree(path, source)
        exports = [node for node in root.named_children if node.type == "export_statement"]
        for node in exports:
            _add_export(module, node)
        is_plain = bool(exports) or _add_common_exports(module, root, source)
        declared = re.sub(r"\.([cm]?)jsx?$", r".d.\1ts", path)
        has_declarations = ".d." in declared and declared in self.files
        module.is_open |= root.has_error or has_declarations or not is_plain
        return module

    def _uses(self, path: str) -> list[Use]:
        code = markup.scripts(self.survey.text(path)) if path.endswith(markup.SUFFIXES) else self.survey.text(path)
        lines, uses = code.split("\n"), _imports(_tree(path, code))
        return [use for use in uses if not _EXPECTS_FAILURE.search("".join(lines[max(use.line - 2, 0) : use.line + 1]))]

    def mentions(self, path: str, modules: Collection[str]) -> set[str]:
        return {word for names in _BRACED.findall(self.survey.text(path)) for word in re.findall(r"[\w$]+", names)}

    def find(self, importer: str, source: str) -> Sequence[str] | None:
        folder, source = posixpath.dirname(importer), source.partition("?")[0]
        places = [resolve(folder, source)] if source.startswith(".") else self._aliased(folder, source)
        for place in places:
            stem = re.sub(r"\.[cm]?jsx?$", "", place)  # TypeScript names the file that it will write
            bases = (stem, posixpath.join(place, "index"))
            for paths in ([place], *([base + ending for ending in _ENDINGS] for base in bases)):
                if found := [path for path in paths if path in self.files]:
                    return found
        return [] if places else None

    def may_lie_elsewhere(self, importer: str, source: str, earlier: str) -> bool:
        """A name that an alias did not find is then looked up among the installed packages."""
        root, folders = self.survey.harness.root, list(upwards(posixpath.dirname(importer)))
        package = "/".join(source.split("/")[: 2 if source.startswith("@") else 1])
        manifests = (self.survey.text(posixpath.join(folder, "package.json")) for folder in folders)
        if not source.startswith(".") and any(f'"{package}":' in manifest for manifest in manifests):
            return True
        if (root / earlier).exists() or (root / posixpath.splitext(earlier)[0] / "package.json").exists():
            return True
        return earlier.endswith(SCRIPTS) and any(map(_VARIANT.fullmatch, self.siblings(earlier)))

    def _aliased(self, folder: str, source: str) -> list[str]:
        """By `paths` or `baseUrl` in the nearest settings that have one. The longest prefix wins, as in TypeScript."""
        for above, name in ((above, name) for above in upwards(folder) for name in _CONFIGS):
            with suppress(ValueError, LookupError, TypeError, AttributeError):
                options = json.loads(without_comments(self.survey.text(posixpath.join(above, name))))["compilerOptions"]
                base, paths = resolve(above, options.get("baseUrl", ".")), options.get("paths", {})
                for alias, targets in sorted(paths.items(), key=lambda item: -len(item[0].rstrip("*"))):
                    if alias != "*" and (match := re.fullmatch(re.escape(alias).replace(r"\*", "(.*)"), source)):
                        return [resolve(base, target.replace("*", "".join(match.groups()))) for target in targets]
                top = self.survey.harness.root / resolve(base, source.partition("/")[0])
                if "baseUrl" in options and "/" in source and top.is_dir():
                    return [resolve(base, source)]
                if paths:
                    break
        return []


@cache
def _parser(*, jsx: bool) -> Parser:
    return Parser(Language(language_tsx() if jsx else language_typescript()))


def _tree(path: str, code: str) -> Node:
    """The grammar refuses a lone `&` in JSX."""
    return _parser(jsx=not path.endswith(("ts", *markup.SUFFIXES))).parse(code.replace("&", "|").encode()).root_node


def _name(node: Node | None) -> str:
    return text(node).strip("\"'")


def _add_export(module: Module, node: Node) -> None:
    kinds, declaration = {each.type for each in node.children}, field(node, "declaration")
    if declaration and declaration.type == "ambient_declaration":
        declaration = declaration.named_child(0)
    if "default" in kinds:
        module.names.add("default")
    elif clause := child(node, "export_clause"):
        module.names.update(_name(field(each, "alias", "name")) for each in clause.named_children)
    elif namespace := child(node, "namespace_export"):
        module.names.add(_name(namespace.children[-1]))
    elif "*" in kinds:
        module.stars.append(_name(field(node, "source")))
    elif declaration:
        names = [field(each, "name") for each in declaration.named_children if each.type == "variable_declarator"]
        for name in names or [field(declaration, "name")]:
            module.names.update(re.findall(r"[\w$]+", text(name)))  # each word of a pattern may be a name
            module.is_open |= name is None
    else:
        module.is_open = True  # `export = value`


def _add_common_exports(module: Module, root: Node, code: str) -> bool:
    """True if the word `exports` stands only in `exports.name = …` and in `module.exports = {…}`."""
    understood = 0
    for statement in root.named_children:
        assignment = child(statement, "assignment_expression")
        target, value = text(field(assignment, "left")), field(assignment, "right")
        if named := re.fullmatch(r"(?:module\.)?exports\.([\w$]+)", target):
            module.names.add(named[1])
            understood += 1
        elif target == "module.exports" and value and value.type == "object":
            keys = [
                _name(field(each, "key", "name") or each) for each in value.named_children if each.type != "comment"
            ]
            module.names.update(keys)
            understood += all(re.fullmatch(r"[\w$-]+", key) for key in keys)
    module.names |= {"default"} if understood else set()
    return understood == len(re.findall(r"\bexports\b", code))


def _imports(root: Node) -> Iterator[Use]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("import_statement", "export_statement") and (source := _name(field(node, "source"))):
            yield from (Use(source, name, each.start_point[0] + 1) for name, each in _imported(node))
        elif node.type == "call_expression" and text(field(node, "function")) in ("require", "import"):
            if source := _name(child(field(node, "arguments"), "string")):
                yield from (Use(source, name, each.start_point[0] + 1) for name, each in _required(node))
        elif node.type not in _CONDITIONS:
            pending += reversed(node.named_children)


def _imported(statement: Node) -> Iterator[tuple[str, Node]]:
    yield "", field(statement, "source") or statement
    clause = child(statement, "import_clause")
    if default := child(clause, "identifier"):
        yield "default", default
    listed = child(clause, "named_imports") or child(statement, "export_clause")
    yield from ((_name(field(each, "name")), each) for each in (listed.named_children if listed else ()))


def _required(call: Node) -> Iterator[tuple[str, Node]]:
    yield "", call
    pattern = field(call.parent, "name") if text(field(call, "function")) == "require" else None
    for each in pattern.named_children if pattern and pattern.type == "object_pattern" else ():
        if "=" not in text(each):  # a default value allows the name to be missing
            yield _name(field(each, "key") or each), each
