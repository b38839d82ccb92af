"""Python's imports, and the names that a module binds."""

import ast
import posixpath
import re
import symtable
import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from dwch.builtin_plugins.checks.imports.modules import Module, Modules, Use
from dwch.builtin_plugins.checks.packages.folders import is_ours, upwards

_COMPUTES_NAMES = re.compile(
    r"\b(?:globals|locals|vars)\(\)|\bexec\(|\bsys\.modules\b|\b(?:__path__|global_enum|_convert_)\b"
)
_FROM = re.compile(r"from ([\w.]++) import (\((?>#.*|[^()])*+\)|(?>\\\r?\n|.)++)")
_EXPECTS_FAILURE = re.compile(r"(?i)raises|suppress|patch")
_CATCHES = re.compile(r"^$|\b(?:(?:Import|ModuleNotFound|Attribute)Error|(?:Base)?Exception)\b")
_ELSEWHERE = re.compile(r"(?i)version|platform|hasattr|getattr|\bos\.name\b|\bPY_?\d|^(?:False|0)$")
_MANIFEST = re.compile(r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|requirements[^.]*\.(?:txt|in))$")
_BUILT = (".py", ".pyi", ".pyx", ".so", ".pyd", ".c", ".cpp", ".in")


class PythonModules(Modules):
    def parse(self, path: str, source: str) -> Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                symbols = symtable.symtable(source, path, "exec").get_symbols()
        except (SyntaxError, ValueError, RecursionError):
            return Module(is_open=True)
        names = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported() or s.is_declared_global()}
        return Module(
            names=names,
            hidden=names - _quoted(source) if "__all__" in names else {name for name in names if name.startswith("_")},
            stars=re.findall(r"(?m)^[^#>\n]*?\bfrom ([\w.]++) import ?\*", source) if "*" in source else [],
            is_open="__getattr__" in names or bool(_COMPUTES_NAMES.search(source)),
        )

    def _uses(self, path: str) -> list[Use]:
        source = self.survey.text(path).removeprefix("\ufeff")
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(_meant_to_work(ast.parse(source)))
        except (SyntaxError, ValueError, RecursionError):
            return []
        quoted = _quoted(source)  # as by `hasattr`, or by a test that sets the name
        return [*_imports(nodes), *(use for use in _attributes(nodes) if use.name not in quoted)]

    def mentions(self, path: str, modules: Collection[str]) -> set[str]:
        text = self.survey.text(path)
        lists = (names for source, names in _FROM.findall(text) if source.rpartition(".")[2] in ("", *modules))
        return {*re.findall(r"\w+", " ".join(lists)), *re.findall(r"\.(\w+)", text)}

    def find(self, importer: str, source: str) -> Sequence[str] | None:
        stem, folders = source.lstrip(".").replace(".", "/"), list(upwards(posixpath.dirname(importer)))
        top = stem.partition("/")[0]
        if dots := len(source) - len(stem):
            roots = folders[dots - 1 : dots]
        elif top in sys.stdlib_module_names:
            return None
        else:
            near = (root for folder in folders for root in (folder, posixpath.join(folder, "src")))
            roots = [root for root in near if not root or f"{root}/__init__.py" not in self.files]
            roots = [root for root in roots if self._at(root, top)] or self._package_roots.get(top, [])
            # A module can have the name of a library, as `app/redis.py` has.
            if self._is_required(top) and not any(self._at(root, top) in self._inits for root in roots):
                return None
        return [path for root in roots if (path := self._at(root, stem))]

    def offers(self, importer: str, use: Use) -> bool | None:
        """In `package.util.name`, the package may bind `util` to something else than the module of that name."""
        above, dot, last = use.source.rpartition(".")
        if use.is_attribute and dot:
            packages = self.find(importer, above if above.strip(".") else above + dot) or ()
            if not self.find(importer, use.source) or any(self._rebinds(path, last) for path in packages):
                return None
        return super().offers(importer, use)

    def _rebinds(self, package: str, name: str) -> bool:
        sources = [use.source for use in self.uses(package) if use.name == name]
        return super().has(package, name) is True and all(self.find(package, each) != [package] for each in sources)

    def has(self, path: str, name: str, passed: tuple[str, ...] = ()) -> bool | None:
        folder, file = posixpath.split(path)
        if file == "__init__.py" and self._at(folder, name):
            return None if passed else True
        found = super().has(path, name, passed)
        if found is False and file == "__init__.py" and self._is_built(posixpath.join(folder, f"{name}.py")):
            return None
        return found

    def may_lie_elsewhere(self, importer: str, source: str, earlier: str) -> bool:
        """The settings of a tool can put any folder on the path that is no package."""
        end = "/" + source.replace(".", "/")
        for path in self.files if not source.startswith(".") else ():
            stem = f"/{path}".removesuffix(".py").removesuffix("/__init__")
            if path.endswith(".py") and stem.endswith(end) and f"{stem[1 : -len(end)]}/__init__.py" not in self.files:
                return True
        return self._is_built(earlier)

    def _is_built(self, path: str) -> bool:
        return any(ending.endswith(_BUILT) for ending in self.siblings(path))

    def _at(self, root: str, stem: str) -> str:
        """A folder with no `__init__.py` is a package too, and counts as if it had an empty one."""
        place = posixpath.join(root, stem).rstrip("/")
        init = posixpath.join(place, "__init__.py")
        if init not in self.files and stem and f"{place}.py" in self.files:
            return f"{place}.py"
        return init if place in self._folders else ""

    def _is_required(self, top: str) -> bool:
        return bool({top.lower(), f"py{top.lower()}", f"python_{top.lower()}"} & self._required)

    @cached_property
    def _required(self) -> set[str]:
        texts = (self.survey.text(path) for path in self.files if _MANIFEST.search(path))
        text = re.sub(r"(?m)^\s*(?:name|py.modules)\s*=.*", "", "\n".join(texts))
        names = re.findall(r"""(?m)(?:^\s*+|["'])([\w-]++) *+(?=\r?$|[<>=~!\[;@#"'])""", text)
        return {name.lower().replace("-", "_") for name in names}

    @cached_property
    def _folders(self) -> set[str]:
        inner = {posixpath.dirname(path) for path in self.files if path.endswith(".py")}
        return {above for folder in inner for above in upwards(folder)}

    @cached_property
    def _inits(self) -> set[str]:
        return {path for path in self.files if path.endswith("/__init__.py")}

    @cached_property
    def _package_roots(self) -> dict[str, list[str]]:
        """Where each top-level package lies. One member of a workspace can import another."""
        roots: dict[str, list[str]] = {}
        for init in self._inits:
            root, name = posixpath.split(posixpath.dirname(init))
            manifests = (posixpath.join(root.removesuffix("src"), each) for each in ("pyproject.toml", "setup.py"))
            if is_ours(self.survey, init) and self.files.intersection(manifests):
                roots.setdefault(name, []).append(root)
        return roots


