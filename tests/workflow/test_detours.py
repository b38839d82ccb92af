"""Ways through when the work leaves the straight line."""

import tomllib

import pytest
from tokenizers import Tokenizer, models

from support import check_command, develop, file, plan
from workflow.helpers import deviation, hook, status, subjects

PLAN, CONFIG = ".harness/plan.toml", ".harness/config.toml"


def test_a_refused_closing_commit_is_not_the_tasks_failure(dwch_project):
    project = develop(dwch_project(), "a")
    hook(project, '! grep -q "^chore" "$1"', "commit-msg")
    project.apply(file("a.py", "")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(2, "git hook")
    assert status(project)["failure"]["count"] == 0
    hook(project, "true", "commit-msg")
    project.run("done").expect(0, "closed")
    assert subjects(project)[:2] == ["chore: close phase 01-build-it", "task a: applied and verified"]


@pytest.mark.parametrize("ending", ["exit 1", "git add .harness/state.toml"])
def test_a_hook_may_reformat_dwchs_own_files(dwch_project, finish, ending):
    project = dwch_project()
    hook(project, f"grep -q tidy .harness/state.toml && exit 0; echo '# tidy' >> .harness/state.toml; {ending}")
    finish(develop(project, "a"), file("a.py", ""))
    assert project.git("status", "--porcelain") == ""


def test_a_formatting_hook_does_not_block_a_rollback(asked):
    hook(asked, "grep -q tidy a.py && exit 0; echo '# tidy' >> a.py; exit 1")
    asked.run("verify").expect(0)
    asked.run("done").expect(0)
    asked.run("rollback", "--yes").expect(0)
    assert (asked.read("a.py"), asked.git("status", "--porcelain")) == ("x = 1\n# tidy\n", "")


def test_work_that_a_hook_refuses_can_be_abandoned(dwch_project):
    project = develop(dwch_project(), "a")
    hook(project, "! git diff --cached --name-only | grep -q a.py")
    project.apply(file("a.py", "x = 1\n")).expect(0)
    project.run("abandon", "--yes").expect(0, "left uncommitted, as a git hook refused it: a.py")
    assert project.git("status", "--porcelain") == "?? a.py\n"


def test_done_names_the_files_that_git_ignores(dwch_project, finish):
    project = dwch_project({".gitignore": "build/\n"})
    project.run("ask", "Add two").expect(0)
    finish(project, file("a.py", "") + file("build/b.py", "")).expect(0, "git ignores them: build/b.py\n")


@pytest.mark.parametrize("workspace", [True, False])
@pytest.mark.parametrize("command", ["apply", "done", "watch"])
def test_an_older_branch_names_the_one_with_the_task(dwch_project, command, workspace):
    project = dwch_project({CONFIG: ""} if workspace else {})
    project.git("branch", "older")
    develop(project, "a").git("switch", "-q", "older")
    project.clipboard = file("a.py", "")
    project.run(command).expect(2, "git switch main")


def test_say_after_rollbacks_means_the_reopened_task(dwch_project, finish):
    project = develop(dwch_project(), "a", "b", "c")
    for name in ("a.py", "b.py"):
        finish(project, file(name, ""))
    for _ in range(2):
        project.run("rollback", "--yes").expect(0)
    assert project.run("say", "Again", "--json").json["task"] == "a"


def test_planning_that_was_rolled_back_must_be_verified_again(dwch_project, finish):
    project = dwch_project({CONFIG: ""})
    project.run("start", "Plan").expect(0)
    finish(project, file(PLAN, plan("a")))
    project.run("rollback", "--yes").expect(0, "rolled back task planning")
    project.run("done").expect(2, "has not passed verify")


def test_a_rollback_keeps_a_plan_adopted_since(dwch_project, finish):
    project = develop(dwch_project(), "a", "b")
    finish(project, file("a.py", ""))
    project.write({PLAN: plan("a", "c", version=2)})
    project.run("replan").expect(0)
    project.run("rollback", "--yes").expect(0)
    state = status(project)
    assert (state["task"], state["plan"]["version"]) == ("a", 2)


def test_follow_ups_outlast_a_changed_plan(dwch_project, finish):
    project = develop(dwch_project(), "a", "b")
    finish(project, deviation("a", "blocker"))
    project.write({PLAN: plan("a", "b", version=2)})
    project.run("replan").expect(0, "to do: b, a-follow-up\n")
    finish(project, file("b.py", ""))
    project.apply(deviation("a-follow-up", "assumption")).expect(0)
    project.run("verify").expect(1, "missing written: a.py")
    finish(project, file("a.py", ""))
    project.write({PLAN: plan("a", "b", "c", version=3)})
    project.run("replan").expect(0, "to do: c\n")


def test_a_task_is_no_follow_up_for_its_name_alone(dwch_project, finish):
    project = develop(dwch_project(), "mail-follow-up", "b")
    finish(project, deviation("mail-follow-up", "blocker"))
    assert status(project)["task"] == "b"
    project.write({PLAN: plan("b", "b-follow-up")})
    project.run("replan").expect(2, "'b-follow-up' is kept")


def test_a_local_plan_can_be_written_by_hand(dwch_project):
    project = dwch_project()
    project.run("init", "--local").expect(0)
    project.run("start", "Plan").expect(0)
    project.write({PLAN: plan("a")})
    project.run("verify").expect(0)
    project.run("done").expect(0, "frozen plan v1")


def test_a_broken_plan_does_not_block_the_way_out(dwch_project, finish):
    project = develop(dwch_project(), "a", "b")
    finish(project, file("a.py", ""))
    project.write({PLAN: "[["})
    project.run("next").expect(2, "not valid TOML")
    project.run("abandon", "--yes").expect(0)


@pytest.fixture
def red(dwch_project):
    project = dwch_project({CONFIG: check_command("suite", "exit('error: old')")})
    project.run("ask", "Add a").expect(0)
    project.apply(file("a.py", "")).expect(0)
    return project


def test_the_person_is_told_once_how_to_pass_an_old_failure(red):
    red.run("verify").expect(1, "dwch done --accept-failing suite")
    assert "--accept-failing" not in red.clipboard
    assert "--accept-failing" not in red.run("verify").expect(1).stderr
    assert "in a row" not in red.run("done", "--accept-failing", "suite").expect(0).stderr


def test_one_failing_check_leaves_a_hint_to_paste(red):
    red.run("verify", "--only", "suite").expect(1)
    assert "error: old" in red.clipboard


@pytest.mark.parametrize("template", ["", "{id:d}", "{id!x}", "{id:{0}}", "{"])
def test_a_template_that_cannot_be_filled_is_refused_early(dwch_project, template):
    project = dwch_project({CONFIG: f'[commit]\ntemplate = "{template}"\n'})
    project.run("ask", "Add a").expect(2, "commit.template")


def test_a_faulty_tokenizer_does_not_get_into_the_config(dwch_project):
    project = dwch_project({"bad.json": "{}", "good.json": Tokenizer(models.WordLevel({"?": 0}, "?")).to_str()})
    project.run("init", "--tokenizer", "bad.json").expect(2, "bad.json")
    project.run("init", "--tokenizer", "good.json").expect(0, "exact")
    project.write({CONFIG: "not [ toml"})
    project.run("init", "--force", "--tokenizer", "good.json").expect(0, "exact")
    assert tomllib.loads(project.read(CONFIG))["tokenizer"]["source"] == "./good.json"


def test_a_committed_workspace_is_not_called_local(dwch_project):
    develop(dwch_project(), "a").run("init", "--force", "--local").expect(2, "git tracks")
