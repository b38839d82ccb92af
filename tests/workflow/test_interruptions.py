"""Kills, second commands, and a person who goes on typing."""

import json
import os
from contextlib import nullcontext

import psutil
import pytest

from dwch.builtin_plugins.workflow.commits import index_lock
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.builtin_plugins.workflow.transitions import phases
from dwch.builtin_plugins.workflow.transitions.commit import TaskCommitter
from dwch.hookspecs import DwchError, RefusedError
from support import check_command, develop, file
from workflow.helpers import hook, spawn, status, subjects, wait_for

WAIT = "import time; write('.git/waiting')\nwhile not os.path.exists('.git/go'): time.sleep(0.02)"


@pytest.fixture
def verified(dwch_project):
    project = develop(dwch_project(), "a", "b")
    project.apply(file("a.py", "x = 1\n")).expect(0)
    project.run("verify").expect(0)
    yield project
    project.write({".git/go": ""})  # ends a hook that is still waiting


def hold(project, name, *command):
    """Start a command, and return once its git hook is running."""
    hook(project, WAIT, name)
    running = spawn(project, *command)
    wait_for(project.root / ".git/waiting")
    (project.root / ".git/hooks" / name).unlink()
    return running


def kill(running):
    """Its `git commit` lives on, except on Windows."""
    running.kill()
    running.communicate()


@pytest.mark.parametrize("name", ["pre-commit", "commit-msg"])
def test_a_commit_that_outlives_dwch_is_stopped(verified, name):
    kill(hold(verified, name, "done"))
    assert status(verified)["task"] == "a"
    assert verified.git("status", "--porcelain") == " M .harness/state.toml\n?? a.py\n"
    verified.write({".git/go": ""})
    verified.run("done").expect(0)
    assert subjects(verified).count("task a: applied without tests") == 1


def test_a_kill_after_the_commit_completes_it(verified):
    kill(hold(verified, "post-commit", "done"))
    assert verified.git("status", "--porcelain") == ""
    assert status(verified)["task"] == "b"
    (entry,) = verified.harness().journal.entries("commit")
    assert (entry.task, entry.data["hash"]) == ("a", verified.git("rev-parse", "HEAD").strip())


def test_a_kill_under_the_lock_of_the_index_leaves_no_lock(verified, tmp_path):
    module = "dwch.builtin_plugins.workflow.commits.index_lock"
    (tmp_path / "killer.py").write_text(f"import os, {module} as lock\nlock.replace_file = lambda *_: os._exit(9)\n")
    verified.env["PYTHONPATH"] = str(tmp_path)
    running = spawn(verified, "-p", "killer", "done")
    running.communicate()
    assert (running.returncode, (verified.root / ".git/index.lock").exists()) == (9, True)
    verified.run("done").expect(0)
    assert verified.git("status", "--porcelain") == ""


def test_the_lock_of_a_running_git_is_left_alone(verified):
    verified.write({".git/index.lock": "git's"})
    verified.run("done").expect(2, "index.lock")
    assert (verified.read(".git/index.lock"), status(verified)["task"]) == ("git's", "a")


def test_what_the_person_stages_while_a_commit_is_prepared_stays_staged(verified, monkeypatch):
    def stage_first(*args, exchange=index_lock.exchange):
        verified.write({"mine.txt": ""})
        verified.git("add", "mine.txt")
        return exchange(*args)

    monkeypatch.setattr(index_lock, "exchange", stage_first)
    verified.run("done").expect(0)
    assert verified.git("status", "--porcelain") == "A  mine.txt\n"


def test_a_process_that_cannot_be_examined_does_not_stop_the_recovery(verified, monkeypatch):
    def cmdline(process, inner=psutil.Process.cmdline):
        if process.pid == os.getpid():
            raise OSError(22, "Invalid parameter")
        return inner(process)

    kill(hold(verified, "pre-commit", "done"))
    monkeypatch.setattr(psutil.Process, "cmdline", cmdline)
    assert status(verified)["task"] == "a"


def test_the_persons_commit_after_a_kill_is_not_taken_for_the_tasks(verified):
    kill(hold(verified, "pre-commit", "done"))
    verified.write({"mine.txt": ""})
    verified.git("add", "mine.txt")
    verified.git("commit", "--quiet", "-m", "Mine", "mine.txt")
    assert status(verified)["task"] == "a"


@pytest.mark.parametrize("edited", [False, True])
def test_a_killed_rollback_is_undone(verified, edited):
    verified.run("done").expect(0)
    kill(hold(verified, "pre-commit", "rollback", "--yes"))
    if edited:
        verified.write({"a.py": "mine = 1\n"})
    assert status(verified)["task"] == "b"
    assert verified.read("a.py") == ("mine = 1\n" if edited else "x = 1\n")
    assert verified.git("status", "--porcelain") == (" M a.py\n" if edited else "")


def test_a_rollback_that_a_hook_refuses_changes_nothing(asked):
    asked.run("verify").expect(0)
    asked.run("done").expect(0)
    hook(asked, "write('a.py', '# more\\n', 'a'); sys.exit(1)")
    asked.run("rollback", "--yes").expect(2, "git hook")
    assert (asked.read("a.py"), asked.git("status", "--porcelain")) == ("x = 2\n", "")


@pytest.mark.parametrize("landed", [False, True])
def test_an_interrupted_commit_of_an_earlier_release_is_settled(verified, landed):
    old, head = verified.read(".harness/state.toml"), verified.git("rev-parse", "HEAD").strip()
    verified.run("done").expect(0)
    if not landed:
        verified.git("reset", "--quiet", head)
    record = {"version": 1, "head": head, "state": old.encode().hex()}
    verified.write({".git/dwch/pending-commit.json": json.dumps(record)})
    assert status(verified)["task"] == ("b" if landed else "a")


