"""An `ask` that resolves git's conflicts."""

import subprocess
from contextlib import suppress

import pytest

from checks.helpers import module, suite
from support import block, develop, edit, file
from workflow.helpers import STATE, status, subjects


def diverge(project, left, right, *command):
    """Two branches write those files, and then git stops in the command."""
    for switch, files, subject in (("-cside", left, "Go left"), ("main", right, "Go right")):
        project.git("switch", "-q", switch)
        project.write({name: text for name, text in files.items() if text is not None})
        for name in (name for name, text in files.items() if text is None):
            (project.root / name).unlink()
        project.commit(subject)
    with suppress(subprocess.CalledProcessError):
        project.git(*command, "side")
    return project


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_both_sides_are_shown_and_the_result_is_staged(dwch_project, finish, command):
    project = dwch_project({"a.txt": "the start\n"})
    project.run("init").expect(0)
    project.commit()
    diverge(project, {"a.txt": "left side\n"}, {"a.txt": "right side\n"}, command)
    head, state = project.git("rev-parse", "HEAD"), project.read(STATE)
    project.run("status").expect(0, f"`git {command}` has stopped", "Resolve the conflicts")
    project.run("ask", "Resolve the conflict").expect(0)
    for text in ("-the start\n+left side", "-the start\n+right side", '"Go left"', '"Go right"', "<<<<<<< HEAD"):
        assert text in project.clipboard
    project.run("status").expect(0, "resolves the conflicts in a.txt")
    project.run("pause").expect(2, "cannot be set aside")
    finish(project, edit("a.txt", project.read("a.txt"), "both\n")).expect(0, f"git {command} --continue")
    project.run("done").expect(2, f"git {command} --continue")
    project.run("say", "Louder").expect(0)
    finish(project, file("a.txt", "BOTH\n"))
    assert (project.git("rev-parse", "HEAD"), project.read(STATE)) == (head, state)
    project.run("rollback", "--yes").expect(2, "in progress")
    project.git("-c", "core.editor=:", command, "--continue")
    assert project.git("show", "HEAD:a.txt") == "BOTH\n"
    assert not project.git("status", "--porcelain")
    project.run("ask", "More", "a.txt").expect(0)
    finish(project, file("a.txt", "more\n"))
    assert subjects(project)[0] == "More"


def test_a_resolution_removes_no_test_unasked(dwch_project):
    files = {"m.py": "X = 0\n", "test_m.py": module(small="assert m.X < 5", number="assert m.X > -1")} | suite()
    project = diverge(dwch_project(files), {"m.py": "X = 1\n"}, {"m.py": "X = 9\n"}, "merge")
    project.run("ask", "Resolve", "test_m.py").expect(0)
    project.apply(file("m.py", "X = 9\n") + file("test_m.py", module(number="assert m.X > -1"))).expect(0)
    project.run("verify").expect(0)
    project.run("done", answers=["n"]).expect(1, "test_m.py")
    assert project.git("ls-files", "--unmerged")


def test_no_marker_gets_staged(dwch_project):
    heading = "Example\n=======\n"
    start, left, right = ({"a.rst": f"{heading}{word}\n", "b.txt": f"{word}\n"} for word in ("0", "left", "right"))
    project = diverge(dwch_project(start), left, right, "merge")
    project.run("ask", "Resolve").expect(0)
    project.apply(file("a.rst", f"{heading}both\n\nLicense\n=======\n")).expect(0)
    assert "a.rst still" not in project.run("verify").expect(1, "b.txt still has conflict markers").stderr
    project.apply(file("b.txt", "right\n=======\nleft\n")).expect(0)
    project.run("done", "--accept-failing", "conflict-markers").expect(1, "at lines 2")
    assert project.git("ls-files", "--unmerged")
    project.write({"b.txt": "right\n"})
    project.run("verify").expect(0)
    project.run("done").expect(0, "staged: a.rst, b.txt")
    assert not project.git("ls-files", "--unmerged")


