"""`lost-imports` blames a task for taking away what a file still imports, and only if that is certain."""

import os
import sys

import pytest

from checks.helpers import replied
from dwch.builtin_plugins.checks.imports.check import check_imports
from dwch.builtin_plugins.checks.imports.suspects import suspects
from dwch.hookspecs import Change, CheckContext, FileChange, FileState, Origin
from dwch.testing import Project
from support import file

A, B = "def a(): ...\n", "def b(): ...\n"
USER = "from util import b\n"
PACKAGE = {"src/p/__init__.py": "", "src/p/util.py": (A + B, A)}
TS = {"src/a.ts": ("export const a = 1, b = 2;\nexport default 3;\n", "export const a = 1, c = 2;\n")}
TS_USER = "import {\n  b as d } from './a.js';\n"
COMMON = "const { a, b } = require('./a');\n"
BASE = '{"compilerOptions": {"baseUrl": "."}}'
ALIASES = '{"compilerOptions": {"paths": {"@/*": ["./src/*"], /* why */ }}}'

# A pair is a file before and after the task.
BROKEN = {
    "renamed": {"util.py": (A + B, A), "user.py": USER},
    "now a method": {"util.py": (B, f"class C:\n    {B}"), "user.py": f"def f():\n    {USER}"},
    "constant": {"util.py": ("a, b = 1, 2\n", "a = 1\n"), "user.py": "import util as u\nprint(u.b)\n"},
    "condition": {"util.py": (A + B, A), "user.py": "import util\nif command == 'x':\n    util.b()\n"},
    "deleted": {"util.py": ("", None), "user.py": "import util\n"},
    "new importer": {"util.py": (A + B, A), "user.py": (None, USER)},
    "relative": PACKAGE | {"src/p/user.py": "from . import util\nutil.b()\n"},
    "star": PACKAGE | {"src/p/__init__.py": "from .util import *\n", "tools/user.py": "from p import b\n"},
    "re-export": PACKAGE | {"src/p/__init__.py": ("from .util import a\n", ""), "user.py": "from p import a\n"},
    "submodule": PACKAGE | {"src/p/util.py": (A, None), "src/p/user.py": "from . import util\n"},
    "member": {"a/pyproject.toml": "", "a/p/__init__.py": (B, A), "b/user.py": "from p import b\n"},
    "typescript": TS | {"src/user.ts": TS_USER},
    "default": TS | {"tsconfig.json": ALIASES, "src/user.tsx": "import A from '@/a';\nconst a = <p>Q&A</p>;\n"},
    "barrel": TS | {"src/index.ts": "export * from './a';\n", "src/x/user.ts": "export { b } from '..';\n"},
    "component": TS | {"src/user.vue": f"<template/>\n<script setup lang='ts'>\n{TS_USER}</script>\n"},
    "type": {"a.ts": ("export interface b {}\n", "export type c = 1\n"), "user.ts": "import type {b} from './a'\n"},
    "commonjs": {"a.js": ("module.exports = {a, b}\n", "module.exports = {a}\n"), "user.js": COMMON},
    "lazy": {"A.jsx": ("", None), "A.test.jsx": "", "user.jsx": "const A = lazy(() => import('./A'));\n"},
    "style": {"a.css": ("a {}", None), "a.js": "", "user.js": "import './a.css';\n"},
}
SOUND = {
    **{
        f"module: {text}": {"util.py": (A + B, text), "other.py": B, "util2.py": "", "user.py": USER}
        for text in (
            "from other import b\n",
            "from other import *\n",
            "from library import *\n",
            "def __getattr__(name): ...\n",
            "globals().update(load())\n",
            "def load():\n    global b\n    b = 1\n",
            "for b in (1, 2): ...\n",
            "syntax of the future\n",
        )
    },
    **{
        f"user: {text}": {"util.py": (A + B, A), "user.py": text}
        for text in (
            "from util import *\n",
            "from util import a, never\nb = a.b\n",
            f"try:\n    {USER}except ImportError:\n    b = None\n",
            f"if version < 3:\n    {USER}",
            f"with pytest.raises(ImportError):\n    {USER}",
            f'"""\n{USER}"""\n',
            "import util\ndef f(util): util.b()\n",
            "import util\nx = hasattr(util, 'b') and util.b\n",
        )
    },
    "updated": {"util.py": (A + B, A), "user.py": (USER, "from util import a\n")},
    "now a package": {"util.py": (B, None), "util/__init__.py": (None, ""), "util/b.py": (None, ""), "user.py": USER},
    "now compiled": {"util.py": (B, None), "util.pyx": (None, B), "user.py": USER},
    "another folder": {"util.py": (B, None), "lib/util.py": (None, B), "user.py": USER},
    "now a library": {"util.py": (B, None), "requirements.txt": (None, "util>=1\n"), "user.py": USER},
    "standard": {"json.py": ("from json import dumps\n", ""), "user.py": "from json import dumps\n"},
    "namesake": {"a/util.py": (B, A), "b/util.py": B, "b/user.py": USER},
    "plain folder": {"celery/demo.py": ("", None), "user.py": "import celery\n"},
    "stub": {"util.py": B, "util.pyi": (B, ""), "user.py": USER},
    "fixture": {"util.py": (B, A), "tests/fixtures/user.py": USER},
    "rebound": PACKAGE | {"src/p/__init__.py": "from .util import a as util\n", "user.py": "import p\np.util.b\n"},
    **{
        f"script: {text}": {"a.ts": ("export const b = 1;\n", text), "c.ts": "export let b;\n", "user.ts": TS_USER}
        for text in (
            "export * from './c';\n",
            "export * from 'library';\n",
            "export const { x: [b] } = c;\n",
            "export = c;\n",
        )
    },
    "now typescript": {"a.js": ("export let b;\n", None), "a.ts": (None, "export let b;\n"), "user.ts": TS_USER},
    "now a folder": {"a.js": ("exports.b = 1\n", None), "a/index.js": (None, "exports.b = 1\n"), "user.js": COMMON},
    "platforms": {"a.js": ("exports.b = 1\n", None), "a.ios.js": (None, ""), "user.js": COMMON},
    "spread": {"a.js": ("exports.b = 1\n", "module.exports = {...c}\n"), "user.js": COMMON},
    "optional": {"a.js": ("", None), "user.js": f"try {{ {COMMON} }} catch {{}}\n"},
    "expected": TS | {"src/user.ts": "// @ts-expect-error\nimport { b } from './a';\n"},
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("imports"))


