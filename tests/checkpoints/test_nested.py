"""Files in submodules and nested repositories have a way back."""

import shutil

import pytest

from support import block, check_command, file
from systems import by_shell, needs_git_submodule


@pytest.fixture(params=[pytest.param("submodule", marks=needs_git_submodule), "nested repository"])
def project(dwch_project, request):
    project = dwch_project({"a": "1\n"})
    project.write({"inner/kept": "1\n", "inner/.gitignore": "*.log\n"})
    for command in ("init", "add .", "commit -m first"):
        project.git("-C", "inner", *command.split())
    if request.param == "submodule":
        project.git("submodule", "add", "./inner", "inner")
        project.git("submodule", "absorbgitdirs")
        project.commit()
    project.write({"inner/draft": "only copy\n"})
    return project


def inner(project):
    return {path.name: path.read_text() for path in (project.root / "inner").iterdir() if path.name != ".git"}


def test_a_restore_covers_them_but_not_what_they_ignore(project):
    before = inner(project)
    project.run("checkpoint", "create", "here").expect(0)
    project.write({"inner/kept": "2\n", "inner/draft": "2\n", "inner/new": "2\n", "inner/run.log": "mine"})
    project.run("checkpoint", "restore", "here", "--yes").expect(0)
    assert inner(project) == before | {"run.log": "mine"}


@pytest.mark.parametrize(
    "script",
    [
        "cd inner; rm draft; echo 2 > kept; echo 1 > new; echo 1 > run.log; rm run.log",
        by_shell("rm -r inner", "rm -Recurse -Force inner"),
    ],
)
def test_what_a_script_did_there_is_put_back(project, script):
    before = inner(project)
    project.run("ask", "Tidy up").expect(0)
    if project.apply(block("RUN", script + "\n"), "--yes").code == 0:  # else the path policy has done it
        project.run("undo").expect(0)
    assert inner(project) == before


def test_undo_puts_back_what_a_check_did_there(project):
    before = inner(project)
    check = check_command("tests", "import os; os.remove('inner/draft'); open('inner/kept', 'w').write('2')")
    project.write({".harness/config.toml": check})
    project.run("ask", "Change it", "a").expect(0)
    project.apply(file("a", "2\n")).expect(0)
    result = project.run("verify", answers=["y"])  # a system with no confinement asks about inner/.git
    assert "the checks deleted inner/draft" in result.stderr
    project.run("undo").expect(0)
    assert inner(project) == before


def test_a_repository_that_came_later_stays_and_is_named(project):
    project.run("checkpoint", "create", "here").expect(0)
    project.git("init", "newer")
    project.write({"a": "2\n", "newer/file": "2\n"})
    project.run("checkpoint", "restore", "here", "--yes").expect(1, "partly restored", "newer/")
    assert (project.read("a"), project.read("newer/file")) == ("1\n", "2\n")


def test_a_repository_that_git_cannot_list_does_not_pass_for_an_empty_one(project):
    before, index = inner(project), project.git("-C", "inner", "rev-parse", "--absolute-git-dir").strip() + "/index"
    shutil.copy(index, project.home)
    with open(index, "wb") as broken:
        broken.write(b"not an index" * 10)
    project.run("checkpoint", "create", "here").expect(0, "leave out the repository inner/")
    shutil.copy(project.home / "index", index)
    project.run("checkpoint", "restore", "here", "--yes").expect(0, "nothing to restore")
    assert inner(project) == before