def test_no_command_moves_the_work_on_during_a_commit(asked):
    asked.run("verify").expect(0)
    running = hold(asked, "pre-commit", "done")
    try:
        asked.run("done").expect(2)
        asked.run("ask", "Another").expect(2, "another dwch is making a commit")
    finally:
        asked.write({".git/go": ""})
        running.communicate()
    assert (running.returncode, subjects(asked)) == (0, ["Double x", "by hand"])


def test_of_two_commands_that_saw_one_state_only_the_first_commits(verified):
    late = Workspace(verified.harness())
    task = late.current()
    verified.run("done").expect(0)
    with pytest.raises(DwchError):
        TaskCommitter(late, task).run()
    with pytest.raises(DwchError, match="committed already"):
        TaskCommitter(Workspace(verified.harness()), task).run()
    assert subjects(verified).count("task a: applied without tests") == 1


def test_of_two_commands_that_saw_one_state_only_the_first_opens_a_phase(dwch_project):
    project = dwch_project({".harness/config.toml": ""})
    late = Workspace(project.harness())
    project.run("ask", "First").expect(0)
    with pytest.raises(DwchError, match="another dwch"):
        phases.open_phase(late, "ask", "Second")
    assert status(project)["phase"]["goal"] == "First"


def test_two_first_asks_open_one_task(dwch_project):
    project = dwch_project()
    both = {goal: spawn(project, "ask", goal) for goal in ("First", "Second")}
    for running in both.values():
        running.communicate()
    assert [goal for goal, running in both.items() if not running.returncode] == [status(project)["phase"]["goal"]]


def rewritten_in_a_check(dwch_project, content, applied="x=['2']\n"):
    """The check stands in for whoever saves the file while it runs."""
    config = check_command("tests", f"open('a.py', 'w').write({content!r})")
    project = dwch_project({"a.py": "x = 1\n", "ruff.toml": "lint.select = []", ".harness/config.toml": config})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(file("a.py", applied)).expect(0)
    project.run("verify").expect(0)
    return project


def test_what_is_saved_during_a_check_needs_approval(dwch_project):
    project = rewritten_in_a_check(dwch_project, "x=['2']\nhalf = 'typed'\n")
    project.run("done").expect(1, "a.py changed while a check")
    project.run("verify").expect(0)
    project.run("done", answers=["n"]).expect(1, "+half = 'typed'")
    assert subjects(project) == ["by hand"]
    project.run("done", answers=["y"]).expect(0)


def test_a_change_of_layout_during_a_check_needs_none(dwch_project):
    project = rewritten_in_a_check(dwch_project, 'x = [\n    "2",\n]\n')
    project.run("done").expect(0)


IMPORTS = "import sys\nfrom os import (\n    sep,\n    name,\n)\nx = sys, sep\ny = 2\n"


def test_imports_that_a_check_sorted_or_dropped_need_none(dwch_project):
    project = rewritten_in_a_check(dwch_project, "from os import sep\nimport sys\n\nx = sys, sep\ny = 2\n", IMPORTS)
    project.run("done").expect(0)


@pytest.mark.parametrize(
    ("content", "is_typed"),
    [(IMPORTS + "half = 1\n", True), ("import re\n" + IMPORTS, True), (IMPORTS.replace("y = 2\n", ""), False)],
)
def test_yes_in_a_loop_does_not_approve_new_words(dwch_project, content, is_typed):
    project = rewritten_in_a_check(dwch_project, content, IMPORTS)
    project.run("done").expect(1, "changed while a check")
    workspace = Workspace(project.harness().derive(yes=True, looping=True))
    with pytest.raises(RefusedError) if is_typed else nullcontext():
        TaskCommitter(workspace, workspace.current()).run()
    assert ("Double x" in subjects(project)) is not is_typed


def test_what_is_saved_during_a_hook_stays_out_of_the_commit(verified):
    hook(verified, "write('a.py', 'half = 1\\n', 'a')")
    verified.run("done").expect(0, "left uncommitted: a.py")
    assert (verified.git("show", "HEAD:a.py"), verified.read("a.py")) == ("x = 1\n", "x = 1\nhalf = 1\n")


def test_a_hook_that_only_changes_the_layout_is_obeyed(verified):
    hook(verified, "write('a.py', 'x  = 1\\n')")
    verified.run("done").expect(0, "a git hook rewrote a.py")
    assert verified.git("show", "HEAD:a.py") == "x  = 1\n"


def test_a_person_who_is_present_approves_what_a_hook_has_staged(verified):
    hook(verified, "'half' in read('a.py') or write('a.py', 'half = 1\\n', 'a'); os.system('git add a.py')")
    verified.run("done", answers=["n"]).expect(1, "changed while a check or a git hook ran")
    verified.run("done").expect(1)
    verified.run("done", "--yes").expect(0)


def test_what_is_saved_during_a_question_is_not_committed(verified, monkeypatch):
    monkeypatch.setattr(TaskCommitter, "_other_files", lambda *_: verified.write({"a.py": "def (\n"}) or {})
    verified.run("done").expect(2, "changed since verify")
    assert "?? a.py" in verified.git("status", "--porcelain")


@pytest.mark.parametrize(("answer", "content"), [("n", "saved"), ("y", "old\n")])
def test_undo_asks_about_another_file_that_was_saved_during_a_check(dwch_project, answer, content):
    config = check_command("tests", "open('mine.txt', 'w').write('saved')")
    project = dwch_project({"mine.txt": "old\n", ".harness/config.toml": config})
    project.run("ask", "Add a").expect(0)
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(0)
    project.run("undo", answers=[answer]).expect(0, "removed a.py")
    assert project.read("mine.txt") == content
