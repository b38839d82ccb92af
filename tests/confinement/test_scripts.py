"""A RUN script is confined like a check, but can use git and install packages."""

from contextlib import suppress

import pytest

from confinement.helpers import own_settings
from dwch.hookspecs import DwchError, Processes
from support import block
from systems import PYTHON

CODE = """
import os, sys
open("a.txt", "a").write("ran\\n")
os.remove(sys.argv[1])
"""
DELETE_GIT = "from dwch._support.removal import delete; from pathlib import Path; delete(Path('.git'))"


@pytest.fixture
def project(make):
    project = make({"a.txt": "", "job.py": CODE, "wipe.py": DELETE_GIT})
    project.run("ask", "Tidy up", "a.txt").expect(0)
    project.thesis = project.user / "thesis.txt"
    project.script = block("RUN", f'{PYTHON} job.py "{project.thesis}"\n')
    return project


def test_a_write_outside_fails_and_yes_does_not_run_the_script_twice(project, any_means):
    project.apply(project.script, "--yes").expect(1, "the confinement stopped a write to", "processes.writable")
    assert project.thesis.exists() and project.read("a.txt") == "ran\n"
    assert "a script may write only in the project" in project.clipboard


@pytest.mark.parametrize(("answer", "code", "runs"), [("y", 0, 2), ("n", 1, 1)])
def test_the_person_decides_whether_it_runs_again_with_no_limits(project, best_means, answer, code, runs):
    project.apply(project.script, answers=["y", answer]).expect(code, "start again from its first line")
    assert project.thesis.exists() == bool(code) and project.read("a.txt") == "ran\n" * runs


@pytest.mark.parametrize("keys", [{"confine": False}, {"writable": ["~"]}])
def test_the_persons_settings_can_allow_it(project, keys):
    own_settings(project, **keys)
    project.apply(project.script, "--yes").expect(0)
    assert not project.thesis.exists()


def test_it_can_use_git_and_fill_the_environment_and_a_missing_cache(project, any_means):
    (venv := project.user / "env").mkdir()
    (venv / "pyvenv.cfg").touch()
    project.env["VIRTUAL_ENV"] = str(venv)
    project.git("branch", "old")
    lines = ["git mv a.txt b.txt", "git remote add up ../up", "git branch -D old", "touch .git/hooks/post-merge"]
    lines += ['touch "$VIRTUAL_ENV/package.py"', "true npm install", "touch ~/.npm/package"]
    project.apply(block("RUN", "\n".join([*lines, ""])), "--yes").expect(0)
    assert project.git("remote") == "up\n" and not project.git("branch", "--list", "old")
    assert (venv / "package.py").exists()


def test_it_cannot_write_in_the_store(project, complete_means):
    assert project.harness().get(Processes).run_script("touch .git/dwch/new", {}).code
    assert not (project.root / ".git/dwch/new").exists()


def test_in_a_subfolder_a_git_command_is_not_half_done(make, any_means):
    project = make({"apps/web/a.txt": "", "apps/api/b.txt": "old\n"})
    project.git("branch", "old")
    project.write({"apps/api/b.txt": "new\n"})
    project.commit("new")
    harness = project.harness().derive(project=project.root / "apps/web")
    assert harness.get(Processes).run_script("git switch -q old", {}).code == 0
    assert project.read("apps/api/b.txt") == "old\n" and not project.git("status", "--short")


@pytest.mark.parametrize("means", ["best_means", "no_means"])
def test_a_linked_worktree_keeps_its_link(project, request, means):
    request.getfixturevalue(means)
    project.git("worktree", "add", "-q", str(linked := project.root.with_name("linked")))
    with suppress(DwchError):
        project.harness().derive(project=linked).get(Processes).run_script(f"{PYTHON} wipe.py", {})
    assert (linked / ".git").read_text().startswith("gitdir:")


def test_an_approved_purge_of_the_history_stays(project):
    lines = ["git rm -q --cached job.py", "git commit -q --amend -m purged", "git reflog expire --expire=now --all"]
    blob = project.git("rev-parse", "HEAD:job.py").strip()
    script = "\n".join([*lines, "git gc -q --prune=now"])
    assert project.harness().get(Processes).run_script(script, {}).code == 0
    assert blob not in project.git("cat-file", "--batch-all-objects", "--batch-check")


def test_a_new_repository_does_not_hide_the_old_one(project, best_means):
    project.git("remote", "add", "up", "../up")
    project.git("gc", "-q")
    log = project.git("log", "-p")
    script = "rm -rf .git || true\ngit init -q\ngit add -A\ngit -c user.name=A -c user.email=a@b commit -qm fresh\n"
    project.apply(block("RUN", script), "--yes").expect(2, "what stood in its place is in")
    assert project.git("log", "-p") == log and project.git("remote") == "up\n"


@pytest.mark.parametrize("means", ["best_means", "no_means"])
def test_a_deleted_history_comes_back(project, request, means):
    request.getfixturevalue(means)
    (hook := project.root / ".git/hooks/post-merge").write_text("mine\n")
    log = project.git("log", "-p")
    script = f"{PYTHON} wipe.py\n" if means == "no_means" else "rm -rf .git\n"
    project.apply(block("RUN", script), "--yes").expect(2, "was deleted while the model's code ran")
    assert project.git("log", "-p") == log and hook.read_text() == "mine\n" and not project.git("fsck")
    project.run("status").expect(0, "Tidy up")