def change_of(files):
    pairs = {path: pair for path, pair in files.items() if isinstance(pair, tuple)}
    states = {path: [None if text is None else FileState(text.encode()) for text in pairs[path]] for path in pairs}
    return Change(tuple(FileChange(path, *pair) for path, pair in states.items()), Origin.REPLY)


def judged(project, files):
    after = {path: text[1] if isinstance(text, tuple) else text for path, text in files.items()}
    project.git("clean", "-qfd")
    project.write({path: text for path, text in after.items() if text is not None})
    return check_imports(
        CheckContext(harness=project.harness(), root=project.root, changed=(), change=change_of(files))
    )


@pytest.mark.parametrize("case", BROKEN)
def test_the_importer_is_named(shared, case):
    result, (user,) = judged(shared, BROKEN[case]), (path for path in BROKEN[case] if "user." in path)
    assert suspects(change_of(BROKEN[case]))
    assert not result.ok and result.output.startswith(f"{user}:")


@pytest.mark.parametrize("case", SOUND)
def test_no_false_alarm(shared, case):
    assert judged(shared, SOUND[case]).output == ""


def test_a_task_that_takes_no_name_away_does_not_run_the_check():
    python = "import os\ndef a(x):\n    y = 1\n", "def a(x, z):\n    return 2\ndef b(): ...\n"
    script = "export function a(x) { let y }\n", "export async function a(z) {}\nexport let b;\n"
    assert suspects(change_of({"a.py": python, "a.ts": script, "a.md": ("a", "b"), "b.py": (None, A)})) == []


