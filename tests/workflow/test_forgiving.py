"""Commands as people type them, who have not read the manual."""

import pytest

from support import block, develop, file
from systems import python_script

FILES = {"a.txt": "one\n", "docs/b.txt": "one\n"}


def test_other_names_for_commands(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "mend", "the", "docs", "in", "a.txt", "--only").expect(0)
    assert "mend the docs in a.txt" in project.clipboard
    assert "FILE:a.txt" in project.clipboard
    assert "FILE:docs/b.txt" not in project.clipboard
    project.run("add", "docs/b.txt").expect(0)
    project.run("context", "list").expect(0, "docs/b.txt")
    project.apply(file("a.txt", "two\n")).expect(0)
    project.run("diff", "docs").expect(0, "no changes in docs; the task has changed a.txt")
    project.run("show").expect(0, "+two")
    project.run("commit").expect(2, "has not passed")
    project.run("accept").expect(2, "has not passed")
    project.run("commit", "-m", "Say two", answers=[]).expect(0, "the checks run first")
    project.run("history", "-1").expect(0, "Say two")
    project.run("diff").expect(0, "+two")
    project.run("diff", "--stat").expect(0, "a.txt +1 -1")
    project.run("diff", "HEAD~1").expect(2, "dwch git diff")
    project.run("help", "ask").expect(0)
    project.run("config").expect(0)
    project.run("-V").expect(0)
    project.run("doctor").expect(0, "python")
    project.run("tasks").expect(2, "no plan yet")
    project.run("reset").expect(2, "dwch rollback")
    project.run("ask", "mend", "c.txt").expect(2, "no such file")


def test_a_command_that_its_arguments_imply(dwch_project):
    project = dwch_project(FILES)
    project.run("statsu").expect(2, "Did you mean")
    project.run("修好文档", "a.txt").expect(0)
    assert "修好文档" in project.clipboard
    project.run("rule", "Never use print").expect(0)
    project.run("rule", "lsit").expect(2, "No such command")
    project.run("rules").expect(0, "Never use print")
    project.run("config", "commit.mode", "review").expect(0)
    project.run("config", "commit.mode").expect(0, "review")
    project.run("config", "commit.mode=never").expect(0)
    assert '"never"' in project.run("config", "commit.mode", "--json").expect(0).stdout
    project.run("config", "set", "commit.mode").expect(2, "is missing")
    project.run("config", "chat.profile", "64k").expect(2, "chat.max_tokens 64k")
    project.run("config", "chat.max_tokens", "64k").expect(0, "= 64000")


@pytest.mark.parametrize("options", [[], ["--user"]])
def test_the_settings_open_in_an_editor(dwch_project, tmp_path, options):
    project, editor = dwch_project(FILES), tmp_path / "editor"
    python_script(editor, r"""write(sys.argv[1], '[commit]\nmode = "review"\n')""")
    project.env["GIT_EDITOR"] = editor.as_posix()
    project.run("config", "edit", *options).expect(0)
    project.run("config", "commit.mode").expect(0, "review")


def test_a_name_without_its_path(dwch_project):
    cart = "class Cart:\n    def total(self):\n        return 1\n"
    project = dwch_project({"src/cart.py": cart, "x/b.txt": "", "y/b.txt": "", "docs/c.txt": "one\n", "x/.env": "A=1"})
    project.run("Mend the cart", "b.txt").expect(2, "can mean x/b.txt, y/b.txt")
    project.run("Mend the cart", ".env").expect(2, "no such file")
    project.run("read", "total").expect(0, "src/cart.py", "return 1")
    project.run("Mend the cart", "c.txt", "total", "--only").expect(0, "docs/c.txt", "src/cart.py")
    assert "return 1" in project.clipboard


def test_each_command_takes_the_name_of_a_file(dwch_project):
    files = {
        "src/cart.py": "def total():\n    return 1\n",
        "x/b.txt": "x\n",
        "b.txt": "top\n",
        "y/c.txt": "",
        "z/c.txt": "",
    }
    project = dwch_project(files)
    for command in (["map"], ["tree"], ["count"], ["grep", "total"], ["git", "blame"]):
        project.run(*command, "cart.py").expect(0, "cart.py" if command[0] != "git" else "return 1")
    project.run("map", "c.txt").expect(2, "can mean y/c.txt, z/c.txt")
    project.run("ask", "Mend it").expect(0)
    project.apply(file("y/c.txt", "new\n") + file("x/b.txt", "new\n") + block("DELETE:b.txt")).expect(0)
    project.run("diff", "c.txt").expect(0, "+new")
    project.run("undo", "c.txt").expect(0)
    project.run("undo", "b.txt").expect(0)
    assert [project.read(path) for path in ("y/c.txt", "b.txt", "x/b.txt")] == ["", "top\n", "new\n"]


