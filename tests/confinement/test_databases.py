"""SQLite gives one message for a denied write and for a wrong path."""

import sys

import pytest

from checks.helpers import config, module, replied, suite
from dwch.builtin_plugins.processes.confinement import denials
from systems import windows_lacks

OPENS = "import os, sqlite3\ndef save():\n    sqlite3.connect({}).execute('create table t(x)')\n"
BEFORE = {"m.py": "def save(): pass\n", "test_m.py": module(ok="pass", save="m.save()")}
BEFORE |= {"app.py": "def home(): return 'HOME'\n", "app.js": 'import a from "~/lib";\nfunction Home() {}\n'}
SCRIPT = config({"name": "tests", "command": [sys.executable, "-S", "-c", "import m; m.save()"]})


@pytest.mark.parametrize(
    ("command", "path", "code"),
    [
        (suite(), "os.path.expanduser('~/notes.db')", 2),
        (SCRIPT, "os.environ['HOME'] + '/notes.db'", 2),
        (suite(), "'missing/notes.db'", 1),
    ],
    ids=["at home", "with no runner", "a wrong path"],
)
def test_only_a_database_that_may_lie_outside_is_the_persons(make, best_means, command, path, code):
    project = replied(make(BEFORE | command), {"m.py": OPENS.format(path)})
    assert ("processes.writable" in project.run("verify").expect(code).stderr) == (code == 2)
    assert ("unable to open database file" in project.clipboard) == (code == 1)


@windows_lacks("a confinement")
@pytest.mark.parametrize(
    ("values", "is_denial"),
    [
        ("cargs = ('{out}/a.db',)", True),
        ("cargs = ('{out}/missing/a.db',)", False),
        ("default = '{out}/a.db', path = '{out}/project/missing/a.db'", False),
    ],
)
def test_a_database_that_the_output_names_needs_no_question(tmp_path, values, is_denial):
    root, output = tmp_path.resolve() / "project", values.format(out=tmp_path) + "\nE   unable to open database file"
    assert bool(denials.denial(output, {root: True}, root, 13)) is is_denial
