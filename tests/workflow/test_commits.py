import subprocess
import sys

import pytest

from support import block, check_command, develop, edit, file
from workflow.helpers import CONFIG, committed, hook, status, subjects


def test_ask_makes_one_commit_and_leaves_no_trace(asked):
    assert asked.git("status", "--porcelain") == " M a.py\n"
    asked.run("ask", "Another").expect(2, "still open")
    asked.run("verify").expect(0)
    asked.run("done").expect(0, "commit: ")
    assert asked.git("log", "--format=%s") == "Double x\nby hand\n"
    assert asked.git("status", "--porcelain") == ""


def test_abandoning_an_ask_commits_nothing(asked):
    asked.run("abandon", "--yes").expect(0, "left uncommitted: a.py")
    assert asked.git("log", "--format=%s") == "by hand\n"


@pytest.mark.parametrize("subject", ["# not a comment", "--amend", "$(touch x) {id} `y`"])
def test_a_subject_stays_text(asked, subject):
    asked.run("verify").expect(0)
    asked.run("done", f"--message={subject}").expect(0)
    assert asked.git("log", "-1", "--format=%s") == subject + "\n"


def test_the_commit_template(asked):
    asked.write({".harness/config.toml": '[commit]\ntemplate = "feat({id}): {title}"\n'})
    asked.run("verify").expect(0)
    asked.run("done").expect(0)
    assert asked.git("log", "-1", "--format=%s") == "feat(ask): Double x\n"
    asked.write({".harness/config.toml": '[commit]\ntemplate = "{id.__class__}"\n'})
    asked.run("ask", "More").expect(2, "commit.template", "{subject}")


@pytest.mark.parametrize("path", ["a.py", "other.txt", "new.txt"])
def test_done_refuses_after_any_change(asked, path):
    asked.run("verify").expect(0)
    asked.write({path: "x = 3\n"})
    asked.run("done").expect(2, "changed since verify")


def test_done_leaves_staged_and_untracked_work_alone(asked):
    asked.write({"other.txt": "staged\n", "draft.txt": "mine\n"})
    asked.git("add", "other.txt")
    asked.run("verify").expect(0)
    asked.run("done").expect(0, "draft.txt", "does not add them")
    assert committed(asked) == ["a.py"]
    assert asked.git("status", "--porcelain") == "M  other.txt\n?? draft.txt\n"


def test_done_offers_files_changed_since_the_task_began(dwch_project):
    project = dwch_project()
    project.write({"before.txt": ""})
    project.run("ask", "Add a").expect(0)
    project.write({"since.txt": "", ".env": "KEY=1\n"})
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(0)
    project.run("done", answers=["y"]).expect(0, "since.txt")
    assert committed(project) == ["a.py", "since.txt"]