def test_what_no_model_can_resolve_is_left_to_the_person(dwch_project, finish):
    start = {"gone.txt": "0\n", "kept.txt": "0\n", "a.bin": b"\0", ".env": "KEY=zero\n", "mine.txt": "0\n"}
    left = {"gone.txt": None, "kept.txt": None, "a.bin": b"\0l", ".env": "KEY=hidden-left\n"}
    right = {"gone.txt": "1\n", "kept.txt": "1\n", "a.bin": b"\0r", ".env": "KEY=hidden-right\n"}
    project = diverge(dwch_project(start), left, right, "merge")
    project.write({"mine.txt": "unstaged\n"})
    project.run("ask", "Resolve", "mine.txt").expect(0, "they are yours: .env, a.bin")
    assert "hidden-" not in project.clipboard
    assert "gone.txt: their side deleted it" in project.clipboard
    project.apply(block("DELETE:gone.txt") + file("mine.txt", "unstaged\nmore\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(1, "your earlier edits to mine.txt")
    project.run("done", "--yes").expect(0, "staged: gone.txt, mine.txt", "still in conflict: .env, a.bin, kept.txt")


def test_the_conflicts_of_a_long_file_survive_the_budget(dwch_project):
    def long(word):
        return {"a.txt": "".join(f"{word}\n" if n == 6000 else f"filler number {n}\n" for n in range(9000))}

    project = diverge(dwch_project(long("start")), long("left side"), long("right side"), "merge")
    project.run("ask", "Resolve").expect(0)
    assert "<<<<<<< HEAD\nright side\n=======\nleft side\n>>>>>>> side" in project.clipboard


def test_an_abort_ends_the_task(dwch_project):
    project = diverge(dwch_project({"a.txt": "0\n"}), {"a.txt": "left\n"}, {"a.txt": "right\n"}, "merge")
    project.run("ask", "Resolve").expect(0)
    project.git("merge", "--abort")
    assert status(project)["phase"]["status"] == "closed"


def test_the_conflict_of_a_stash_is_staged_too(dwch_project, finish):
    project = dwch_project({"a.txt": "0\n"})
    project.write({"a.txt": "stashed\n"})
    project.git("stash", "-q")
    project.write({"a.txt": "committed\n"})
    project.commit()
    with suppress(subprocess.CalledProcessError):
        project.git("stash", "pop")
    project.run("ask", "Resolve").expect(0)
    finish(project, file("a.txt", "both\n"))
    assert (project.git("show", ":a.txt"), project.git("show", "HEAD:a.txt")) == ("both\n", "committed\n")


def test_a_rebase_of_planned_work_is_resolved(dwch_project, finish):
    project = dwch_project()
    project.git("branch", "base")
    develop(project, "x", "y")
    finish(project, file("x.py", "x = 1\n"))
    project.git("switch", "-q", "base")
    project.write({"x.py": "x = 2\n"})
    project.commit()
    with suppress(subprocess.CalledProcessError):
        project.git("rebase", "base", "main")
    project.run("ask", "Resolve").expect(0)
    finish(project, file("x.py", "x = 3\n"))
    project.git("-c", "core.editor=:", "rebase", "--continue")
    assert status(project)["task"] == "y"


def test_markers_that_arrive_during_a_task_are_not_committed(dwch_project, finish):
    project = dwch_project({"a.txt": "0\n", "b.txt": "0\n"})
    project.run("ask", "Change it", "a.txt").expect(0)
    project.apply(file("a.txt", "task\n")).expect(0)
    project.write({"b.txt": "mine\n"})
    project.git("stash", "-q")
    project.write({"a.txt": "pulled\n", "b.txt": "pulled\n"})
    project.commit()
    with suppress(subprocess.CalledProcessError):
        project.git("stash", "pop")
    project.run("verify").expect(1, "a.txt still has conflict markers")
    project.write({"a.txt": "both\n"})
    project.run("verify").expect(0)
    project.run("done", "--yes").expect(0)
    assert (project.git("show", "HEAD:a.txt"), project.git("show", "HEAD:b.txt")) == ("both\n", "pulled\n")


def test_markers_in_a_tools_settings_are_the_models_to_mend(dwch_project):
    start, left, right = ({"ruff.toml": f"line-length = {n}\n", "a.py": f"x = {n}\n"} for n in (80, 90, 100))
    project = diverge(dwch_project(start), left, right, "merge")
    project.run("ask", "Resolve").expect(0)
    project.apply(file("a.py", "x = 95\n")).expect(0)
    project.run("verify").expect(1)
    assert "ruff.toml still has conflict markers" in project.clipboard
