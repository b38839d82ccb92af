"""A RUN script is confined like a check, but can use git and install packages."""

import shlex

import pytest

from confinement.helpers import own_settings
from dwch.hookspecs import Processes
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


def test_it_cannot_write_in_the_store_or_beside_a_subfolder(make, complete_means):
    project = make({"apps/web/a.txt": "", "apps/api/b.txt": "mine\n"})
    harness = project.harness().derive(project=project.root / "apps/web")
    for path in (project.root / "apps/api/b.txt", harness.store / "new"):
        harness.make_folder(harness.store)
        assert harness.get(Processes).run_script(f"echo x > {shlex.quote(str(path))}", {}).code
    assert project.read("apps/api/b.txt") == "mine\n" and not (harness.store / "new").exists()


@pytest.mark.parametrize("means", ["best_means", "no_means"])
def test_a_deleted_history_comes_back(project, request, means):
    request.getfixturevalue(means)
    (hook := project.root / ".git/hooks/post-merge").write_text("mine\n")
    log = project.git("log", "-p")
    script = f"{PYTHON} wipe.py\n" if means == "no_means" else "rm -rf .git\n"
    project.apply(block("RUN", script), "--yes").expect(2, "was deleted while the model's code ran")
    assert project.git("log", "-p") == log and hook.read_text() == "mine\n" and not project.git("fsck")
    project.run("status").expect(0, "Tidy up")