def test_the_model_gets_the_line_but_not_that_of_a_withheld_file(dwch_project):
    project = dwch_project({"util.py": A + B, "main.py": f"\n{USER}", "hidden.py": USER, ".aiignore": "hidden.py\n"})
    replied(project, {"util.py": A}).run("verify").expect(1)
    assert f"main.py:2: 'util' no longer has 'b'\n    {USER}" in project.clipboard
    assert "hidden" not in project.clipboard
    project.write({"main.py": ""})
    project.run("verify").expect(0, "a file that the model may not read has broken imports")


@pytest.mark.parametrize(("later", "code"), [("user.py", 0), ("other.py", 1)])
def test_an_importer_that_a_later_task_lists_makes_the_pass_partial(dwch_project, later, code):
    project = dwch_project({"util.py": B, "user.py": USER})
    project.run("init")
    tasks = (f'[[tasks]]\nid="{path[:-3]}"\ntitle="Rename"\nfiles=["{path}"]\n' for path in ("util.py", later))
    project.write({".harness/plan.toml": "[meta]\nversion=1\n" + "".join(tasks)})
    project.run("start", "Rename", "--kind", "development").expect(0)
    project.apply(file("util.py", A), "--force").expect(0)
    result = project.run("verify").expect(code)
    assert ("a later task must mend the imports of user.py" in result.stdout) == (code == 0)
    if code == 0:
        project.run("done").expect(0)
        project.apply(file("user.py", f"{USER}b()\n"), "--force").expect(0)
        project.run("verify").expect(1, "user.py:1: 'util' no longer has 'b'")


@pytest.mark.parametrize(
    ("theirs", "path", "text", "needed"),
    [
        ({"helper.py": A}, "main.py", "import helper\nhelper.a()\n", "helper, a from helper"),
        ({"util.py": A + B}, "main.py", f"{USER}b()\n", "b from util"),
        (
            {"helper.ts": "export const a = 1;\n"},
            "main.ts",
            "export { a } from './helper';\n",
            "./helper, a from ./helper",
        ),
        ({"src/b.ts": "export default 1;\n", "tsconfig.json": BASE}, "a.ts", "import 'src/b';\n", "src/b"),
        ({"b.go": "package m\nfunc clamp() {}\n"}, "a.go", "package m\nfunc F() { clamp() }\n", "clamp"),
        ({"b.go": "package m\nfunc clamp() {}\n"}, "a.go", "package m\nfunc F() {}\n", ""),
        ({"util.py": A + B, "helper.py": A}, "main.py", "from util import a\na()\n", ""),
    ],
)
def test_a_pass_is_partial_if_the_commit_lacks_what_the_task_imports(dwch_project, theirs, path, text, needed):
    project = dwch_project({"util.py": A})
    project.write(theirs)
    output = replied(project, {path: text}).run("verify").expect(0).stdout
    assert (f"uses {needed}, which only your uncommitted files" in output) if needed else "uncommitted" not in output


@pytest.mark.parametrize(
    ("files", "is_named"),
    [
        ({"app.py": "import markdown\n\nprint(markdown)\n"}, True),
        ({"app.py": "import markdown\n\nprint(markdown)\n", "requirements.txt": "PyYAML\nmd-kit\n"}, False),
        ({"app.py": "import json\nimport util\nimport yaml\nimport click\n\nprint(json, util, yaml, click)\n"}, False),
        ({"app.py": "import smmap\n\nprint(smmap)\n"}, False),  # GitPython needs gitdb, which needs it
        ({"app.py": "try:\n    import markdown as markdown\nexcept ImportError:\n    markdown = None\n"}, False),
    ],
)
def test_a_pass_is_partial_if_no_manifest_declares_a_new_import(dwch_project, files, is_named):
    project = dwch_project({"util.py": "import click\n", "requirements.txt": "PyYAML\nGitPython\n"})
    project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
    output = replied(project, files).run("verify").expect(0).stdout
    assert ("imports markdown, which no manifest declares" in output, "undeclared" in output) == (is_named, is_named)
