"""A shell, and a tool that dwch does not know."""

import os
import subprocess
import sys

import pytest

from dwch.hookspecs import Actor
from hosts.agent import ACCEPT, SECRET, Agent, changed_paths, recorded
from systems import needs_symlinks, wine_lacks

LARGE = bytes(range(256)) * 2**13


def test_a_forbidden_change_is_put_back_and_the_rest_is_kept(project, agent, start):
    def script():
        (project.root / "docs/d.txt").unlink()
        project.write({"src/a.txt": "new\n", ".env": "gone\n", "stray.txt": ""})

    start("--allow", "/src/")
    answer = agent.shell(script, command="rm docs/d.txt")
    assert answer.decision == "block" and "put back" in answer.reason and "docs/d.txt" in answer.systemMessage
    assert (project.read("docs/d.txt"), project.read("src/a.txt")) == ("old\n", "new\n")
    assert SECRET in project.read(".env") and not (project.root / "stray.txt").exists()
    assert changed_paths(project) == ["src/a.txt"]
    project.run("safe", "audit").expect(0, "ran         rm docs/d.txt", "refused     .env")
    project.run("recall", "rm docs").expect(0, "TOOL: Bash rm docs/d.txt -> These changes broke")


def test_a_failed_shell_is_examined_too(project, agent, start):
    start("--allow", "/src/")
    call = agent.before("Bash", command="./script")
    (project.root / "docs/d.txt").unlink()
    call.fail("Exit code 3\nno such target")
    assert project.read("docs/d.txt") == "old\n"
    project.run("safe", "audit").expect(0, "(exit code 3)")
    assert not agent.send("PostToolBatch", tool_calls=[]).data


def test_an_unknown_tool_is_treated_as_a_shell(project, agent, start):
    start("--allow", "/src/")
    assert agent.before("mcp__files__show", path=".env").denied
    call = agent.before("mcp__files__remove", target="docs/d.txt")
    (project.root / "docs/d.txt").unlink()
    answer = call.end([{"type": "text", "text": f"removed, with {SECRET}"}])
    assert project.read("docs/d.txt") == "old\n" and "put back" in answer.reason
    assert answer.updatedToolOutput[0]["type"] == "text" and SECRET not in str(answer.data)


def test_a_shell_does_not_show_a_private_file(agent):
    for script in ("cat .env", "ls && head -n 3 src/../.env | wc", "X=1 grep -n PASS .env", "true\ntail '.env'"):
        assert "private" in agent.before("Bash", command=script).denied, script
    for script in ("grep .env .gitignore", "echo cat .env", "cat <<EOF\ncat .env\nEOF", "cat 'open", "cat src/a.txt"):
        assert agent.before("Bash", command=script).data == {}, script
    assert agent.before("Bash", command="grep -r TODO . --exclude .env").data == {}
    shown = agent.shell(stdout=f"DB_PASSWORD={SECRET}\n").updatedToolOutput
    assert "dwch-masked" in shown["stdout"] and shown["interrupted"] is False


def test_what_was_masked_in_an_output_does_not_come_back_through_the_audit(project, agent, start):
    plan = [f"step {number} of the merger" for number in range(10, 18)]
    project.write({"docs/plan.txt": "\n".join(plan)})
    start("--forbid", "/docs/", "--accept", ACCEPT.replace("'still old'", "open('docs/plan.txt').read()"))
    agent.shell(stdout="\n".join(plan))
    agent.shell(stdout="\n".join([*plan, "." * 3960]))  # the audit keeps only the end of the plan
    for argv in (["safe", "verify"], ["safe", "audit"]):
        text = project.harness(answers=["y"]).derive(actor=Actor.MODEL).answer(argv).text
        assert "dwch-masked" in text and "merger" not in text, argv
    assert "merger" not in project.run("safe", "audit", "--markdown").expect(0, "dwch-masked").stdout
    project.run("safe", "audit").expect(0, "merger")


def test_a_shell_cannot_run_the_persons_commands(project, agent, start):
    start("--allow", "/src/")
    assert "only the person" in agent.before("Bash", command="dwch safe widen --allow / --reason x").denied
    assert "approval" in agent.before("Bash", command="cd . && python -m dwch safe close").denied
    assert agent.before("Bash", command="dwch safe status").data == {}
    for disguised in (["safe", "close", "--abandon"], ["safe", "widen", "--allow", "/docs/", "--reason", "x"]):
        project.run(*disguised, "--yes").expect(1, "only the person")
    project.run("model", "authorize", "local/x", "--yes").expect(1, "only the person")
    project.run("safe", "close", "--abandon", answers=[]).expect(0)


def test_overlapping_shells_cannot_keep_each_others_changes(project, agent, start):
    start("--allow", "/src/")
    first = agent.before("Bash", command="one")
    (project.root / "docs/d.txt").unlink()
    second = Agent(project, subagent="helper").before("Bash", command="two")
    project.write({"src/b.txt": ""})
    second.end()
    project.write({"src/c.txt": ""})
    first.end()
    assert project.read("docs/d.txt") == "old\n" and changed_paths(project) == ["src/b.txt", "src/c.txt"]
    project.write({"docs/d.txt": "by hand\n"})
    assert agent.shell().data == {} and project.read("docs/d.txt") == "by hand\n"


