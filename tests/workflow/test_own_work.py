"""A commit holds what was verified and no more, and work that leaves the files also leaves git's index."""

import pytest

from dwch.builtin_plugins.processes.confinement.git_hooks import need_the_shell
from support import block, edit, file
from systems import wine_lacks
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


@wine_lacks("the shell of Git for Windows")
def test_no_hook_sees_a_commit_with_the_persons_work_even_without_confinement(dwch_project):
    project = changed(dwch_project)
    (project.home / "config.toml").write_text("processes.confine = false")
    for name, line in {"pre-commit": "git add .", "post-commit": "git branch pushed"}.items():
        project.write({f".git/hooks/{name}": f"#!/bin/sh\n{line}\n"})
        (project.root / ".git/hooks" / name).chmod(0o755)
    project.write({"private.txt": "mine\n"})
    project.run("verify").expect(0)
    project.run("done").expect(0, "left out: private.txt")
    assert project.git("rev-parse", "pushed") == project.git("rev-parse", "HEAD")
    assert committed(project) == ["a.py"]


@pytest.mark.parametrize(
    ("name", "start", "needs"),
    [
        ("post-commit", "#!/usr/bin/env bash", True),
        ("post-commit", "#!/python", False),
        ("commit-msg.exe", "MZ", False),
    ],
)
def test_windows_has_stand_ins_only_for_hooks_that_need_its_shell(tmp_path, name, start, needs):
    for each, text in {"pre-commit": "#!/bin/sh", "update.sample": "#!/perl", name: start}.items():
        (tmp_path / each).write_text(text)
        (tmp_path / each).chmod(0o755)
    assert need_the_shell(tmp_path) == needs


BUILD = """import glob, os, shutil
shutil.copy("a.py", "a.lock")
for old in glob.glob("dist/*"):
    os.remove(old)
shutil.copy("a.py", f"dist/{open('a.py').read()[4]}.txt")
shutil.copy("a.py", "report.txt")
shutil.copy("a.py", "saved-meanwhile.txt")
for name in ("b.txt", "c.txt"):
    text = open(name).read()
    open(name, "w").write(text.upper())
"""


def test_a_hook_may_add_a_build_that_only_the_checks_have_changed(dwch_project):
    config = '[[verify.commands]]\nname = "build"\ncommand = ["python", "build.py"]\n'
    built = dict.fromkeys(["a.lock", "dist/1.txt", "c.txt", "saved-meanwhile.txt"], "x = 1\n")
    project = changed(dwch_project, files={"build.py": BUILD, ".harness/config.toml": config, **built})
    hook(project, "os.system('git add .')")
    project.write({"b.txt": "mine\n", "dist/.mine": "mine\n"})
    project.run("verify", "--yes").expect(0)
    project.apply(file("a.py", "x = 3\n")).expect(0)
    project.write({"c.txt": "mine\n"})
    project.run("verify", "--yes").expect(0)
    project.run("done").expect(1, "git has no copy of b.txt, c.txt,")
    project.run("done", answers=["y", "n"]).expect(
        0, "left out: b.txt, c.txt, dist/.mine, report.txt, saved-meanwhile.txt"
    )
    assert project.git("ls-tree", "--name-only", "HEAD", "dist/") == "dist/3.txt\n"
    assert project.git("show", "HEAD:a.lock") == "x = 3\n"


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
        block("RUN", "mkdir lib\ncp -p b.txt lib/b.txt\necho new > b.txt\n"),
    ],
    ids=["move", "script moves", "script writes", "script copies the time too"],
)
def test_a_new_file_that_git_ignores_needs_approval(dwch_project, reply):
    project = changed(dwch_project, TWO + reply, {".gitignore": "lib/\n"}, paths=("a.py", "b.txt"))
    project.run("verify").expect(0)
    project.run("done").expect(1, "git ignores the new lib/b.txt,")
    project.git("add", "-f", "lib/b.txt")
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert "lib/b.txt" in committed(project)


@pytest.mark.parametrize(
    ("goal", "code"),
    [("Also write ./lib/n.py.", 0), ("请创建lib/n.py文件", 0), ("See old/lib/n.py and lib/n.py.bak", 1)],
)
def test_an_ignored_file_that_the_goal_names_needs_no_approval(dwch_project, goal, code):
    project = changed(dwch_project, TWO + file("lib/n.py", ""), {".gitignore": "lib/\n"}, goal)
    project.run("verify").expect(0)
    project.run("done").expect(code, "git ignores the new lib/n.py" if code else "git ignores them: lib/n.py")


def test_a_hook_cannot_add_the_edits_that_the_person_has_kept_out(dwch_project):
    rest = "\n" * 5
    project = dwch_project({"a.py": f"x = 1\n{rest}"})
    project.write({"a.py": f"x = 1\n{rest}mine = 1\n"})
    hook(project, "os.system('git add -u')")
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(file("a.py", f"x = 2\n{rest}mine = 1\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done", answers=["y"]).expect(2, "a git hook stages whole files")
    assert project.git("show", "HEAD:a.py") == f"x = 1\n{rest}"


def test_the_tasks_part_keeps_the_line_endings_that_git_stores(dwch_project):
    rest = b"y = 1\r\n" * 5
    project = dwch_project({"a.py": b"x = 1\r\n" + rest})
    project.git("config", "core.autocrlf", "true")
    project.write({"a.py": b"x = 1\r\n" + rest + b"mine = 1\r\n"})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(edit("a.py", "x = 1\n", "x = 2\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done", answers=["y"]).expect(0)
    assert project.git("diff", "--numstat", "HEAD^", "HEAD", "--", "a.py") == "1\t1\ta.py\n"


def test_no_part_is_offered_if_the_task_has_moved_a_line_of_the_persons(dwch_project):
    rest = "".join(f"y{n} = 1\n" for n in range(6))
    project = dwch_project({"a.py": rest})
    project.write({"a.py": f"{rest}mine = 1\n"})
    project.run("ask", "Tidy", "a.py").expect(0)
    project.apply(file("a.py", f"mine = 1\n{rest}")).expect(0)
    project.run("verify").expect(0)
    assert "only the task's part" not in project.run("done", answers=["n"]).expect(1).stderr