def test_the_first_commands_in_a_new_project(dwch_project):
    project = dwch_project(FILES)
    alone = project.run().expect(0, "Everyday", "ask", "`dwch --help` lists all commands").stdout
    assert "rollback" not in alone and "rollback" in project.run("--help").expect(0).stdout
    project.run("status").expect(0, "No task is open", "dwch ask")
    assert not (project.root / ".harness").exists()
    project.git("switch", "-qc", "work")
    project.run("init").expect(0)
    project.commit()
    project.run("ask", "Mend it").expect(0)
    project.run("pause").expect(0)
    project.git("switch", "-qf", "main")
    project.run("status").expect(2, "dwch resume")


def test_files_added_before_a_goal_wait_for_it(dwch_project):
    project = dwch_project({"a.txt": "first words\n", "docs/b.txt": "second words\n"})
    project.run("context").expect(2, "no prompt yet")
    project.run("add", "a.txt").expect(0)
    project.run("context", "clear").expect(0, "no file waits")
    project.run("add", "a.txt", "b.txt").expect(0, "the next goal gets a.txt, docs/b.txt")
    project.run("drop", "a.txt").expect(0, "the next goal gets docs/b.txt")
    project.run("drop", "a.txt").expect(2, "give the goal first")
    for options in (["--question"], []):
        project.run("ask", "Tidy", "--only", *options).expect(0)
        assert "second words" in project.clipboard and "first words" not in project.clipboard
        project.run("tokens").expect(0, "docs/b.txt")
    project.run("cancel", "--yes").expect(0)
    project.run("prompt").expect(0, "second words")
    project.run("ask", "Tidy more", "--only").expect(0)
    assert "second words" not in project.clipboard


def test_an_attachment_needs_no_words_and_a_question_no_option(dwch_project):
    project = dwch_project(FILES)
    project.run("?Why is it so").expect(0)
    assert "## Question\n\nWhy is it so" in project.clipboard
    project.run("ask", "Mend it").expect(0)
    project.run("say").expect(2)
    project.run("attach", "docs/b.txt", "a.txt").expect(0, "attached: the file b.txt", "attached: the file a.txt")
    assert "Take the attachment into account" in project.clipboard
    project.run("check").expect(2, "dwch verify")
    project.run("context", "clear").expect(0)
    project.run("cat", "a.txt").expect(0, "one")


def test_all_work_of_a_task_can_be_discarded_and_brought_back(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "Mend it").expect(0)
    project.run("discard").expect(2, "nothing to undo")
    project.apply(file("a.txt", "two\n") + file("c.txt", "new\n")).expect(0)
    project.apply(file("a.txt", "three\n")).expect(0)
    project.run("discard").expect(0, "restored a.txt", "removed c.txt")
    assert not project.git("status", "--porcelain")
    project.run("redo").expect(0)
    assert (project.read("a.txt"), project.read("c.txt")) == ("three\n", "new\n")
    project.run("undo", "--all", "a.txt").expect(0)
    assert (project.read("a.txt"), project.read("c.txt")) == ("one\n", "new\n")
    project.write({"c.txt": "mine\n"})
    project.run("discard").expect(1, "would lose the edit")


def test_undo_after_the_commit_offers_a_rollback(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "Mend it").expect(0)
    project.apply(file("a.txt", "two\n")).expect(0)
    project.run("done", answers=[]).expect(0)
    project.run("undo").expect(2, "dwch rollback")
    project.run("undo", answers=["n"]).expect(1)
    assert project.read("a.txt") == "two\n"
    project.run("undo", answers=["y"]).expect(0, "Revert")
    assert project.read("a.txt") == "one\n"


def test_a_new_goal_at_a_terminal_while_a_task_is_open(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "First").expect(0)
    project.run("ask", "Second").expect(2, "still open")
    project.run("ask", "Second", "missing.txt", answers=[]).expect(2)
    project.run("ask", "Second", answers=[]).expect(0, '"First" had changed nothing')
    project.apply(file("c.txt", "two\n")).expect(0)
    project.run("ask", "Third", answers=[""]).expect(2, "has to wait")
    project.run("ask", "Third", answers=["pause"]).expect(0)
    assert not (project.root / "c.txt").exists()
    project.run("cancel", "--yes").expect(0)
    project.run("resume").expect(0)
    assert project.read("c.txt") == "two\n"


