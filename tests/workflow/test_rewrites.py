"""Which changes of white space during a check are only layout."""

import pytest

from checks.helpers import config, python
from support import block

LOOP = "for x in [1]:\n    print(x)\n    print(2)\n"
GUARDED = "if __debug__:\n    import os\n    import sys\n"
YAML = "a:\n  b: 1\n  c: 2\n"
CHANGES = {
    "a statement leaves its loop": ("a.py", LOOP, LOOP.replace("    print(2)", "print(2)"), True),
    "while an import is dropped": ("a.py", "import os\n" + LOOP, LOOP.replace("    print(2)", "print(2)"), True),
    "an import leaves its condition": ("a.py", GUARDED, GUARDED.replace("    import sys", "import sys"), True),
    "a key leaves its table": ("a.yml", YAML, YAML.replace("  c", "c"), True),
    "another width": ("a.py", LOOP, LOOP.replace("    ", "\t"), False),
    "a wrapped call": ("a.py", LOOP, LOOP.replace("(2)", "(\n        2,\n    )"), False),
    "a body gets its own line": ("a.py", "if __debug__: print(1)\n", "if __debug__:\n    print(1)\n", False),
    "another width in YAML": ("a.yml", YAML, YAML.replace("  ", "    "), False),
    "a language with braces": ("a.c", "int f() {\nreturn 1;\n}\n", "int f() {\n  return 1;\n}\n", False),
}


@pytest.mark.parametrize(("path", "applied", "saved", "asks"), CHANGES.values(), ids=CHANGES)
def test_indentation_is_layout_unless_it_moves_a_line_to_another_block(dwch_project, path, applied, saved, asks):
    saving = python("tests", f"open({path!r}, 'w', newline='').write({saved!r})")
    project = dwch_project({"ruff.toml": "lint.select = []"} | config(saving))
    project.run("ask", "Add it").expect(0)
    project.apply(block(f"FILE:{path}", applied)).expect(0)
    project.run("verify").expect(0)
    if asks:
        project.run("done").expect(1, f"{path} changed while a check")
    project.run("done", answers=["y"] * asks).expect(0)
    assert project.git("show", f"HEAD:{path}") == saved