def _quoted(source: str) -> set[str]:
    return set(re.findall(r"""["'](\w+)["']""", source))


def _source(node: ast.ImportFrom) -> str:
    return "." * node.level + (node.module or "")


def _meant_to_work(node: ast.AST) -> Iterator[ast.AST]:
    """It leaves out code that may be meant for another version or system, or that expects the failure."""
    yield node
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.If) and _ELSEWHERE.search(ast.unparse(node.test)):
        children = [node.test]
    elif isinstance(node, ast.Try):
        caught = (ast.unparse(handler.type) if handler.type else "" for handler in node.handlers)
        children = [] if any(map(_CATCHES.search, caught)) else children
    elif isinstance(node, ast.With) and any(_EXPECTS_FAILURE.search(ast.unparse(item)) for item in node.items):
        children = []
    for child in children:
        yield from _meant_to_work(child)


def _imports(nodes: Sequence[ast.AST]) -> Iterator[Use]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (Use(alias.name, "", alias.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (Use(_source(node), alias.name.strip("*"), alias.lineno) for alias in node.names)


def _attributes(nodes: Sequence[ast.AST]) -> Iterator[Use]:
    """As in `util.name`, if nothing else in the file is called `util`, and nothing there sets that attribute."""
    modules: dict[str, str] = {}
    bound = set()
    for node in ast.walk(nodes[0]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            above = "" if isinstance(node, ast.Import) else _source(node) + "." * bool(node.module)
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                source = above + (alias.name if alias.asname else name)
                if modules.setdefault(name, source) != source:
                    bound.add(name)
        elif isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
            bound.add(".".join(_dotted(node)))
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif not isinstance(node, ast.alias):
            bound.add(getattr(node, "name", ""))
    for node in nodes:
        parts = _dotted(node) if isinstance(node, ast.Attribute) else []
        if parts and parts[0] in modules and bound.isdisjoint((parts[0], ".".join(parts))):
            yield Use(".".join([modules[parts[0]], *parts[1:-1]]), parts[-1], getattr(node, "lineno", 1), True)


def _dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*parts, node.attr] if (parts := _dotted(node.value)) else []
    return [node.id] if isinstance(node, ast.Name) else []
