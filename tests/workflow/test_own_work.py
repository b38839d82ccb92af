"""A commit holds what was verified and no more, and work that leaves the files also leaves git's index."""

import pytest

from support import block, file
from workflow.helpers import committed, hook, subjects

TWO = file("a.py", "x = 2\n")
GENERATE = "write('VERSION', 'new\\n'); os.system('git add .')"


def changed(dwch_project, reply=TWO, files=(), goal="Change it", paths=("a.py",)):
    project = dwch_project({"a.py": "x = 1\n", "b.txt": "old\n", **dict(files)})
    project.run("ask", goal, *paths).expect(0)
    project.apply(reply, "--yes").expect(0)
    return project


@pytest.mark.parametrize("confine", ["true", "false"])
def test_a_hook_adds_what_it_generates_but_not_the_persons_work(dwch_project, finish, confine):
    project = dwch_project({"a.py": "x = 1\n", "b.txt": "old\n", "gone.txt": "old\n", "VERSION": "old\n"})
    (project.home / "config.toml").write_text(f"processes.confine = {confine}")
    project.write({"b.txt": "mine\n", "notes/n.txt": "mine\n", ".env": "A=1\n"})
    (project.root / "gone.txt").unlink()
    before = project.git("status", "--porcelain")
    hook(project, GENERATE)
    hook(project, "write(sys.argv[1], '\\nSeen: once\\n', 'a')", "commit-msg")
    project.run("ask", "Change it", "a.py").expect(0)
    finish(project, TWO).expect(0, "left out: .env, b.txt, gone.txt, notes/n.txt", "added to the commit: VERSION")
    assert (committed(project), project.git("status", "--porcelain")) == (["VERSION", "a.py"], before)
    assert (len(subjects(project)), project.git("log", "--format=%B").count("Seen: once")) == (2, 1)
    project.run("rollback", "--yes").expect(0)
    assert (project.read("b.txt"), project.git("status", "--porcelain")) == ("mine\n", before)


def test_what_a_hook_generated_for_a_failed_commit_is_not_the_persons(dwch_project):
    project = changed(dwch_project, files={"VERSION": "old\n"})
    hook(project, GENERATE)
    hook(project, "sys.exit('Good' not in read(sys.argv[1]))", "commit-msg")
    project.run("verify").expect(0)
    project.run("done").expect(2)
    project.run("verify").expect(0)
    project.run("done", "-m", "Good").expect(0)
    assert (committed(project), project.git("status", "--porcelain")) == (["VERSION", "a.py"], "")


def test_the_index_follows_a_commit_that_a_hook_adds(dwch_project):
    project = changed(dwch_project)
    add = "write('VERSION'); os.system('git add VERSION'); os.system('git commit -qm bump')"
    hook(project, f"if not os.path.exists('VERSION'): {add}", "post-commit")
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert (committed(project), project.git("status", "--porcelain")) == (["VERSION"], "")


@pytest.mark.parametrize("command", ["pause", "undo"])
def test_work_that_is_taken_out_is_unstaged(dwch_project, command):
    reply = TWO + file("n.py", "") + block("DELETE:c.txt")
    project = changed(dwch_project, reply, {"c.txt": "old\n"}, paths=("a.py", "c.txt"))
    project.write({"b.txt": "mine\n"})
    project.git("add", "-A")
    project.run(command).expect(0)
    assert project.git("status", "--porcelain") == "M  b.txt\n"


def test_an_earlier_reply_stays_staged_until_it_leaves_too(dwch_project):
    project = changed(dwch_project)
    project.git("add", "a.py")
    project.apply(file("a.py", "x = 3\n")).expect(0)
    project.run("undo").expect(0)
    assert project.git("status", "--porcelain") == "M  a.py\n"
    project.run("redo").expect(0)
    project.run("pause").expect(0)
    assert project.git("status", "--porcelain") == ""


def test_what_was_staged_before_the_task_stays_staged(dwch_project):
    project = dwch_project({"a.py": "x = 0\n"})
    project.write({"a.py": "x = 1\n"})
    project.git("add", "a.py")
    project.run("ask", "Change it", "a.py").expect(0)
    project.apply(TWO).expect(0)
    for command in ("undo", "redo", "pause"):
        project.run(command).expect(0)
        assert project.git("show", ":a.py") == "x = 1\n"


def test_pause_refuses_a_staged_version_that_exists_nowhere_else(dwch_project):
    project = changed(dwch_project)
    project.write({"a.py": "x = 2\ny = 1\n"})
    project.git("add", "a.py")
    project.write({"a.py": "x = 2\ny = 2\n"})
    project.run("pause").expect(2, "your staged version of a.py")


@pytest.mark.parametrize(
    "reply",
    [
        block("MOVE:b.txt:lib/b.txt"),
        block("RUN", "mkdir lib\nmv b.txt lib/b.txt\n"),
        block("RUN", "mkdir lib\necho new > lib/b.txt\necho new > b.txt\necho new > lib/a.log\n"),
    ],
    ids=["move", "script moves", "script writes"],
)
def test_a_new_file_that_git_ignores_needs_approval(dwch_project, reply):
    project = changed(dwch_project, TWO + reply, {".gitignore": "lib/\n"}, paths=("a.py", "b.txt"))
    project.run("verify").expect(0)
    project.run("done").expect(1, "git ignores the new lib/b.txt,")
    project.git("add", "-f", "lib/b.txt")
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert "lib/b.txt" in committed(project)


def test_an_ignored_file_that_the_goal_names_needs_no_approval(dwch_project):
    project = changed(dwch_project, TWO + file("lib/n.py", ""), {".gitignore": "lib/\n"}, "Also write lib/n.py.")
    project.run("verify").expect(0)
    project.run("done").expect(0, "git ignores them: lib/n.py")