def test_resume_offers_to_pause_the_open_task(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "First").expect(0)
    project.apply(file("a.txt", "first\n")).expect(0)
    project.run("stash").expect(0)
    project.run("ask", "Second").expect(0)
    project.apply(file("a.txt", "second\n")).expect(0)
    project.run("resume", answers=["n"]).expect(2, "still open")
    for text in ("first\n", "second\n"):
        project.run("resume", answers=["y"]).expect(0)
        assert project.read("a.txt") == text


def test_a_plan_and_a_rule_with_their_words(dwch_project):
    project = dwch_project(FILES)
    project.run("init").expect(0)
    project.run("plan", "show").expect(2, "no plan yet")
    project.run("plan", "Count the words").expect(0, "(planning)")
    for command in ("plan", "start"):
        project.run("cancel", "--yes").expect(0)
        project.run(command, "Count", "long", "lines").expect(0, "count-long-lines (planning)")
    project.run("rule", "Always", "add", "a", "note").expect(0, "1. Always add a note", "with --keep")
    project.run("rule", "erase", "1", "2").expect(2, "No such command")
    project.run("rule", "rm", "1").expect(0, "Cleared")
    project.run("ls").expect(0, "a.txt")


def test_words_do_not_push_a_failure_off_the_clipboard(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "Add it").expect(0)
    project.run("say", "In Python").expect(0, "if you have not pasted the task's prompt")
    project.apply(file("a.py", "def broken(:\n")).expect(0)
    project.run("verify").expect(1)
    project.run("say", "Why does it fail?").expect(0)
    assert "Check `compile` failed" in project.clipboard and "Why does it fail?" in project.clipboard
    assert "Task ask" not in project.clipboard


def test_other_words_for_checkpoints(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "Mend it").expect(0)
    project.run("checkpoint", "save", "good").expect(0)
    project.run("rewind").expect(2, "dwch checkpoint list")
    project.run("checkpoint", "before-lunch").expect(0)
    for word in ("lsit", "revert"):
        project.run("checkpoint", word).expect(2, "No such command")
    project.run("checkpoints").expect(0, "good", "before-lunch")
    project.write({"a.txt": "two\n"})
    project.run("restore", "good", "--yes").expect(0)
    assert project.read("a.txt") == "one\n"


def test_a_sentence_with_no_quotes_and_no_ask(dwch_project):
    project = dwch_project(FILES)
    for goal in ("refactor a.txt", "fix the login", "add a retry to the client"):
        project.run(*goal.split()).expect(2, f'dwch ask "{goal}"')
    project.run("rulle", "add", "x").expect(2, "Did you mean")
    project.run("make", "the", "docs", "shorter").expect(0)
    assert "make the docs shorter" in project.clipboard
    for goal in ("添加 dot.case 转换，参考 b.txt", "Allow 1.5 (or 2) and/or more in b.txt"):
        project.run("ask", *goal.split(), "--only", answers=[]).expect(0, "docs/b.txt")
        assert goal in project.clipboard
    project.run("ask", "mend", "the", "docs/d", answers=[]).expect(2, "no such file")


def test_apply_and_verify_and_the_commands_of_git(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "Add it").expect(0)
    project.run("skip").expect(2, "dwch pause", "dwch abandon")
    project.write({".env": "KEY=1\n"})
    project.clipboard = file("a.py", "def broken(:\n") + block("CALL", "git status -sb\n")
    project.run("apply", "--verify").expect(1, "wrote a.py")
    assert "Check `compile` failed" in project.clipboard and "?? a.py" in project.clipboard
    assert ".env" not in project.clipboard
    for number in (1, 2):
        project.run("say", "Again").expect(0)
        project.clipboard = file("a.py", f"x = {number}\n")
        project.run("apply", "--verify").expect(0, "dwch done")
        project.run("done").expect(0)
    project.run("log", "-p", "-1").expect(0, "+x = 2")
    project.run("log", "-1", "-p").expect(2, "dwch git log -1 -p")
    project.run("amend", "-m", "Other").expect(2, "git commit --amend", "dwch say")
    project.run("squash").expect(2, f"git rebase -i {project.git('rev-parse', 'HEAD~2')[:12]}")


def test_skipping_a_task_of_a_plan(dwch_project):
    project = dwch_project(FILES)
    project.run("init").expect(0)
    develop(project, "a", "b").run("skip").expect(2, 'dwch replan "Leave out the task a"')