def test_done_asks_before_committing_earlier_hand_edits(dwch_project):
    project = dwch_project({"a.py": "x = 1\n"})
    project.write({"a.py": "x = 1\nmine = 1\n"})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(file("a.py", "x = 2\nmine = 1\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(1, "earlier edits to a.py", "+mine = 1")
    project.write({"a.py": "x = 2\nmine = 12\n"})
    project.run("verify").expect(0)
    project.run("done").expect(1, "earlier edits to a.py")
    project.run("done", "--yes").expect(0)


@pytest.mark.parametrize("way", ["by hand", "pause", "answer"])
def test_earlier_hand_edits_can_stay_out_of_the_commit(dwch_project, way):
    middle = "\n" * 5
    project = dwch_project({"a.py": f"x = 1\n{middle}"})
    project.write({"a.py": f"x = 1\n{middle}mine = 1\n"})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(file("a.py", f"x = 2\n{middle}mine = 1\n")).expect(0)
    if way == "pause":
        project.run("pause").expect(0)
        project.git("stash", "--", "a.py")
        project.run("resume").expect(0)
    elif way == "by hand":
        project.write({"a.py": f"x = 2\n{middle}"})
    project.run("verify").expect(0)
    project.run("done", answers=["y"] * (way == "answer")).expect(0)
    if way == "answer":
        assert (project.read("a.py"), project.git("status", "-s", "a.py")) == (
            f"x = 2\n{middle}mine = 1\n",
            " M a.py\n",
        )
        assert "uncommitted edits to a.py, which this commit lacks" in project.git("log", "-1")
    assert project.git("show", "HEAD:a.py") == f"x = 2\n{middle}"


def test_a_project_in_a_subfolder_commits_only_itself(dwch_project):
    project = dwch_project({"app/src/a.py": "", "elsewhere.txt": ""})
    project.run("init", cwd="app").expect(0)
    project.write({"elsewhere.txt": "mine"})
    project.run("ask", "Add [b]", "a.py", cwd="app/src").expect(0)
    project.clipboard = file("src/[b].py", "")
    for command in ("apply", "verify", "done"):
        project.run(command, cwd="app/src").expect(0)
    assert "app/src/[b].py" in committed(project)
    assert project.git("status", "--porcelain") == " M elsewhere.txt\n"
    project.run("rollback", "--yes", cwd="app").expect(0)
    assert not (project.root / "app/src/[b].py").exists()


def test_a_hook_failure_is_a_verify_failure(dwch_project):
    project = develop(dwch_project(), "a", "b")
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(0)
    hook(project, "print('error: no licence header'); sys.exit(3)")
    project.run("done").expect(1)
    assert "no licence header" in project.clipboard
    state = project.run("status", "--json").json
    assert (state["plan"]["position"], state["failure"]["check_name"], state["verify"]["ok"]) == (0, "git-hook", False)
    assert "?? a.py" in project.git("status", "--porcelain")


def test_a_failed_start_leaves_no_phase_open(dwch_project):
    project = dwch_project({".harness/config.toml": ""})
    hook(project, "sys.exit(1)")
    project.run("start", "Go").expect(2, "git hook")
    assert project.run("status", "--json").json["phase"]["status"] == "closed"


def tidying(path, ending):
    return f"if 'tidy' not in read({path!r}): write({path!r}, '# tidy\\n', 'a'); {ending}"


@pytest.mark.parametrize("ending", ["sys.exit(1)", "os.system('git add a.py')"])
def test_a_formatting_hook_is_verified_and_retried(dwch_project, ending):
    project = develop(dwch_project(), "a", "b")
    hook(project, tidying("a.py", ending))
    project.apply(file("a.py", "x = 1\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0, "a git hook rewrote a.py")
    assert project.git("show", "HEAD:a.py") == "x = 1\n# tidy\n"
    assert project.git("log", "--format=%s").count("task a") == 1
    assert project.git("status", "--porcelain") == ""
    project.run("next").expect(0)
    assert "# tidy" in project.clipboard


def test_a_hook_that_breaks_the_code_commits_nothing(asked):
    hook(asked, "write('a.py', 'def (\\n', 'a'); os.system('git add a.py')")
    asked.run("verify").expect(0)
    asked.run("done").expect(1, "compile: FAIL")
    assert asked.git("log", "--format=%s") == "by hand\n"
    assert "def (" in asked.clipboard


def test_a_kill_during_the_commit_leaves_the_task_open(dwch_project):
    project = develop(dwch_project(), "a", "b")
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(0)
    hook(project, "os.kill(int(read('.git/victim')), 9); sys.exit(1)")
    done = "import os, pathlib, runpy; pathlib.Path('.git/victim').write_text(str(os.getpid()))"
    done += "; runpy.run_module('dwch', run_name='__main__')"
    assert abs(subprocess.run([sys.executable, "-c", done, "done"], cwd=project.root, env=project.env).returncode) == 9
    assert project.run("status", "--json").json["task"] == "a"


def test_accepting_a_failing_check_is_not_called_verified(dwch_project):
    config = check_command("flaky", "import os; exit(os.path.exists('a.py'))")
    config += check_command("slow", "print('1 passed')", slow=True)
    project = develop(dwch_project({".harness/config.toml": config}), "a", "b")
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(1, "slow: skipped")
    project.run("verify", "--only", "slow").expect(0)
    project.run("done").expect(2)
    project.run("done", "--accept-failing", "flakey").expect(2, "did you mean 'flaky'")
    project.apply(block("CALL", "done --accept-failing flaky\n"), "--yes")
    assert "only the person" in project.clipboard
    project.run("done", "--accept-failing", "flaky").expect(0)
    assert "verified" not in project.git("log", "-1", "--format=%B")


@pytest.mark.parametrize("command", ["apply", "done"])
def test_a_task_remembers_its_branch(asked, command):
    asked.run("verify").expect(0)
    asked.git("switch", "-qc", "other")
    asked.clipboard = file("b.py", "")
    asked.run(command).expect(2, "git switch main")
    asked.run("next", "--this-branch").expect(0)
    asked.run("done").expect(0)


@pytest.mark.parametrize("command", [["apply"], ["done"], ["say", "More"]])
def test_at_a_terminal_a_task_can_follow_to_a_new_branch(asked, command):
    asked.run("verify").expect(0)
    asked.git("switch", "-qc", "other")
    asked.clipboard = file("b.py", "")
    asked.run(*command, answers=["n"]).expect(2, "git switch main")
    asked.run(*command, "--yes", answers=[]).expect(2, "git switch main")
    asked.run(*command, answers=["y"]).expect(0, "Carry on with it here, on 'other'?")


def test_a_detached_head_and_a_merge_are_named(asked):
    asked.run("verify").expect(0)
    asked.write({".git/MERGE_HEAD": asked.git("rev-parse", "HEAD")})
    asked.run("done").expect(2, "git merge --abort")
    (asked.root / ".git/MERGE_HEAD").unlink()
    asked.git("switch", "-q", "--detach")
    asked.run("done").expect(2, "detached", "git switch main")


def test_a_missing_git_is_named(asked):
    asked.env["PATH"] = ""
    asked.run("verify").expect(2, "git is not installed")


def test_say_reopens_the_task_just_committed(dwch_project, finish):
    project = develop(dwch_project(), "a", "b")
    project.run("next").expect(0)
    finish(project, file("a.py", "a = 1\n"))
    project.run("say", "Call it alpha").expect(0, "counts for task a")
    assert "Call it alpha" in project.clipboard
    assert "<<<REPLY:" in project.clipboard
    finish(project, file("a.py", "alpha = 1\n"))
    assert subjects(project)[:2] == ["Call it alpha", "task a: applied without tests"]
    assert project.run("status", "--json").json["task"] == "b"
    project.run("revert", "--yes").expect(0)
    assert (project.read("a.py"), project.run("status", "--json").json["task"]) == ("a = 1\n", "b")


def test_say_after_an_ask_makes_a_second_commit(asked, finish):
    asked.run("verify").expect(0)
    asked.run("done").expect(0)
    asked.run("say", "Make it three").expect(0)
    finish(asked, file("a.py", "x = 3\n"))
    assert asked.git("log", "--format=%s") == "Make it three\nDouble x\nby hand\n"


def test_a_question_changes_nothing_during_a_task(asked):
    before = asked.run("status", "--json").json
    asked.run("ask", "--question", "What is in other?").expect(0)
    asked.apply(block("CALL", "read other.txt\n")).expect(0)
    assert "old" in asked.clipboard
    ticket = asked.clipboard[asked.clipboard.rindex("<<<REPLY:") :].partition(">>>")[0] + ">>>\n"
    asked.apply(ticket + file("other.txt", "new\n")).expect(1)
    assert asked.read("other.txt") == "old\n"
    assert asked.run("status", "--json").json == before
    asked.apply(file("a.py", "x = 4\n")).expect(0)


def test_a_baseline_can_come_before_the_first_ask(dwch_project):
    project = dwch_project({"a.py": ""})
    project.run("verify", "--baseline").expect(0, "baseline recorded")
    assert project.git("status", "--porcelain") == ""


def test_an_edit_made_during_a_commit_predates_the_next_task(dwch_project, finish):
    project = develop(dwch_project({"b.py": "b = 0\n"}), "a", "b")
    hook(project, "write('b.py', 'mine = 1\\n', 'a')", "post-commit")
    finish(project, file("a.py", ""))
    (project.root / ".git/hooks/post-commit").unlink()
    project.run("next").expect(0)
    project.apply(file("b.py", "b = 1\nmine = 1\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(1, "earlier edits to b.py")


def test_a_tracked_file_that_is_kept_from_models_can_join_a_commit(dwch_project, finish):
    project = dwch_project({".aiignore": "deps.lock\n", "deps.lock": "one\n"})
    project.run("ask", "Add a").expect(0)
    project.write({"deps.lock": "two\n"})
    finish(project, file("a.py", ""), "--yes")
    assert committed(project) == ["a.py", "deps.lock"]


def test_a_failed_commit_does_not_advance_the_state(dwch_project):
    project = develop(dwch_project(), "a", "b")
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(0)
    hook(project, "sys.exit(1)")
    project.run("done").expect(1)
    state = status(project)
    assert (state["phase"]["status"], state["task"], state["plan"]["frozen"]) == ("open", "a", True)


def test_a_refused_closing_commit_is_not_the_tasks_failure(dwch_project):
    project = develop(dwch_project(), "a")
    hook(project, "sys.exit(read(sys.argv[1]).startswith('chore'))", "commit-msg")
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(2, "git hook")
    assert status(project)["failure"]["count"] == 0
    hook(project, "", "commit-msg")
    project.run("done").expect(0, "closed")
    assert subjects(project)[:2] == ["chore: close phase 01-build-it", "task a: applied without tests"]


@pytest.mark.parametrize("ending", ["sys.exit(1)", "os.system('git add .harness/state.toml')"])
def test_a_hook_may_reformat_dwchs_own_files(dwch_project, finish, ending):
    project = dwch_project()
    hook(project, tidying(".harness/state.toml", ending))
    finish(develop(project, "a"), file("a.py", ""))
    assert project.git("status", "--porcelain") == ""


def test_work_that_a_hook_refuses_can_be_abandoned(dwch_project):
    project = develop(dwch_project(), "a")
    hook(project, "sys.exit(os.system('git diff --cached --quiet a.py') != 0)")
    project.apply(file("a.py", "x = 1\n")).expect(0)
    project.run("abandon", "--yes").expect(0, "left uncommitted, as a git hook refused it: a.py")
    assert project.git("status", "--porcelain") == "?? a.py\n"


def test_done_names_the_files_that_git_ignores(dwch_project, finish):
    project = dwch_project({".gitignore": "build/\n"})
    project.run("ask", "Add two").expect(0)
    finish(project, file("a.py", "") + file("build/b.py", ""), "--yes").expect(0, "git ignores them: build/b.py\n")


@pytest.mark.parametrize("workspace", [True, False])
@pytest.mark.parametrize("command", ["apply", "done", "watch"])
def test_an_older_branch_names_the_one_with_the_task(dwch_project, command, workspace):
    project = dwch_project({CONFIG: ""} if workspace else {})
    project.git("branch", "older")
    develop(project, "a").git("switch", "-q", "older")
    project.clipboard = file("a.py", "")
    project.run(command).expect(2, "git switch main")


def test_status_says_that_the_last_work_was_rolled_back(dwch_project):
    project = dwch_project({"a.py": "x = 1\n"})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(file("a.py", "x = 2\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
    project.run("status").expect(0, "is finished")
    project.run("rollback", "--yes").expect(0)
    project.run("status").expect(0, "was rolled back")


def test_the_question_about_earlier_edits_names_a_secret(dwch_project):
    project = dwch_project({"a.py": "x = 1\n"})
    project.write({"a.py": "x = 1\npassword = 'Zq40-kkd81x'\n"})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(edit("a.py", "x = 1\n", "x = 2\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(1, "a secret among those edits")


def test_rollback_names_what_an_amendment_has_added(dwch_project):
    project = dwch_project({"a.py": "x = 1\n", "notes.md": "a\n"})
    project.run("ask", "Double x", "a.py").expect(0)
    project.apply(file("a.py", "x = 2\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
    project.write({"notes.md": "mine\n"})
    project.git("commit", "-a", "--amend", "--no-edit")
    project.run("rollback", answers=["n"]).expect(1, "also reverts the changes to notes.md")
