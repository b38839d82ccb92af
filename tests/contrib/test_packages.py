"""The packages' own tests run where they are installed. These hold for them as a set."""

import ast
import re
from pathlib import Path

SOURCES = sorted((Path(__file__).parents[2] / "contrib").rglob("*.py"))
TREES = [ast.parse(path.read_bytes()) for path in SOURCES]


def test_only_the_public_api_is_imported():
    nodes = [node for tree in TREES for node in ast.walk(tree)]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    ours = {module for module in modules if re.match(r"dwch\b", module)}
    assert ours <= {"dwch.hookspecs", "dwch.testing", "dwch.testing.backends"}


def test_together_they_use_the_six_hook_families():
    packaged = (tree for path, tree in zip(SOURCES, TREES, strict=True) if path.name == "__init__.py")
    hooks = {node.name for tree in packaged for node in tree.body if isinstance(node, ast.FunctionDef)}
    families = "bootstrap_layers block_kinds verify_checks path_policies checkpoint_backends model_gates"
    assert hooks >= {f"dwch_{family}" for family in families.split()}
