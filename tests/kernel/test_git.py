import os

import pytest

from dwch.hookspecs import Git

NAMES = ["plain.py", "заметки.md", "my notes.md", "[x].txt"] + (['q"\\\n.txt'] if os.name != "nt" else [])


@pytest.mark.parametrize("autocrlf", ["false", "input"])
def test_committing_does_not_change_the_fingerprint(dwch_project, autocrlf):
    project = dwch_project({"old.txt": "old\n", "gone.txt": ""})
    project.git("config", "core.autocrlf", autocrlf)
    git = project.harness().get(Git)
    clean = git.fingerprint()
    project.write(dict.fromkeys([*NAMES, "old.txt"], "new\r\n"))
    (project.root / "gone.txt").unlink()
    changed = git.fingerprint()
    project.commit()
    assert clean != changed == git.fingerprint()


def test_names_come_back_as_they_are(dwch_project):
    project = dwch_project({".gitignore": "*.log\n", "gone.txt": "", **dict.fromkeys(NAMES, "")})
    project.write({"a.log": "", "new/file": "", **dict.fromkeys(NAMES, "edited")})
    (project.root / "gone.txt").unlink()
    git = project.harness().get(Git)
    assert git.files() == sorted([".gitignore", "new/file", *NAMES])
    assert git.files("[x].txt") == ["[x].txt"]
    assert git.dirty() == {"gone.txt": " D", "new/file": "??", **dict.fromkeys(NAMES, " M")}
