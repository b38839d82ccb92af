"""Verifying a task, and what a failure leaves."""

import pytest

from support import block, check_command, develop, edit, file
from workflow.helpers import CONFIG


def test_fail_fix_and_apply_again(dwch_project):
    project = dwch_project({"a.py": "x = 1\n", "gone.py": "", "old.py": "o = 1\n"})
    task = '[[tasks]]\nid = "t"\ntitle = "T"\nfiles = ["a.py", "new.py"]\nremoves = ["gone.py"]\n'
    moves = 'moves = [{ from = "old.py", to = "new.py" }]\n'
    config = check_command("two", "import a; assert a.x != 3, 'x is not two'")
    project.write({".harness/plan.toml": "[meta]\nversion = 1\n" + task + moves, ".harness/config.toml": config})
    project.run("start", "Go", "--kind", "development").expect(0)
    project.run("next").expect(0)
    first = file("a.py", "x = 3\n") + block("DELETE:gone.py") + block("MOVE:old.py:new.py")
    project.apply(first + edit("new.py", "o = 1\n", "o = 2\n")).expect(0)
    for attempt in (1, 2, 3):
        result = project.run("verify").expect(1, "task-changes: OK", "two: FAIL(1)", f"report-{attempt}.txt")
        assert "x is not two" in project.clipboard
        assert ("in a row" in project.clipboard) == ("in a row" in result.stderr) == (attempt == 3)
    project.run("done").expect(2)
    project.run("fix").expect(0)
    for text in ("Current task: t", "x = 3", "x is not two", "3 times in a row"):
        assert text in project.clipboard
    project.apply(edit("a.py", "x = 3\n", "x = 2\n")).expect(0)
    project.run("verify").expect(0, "report-4.txt")
    project.run("fix").expect(2, "no failure")
    project.run("done").expect(0, "phase 01-go closed")
    assert project.git("status", "--porcelain") == ""


def test_a_refused_reply_is_not_verified(dwch_project):
    project = develop(dwch_project({"a.py": "x = 1\n"}), "a")
    project.apply(edit("a.py", "nothing\n", "x\n")).expect(1)
    project.run("verify").expect(2, "nothing has been applied")


def test_verify_does_not_run_past_the_last_task(dwch_project, finish):
    project = develop(dwch_project(), "a")
    finish(project, file("a.py", ""))
    project.run("verify").expect(2, "no phase is open", "dwch test")
    project.run("done").expect(2, "no phase is open", "git commit")


@pytest.fixture
def red(dwch_project):
    project = dwch_project({CONFIG: check_command("suite", "exit('error: old')")})
    project.run("ask", "Add a").expect(0)
    project.apply(file("a.py", "")).expect(0)
    return project


def test_only_the_person_is_told_how_to_pass_a_failure_that_may_be_old(red):
    red.run("verify").expect(2, "dwch done --accept-failing suite")
    assert "--accept-failing" not in red.clipboard
    red.run("verify").expect(2, "it failed before the task too", "dwch done --accept-failing suite")
    assert "in a row" not in red.run("done", "--accept-failing", "suite").expect(0).stderr


def test_one_failing_check_leaves_a_hint_to_paste(red):
    red.run("verify", "--only", "suite", answers=["model"]).expect(1)
    assert "error: old" in red.clipboard