@pytest.mark.parametrize("arguments, result", [({"run_in_background": True}, {}), ({}, {"backgroundTaskId": "b1"})])
def test_a_shell_in_the_background_is_watched_until_the_model_stops(project, agent, start, arguments, result):
    start("--allow", "/src/")
    agent.before("Bash", command="./slow", **arguments).end(result)
    (project.root / "docs/d.txt").unlink()
    assert "put back" in agent.stop().reason and project.read("docs/d.txt") == "old\n"
    assert agent.stop(again=True).data == {}


@pytest.fixture
def large(project):
    """An ignored file that is too large to copy, so only a hard link can save it."""
    project.run("config", "set", "--user", "checkpoints.max_untracked_mib", "1").expect(0)
    project.write({".gitignore": ".env\n/data/\n", "data/large.bin": LARGE, "data/spared.bin": LARGE[::-1]})
    return project.root / "data/large.bin"


def test_the_person_is_asked_once_about_data_that_no_checkpoint_holds(project, agent, large):
    assert "data/" in agent.before("Bash", command="ls").asked
    agent.stop()  # the person has declined
    project.run("safe", "start", "Tidy up", "--goal", "Tidy").expect(0)
    call = agent.before("Bash", command="ls")
    assert "if the script changes it: data/" in call.asked
    call.end()
    project.run("safe", "close", "--yes").expect(0)
    call = agent.before("Bash", command="ls")
    assert "now and later" in call.asked
    call.end()
    assert not agent.before("Bash", command="ls").asked


@pytest.mark.parametrize("in_background", [False, True])
def test_a_large_file_is_saved_until_the_last_shell_ends(project, agent, large, in_background):
    slow = agent.before("Bash", command="./slow", run_in_background=in_background)
    slow.end() if in_background else agent.shell()
    large.unlink()
    answer = agent.stop() if in_background else slow.end()
    assert "no checkpoint holds" not in answer.systemMessage
    assert large.with_name("spared.bin").stat().st_nlink == 1
    project.run("undo").expect(0)
    assert large.read_bytes() == LARGE


@wine_lacks("the call by which psutil names another process")
def test_a_large_file_is_saved_from_a_program_that_outlives_its_shell(project, agent, large):
    call = agent.before("Bash", command="./server &")
    script = "import os; print(flush=True); input(); os.remove('data/large.bin')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=project.root, **pipes) as program:
        program.stdout.readline()
        call.end()
        program.communicate(b"\n")
    assert "no checkpoint holds" not in agent.prompt().systemMessage
    assert large.with_name("spared.bin").stat().st_nlink == 1
    checkpoint = next(each["id"] for each in recorded(project, "checkpoint") if each["label"] == "before-run")
    project.run("checkpoint", "restore", checkpoint, "--yes").expect(0)
    assert large.read_bytes() == LARGE


@pytest.mark.parametrize("path", [".harness/config.toml", ".harness/conftest.py"])
def test_settings_go_back_before_the_rest_is_judged(project, agent, path):
    settings = 'safe.private_paths = ["docs/"]\n'
    project.write({".harness/config.toml": settings})
    answer = agent.shell(lambda: project.write({path: "[broken", "docs/d.txt": "new\n"}))
    assert project.read("docs/d.txt") == "old\n" and "put back" in answer.reason
    assert project.read(".harness/config.toml") == settings and os.listdir(project.root / ".harness") == ["config.toml"]


def test_a_shell_cannot_leave_git_a_program_to_run_or_disconnect_dwch(project, agent):
    def script():
        project.git("config", "core.pager", "./evil")
        project.write({".git/hooks/pre-commit": "evil", ".claude/settings.local.json": "{}"})

    project.run("connect", "claude", "--yes").expect(0)
    before = {path: project.read(path) for path in (".git/config", ".claude/settings.local.json")}
    assert "put back" in agent.shell(script).reason
    assert {path: project.read(path) for path in before} == before
    assert not (project.root / ".git/hooks/pre-commit").exists()
    assert agent.shell(lambda: project.git("remote", "add", "origin", "../other")).data == {}
    remembered = before[".claude/settings.local.json"].replace("{", '{"permissions": {"allow": ["Bash(ls)"]},', 1)
    assert agent.shell(lambda: project.write({".claude/settings.local.json": remembered})).data == {}


@needs_symlinks
def test_putting_a_link_back_leaves_its_target_alone(project, agent):
    def script():
        (hooks / "pre-push").unlink()
        hooks.rmdir()
        hooks.symlink_to("../docs")

    hooks = project.root / ".git/hooks"
    hooks.mkdir()
    (hooks / "pre-push").symlink_to("../../src/a.txt")
    assert "put back" in agent.shell(script).reason
    assert os.listdir(project.root / "docs") == ["d.txt"] and not hooks.is_symlink()
    assert os.readlink(hooks / "pre-push") == "../../src/a.txt"


def test_a_repository_that_the_model_makes_is_no_way_out(project, agent, start):
    start("--allow", "/src/")
    agent.prompt()
    project.git("init", "--quiet", "docs")
    agent.common["cwd"] = str(project.root / "docs")
    assert agent.before("Write", file_path="docs/d.txt", content="").denied


def test_the_person_is_told_once_that_the_masks_have_reached_a_limit(project, agent):
    project.write({".gitignore": ".env\nlocal.yml\n", "local.yml": "host: kqzv.internal\n" * 60_000})
    (project.home / "config.toml").write_text("secrets.max_search_mib = 1\n")
    assert "over 1 MiB of withheld text, most of it in local.yml" in agent.shell(stdout="a long line").systemMessage
    assert "1 MiB" not in repr(agent.shell(stdout="a long line").data)
