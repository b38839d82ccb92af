"""Where dwch cannot put a shell's change back by itself, it stops until the person has decided."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from hosts.agent import SECRET, Agent
from support import block
from systems import wine_lacks

needs_names = wine_lacks("the call by which psutil names another process")


@contextmanager
def server(project, agent, work="pass", **options):
    """A program that a shell leaves behind. It does its work when the block ends."""
    call = agent.before("Bash", command="./server &")
    command = [sys.executable, "-c", f"print(flush=True); input(); {work}"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **{"cwd": project.root, **options}, **pipes) as program:
        try:
            program.stdout.readline()
            assert call.end().data == {}
            yield program
        finally:
            program.communicate(b"\n")


def commit(project, files):
    project.write(files)
    project.git("add", "--force", *files)
    project.git("commit", "-qm", "Work")


@needs_names
def test_a_programs_late_change_stops_everything_until_it_is_put_back(project, agent, start):
    start("--allow", "/src/")
    work = f"[open(f'{project.root.as_posix()}/{{p}}', 'w').write('late') for p in ('docs/d.txt', 'src/a.txt')]"
    elsewhere = {"cwd": project.root.parent, "env": os.environ | {"OLDPWD": str(project.root)}}  # as after `cd ..`
    with server(project, agent, work, **elsewhere) as program:
        assert agent.stop().data == {}
    assert f"(process {program.pid})" in agent.before("Bash", command="git push").denied
    assert "docs/d.txt" in agent.before("Read", file_path="src/a.txt").denied
    assert not (stop := agent.stop()).decision and "not verified" in stop.systemMessage
    assert "dwch safe recover" in agent.prompt(code=2).stderr
    project.run("safe", "close").expect(1, "docs/d.txt")
    project.run("safe", "recover", answers=["y"]).expect(0, "-late", "put back docs/d.txt")
    assert (project.read("docs/d.txt"), project.read("src/a.txt")) == ("old\n", "late")
    project.write({"docs/d.txt": "by hand\n"})  # with no program left, this is the person's
    assert not agent.prompt().systemMessage and agent.shell().data == {}


@needs_names
def test_beside_a_server_only_a_protected_edit_costs_the_person_one_command(project, agent):
    project.run("ask", "A goal", "--only").expect(0)
    with server(project, agent) as program:
        project.clipboard = block("FILE:src/new.txt", "new\n")
        for command in (["apply"], ["verify"], ["done", "--yes"], ["ask", "Another goal", "--only"]):
            project.run(*command).expect(0)
        project.write({".env": "PORT=1\n", "src/b.txt": "by hand\n"})
        assert "since it began: .env (" in agent.prompt(code=2).stderr
        project.run("safe", "recover", "--keep").expect(0, "kept .env")
        assert not agent.prompt().systemMessage and program.poll() is None and project.read(".env") == "PORT=1\n"
        project.write({".env": "PORT=2\n"})
        agent.prompt(code=2)


def test_the_changes_of_an_interrupted_call_are_put_back_with_the_settings(project, agent):
    agent.before("Bash", command="./slow")
    project.write({".env": "gone\n", ".git/hooks/pre-commit": "evil", ".harness/config.toml": "# other\n"})
    for _ in range(2):
        assert ".git/hooks/pre-commit, .harness/config.toml, .env" in agent.prompt(code=2).stderr
    project.run("safe", "recover", answers=["y"]).expect(0, "-evil")
    assert SECRET in project.read(".env") and not list(project.root.glob(".git/hooks/pre-commit"))
    assert not (project.root / ".harness/config.toml").exists() and not agent.prompt().decision


def test_after_a_killed_host_the_contract_does_not_close_over_a_forbidden_change(project, agent, start):
    start("--allow", "/src/")
    with subprocess.Popen([sys.executable, "-c", ""]) as host:
        project.env["DWCH_HOST_PID"] = str(host.pid)
    agent.before("Bash", command="./slow")
    project.write({"docs/d.txt": "by hand\n"})
    project.run("safe", "close", answers=[]).expect(1, "docs/d.txt")
    project.run("safe", "recover", "--keep", answers=[]).expect(0)
    assert not Agent(project, session="later").prompt().systemMessage and project.read("docs/d.txt") == "by hand\n"
    project.run("safe", "audit").expect(0, "Keep what has changed")


def test_a_forbidden_commit_stops_the_work_until_it_is_off_the_branch(project, agent, start):
    start("--allow", "/src/")
    answer = agent.shell(lambda: commit(project, {"docs/d.txt": "new\n", "src/a.txt": "new\n"}))
    assert "a commit breaks the path policy" in answer.reason and project.read("docs/d.txt") == "old\n"
    assert "new changes to docs/d.txt since" in agent.before("Bash", command="git push").denied
    project.run("safe", "recover").expect(1, "git reset")
    agent.prompt(code=2)
    project.git("reset", "-q", "HEAD~")
    assert not agent.prompt().systemMessage and project.read("src/a.txt") == "new\n"


@pytest.mark.parametrize("way", ["another branch", "a secret that is removed again"])
def test_a_forbidden_commit_is_found_if_no_file_shows_it(project, agent, start, way):
    def script():
        if way == "another branch":
            project.git("switch", "-qc", "other")
            commit(project, {"docs/d.txt": "new\n"})
            project.git("switch", "-q", "-")
        else:
            project.git("add", "--force", ".env")
            project.git("commit", "-qm", "Add")
            project.git("rm", "-q", "--cached", ".env")
            project.git("commit", "-qm", "Remove")

    start("--allow", "/src/")
    assert "a commit breaks the path policy" in agent.shell(script).reason
    project.run("safe", "recover", "--keep").expect(0, "kept the commits")
    assert agent.shell().data == {}


def test_a_forbidden_change_does_not_stay_staged_but_the_persons_does(project, agent, start):
    start("--allow", "/src/")
    project.write({"mine.txt": "staged\n"})
    project.git("add", "mine.txt")
    files = {"docs/d.txt": "new\n", "docs/e.txt": "", "src/a.txt": "new\n", "mine.txt": "script\n"}
    assert "put back" in agent.shell(lambda: (project.write(files), project.git("add", "docs", "src"))).reason
    assert project.git("status", "--porcelain").splitlines() == ["A  mine.txt", "M  src/a.txt"]


@pytest.mark.parametrize("command, end", [("merge", "--continue"), ("merge", "--abort"), ("rebase", "--continue")])
def test_a_conflict_drops_neither_sides_change_of_a_protected_file(project, agent, command, end):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=project.root, env=project.env | {"GIT_EDITOR": ":"}, check=False)

    commit(project, {".env.theirs": "old\n", ".env.mine": "old\n"})
    project.git("switch", "-qc", "other")
    commit(project, {".env.theirs": "new\n", "src/a.txt": "theirs\n"})
    project.git("switch", "-q", "-")
    commit(project, {"src/a.txt": "mine\n"})
    commit(project, {".env.mine": "new\n"})
    assert agent.shell(lambda: git(command, "other")).data == {}
    assert agent.shell(lambda: (git("add", "--update"), git(command, end))).data == {}
    assert project.read(".env.theirs") == ("old\n" if end == "--abort" else "new\n")
    assert project.read(".env.mine") == "new\n" and not project.git("status", "--porcelain")


def test_a_shell_may_commit_allowed_work_and_the_persons_own_edit(project, agent, start):
    start("--allow", "/src/")
    project.write({"docs/d.txt": "by hand\n"})
    assert (
        agent.shell(lambda: (commit(project, {"src/a.txt": "new\n"}), project.git("commit", "-qam", "All"))).data == {}
    )


@pytest.fixture
def upstream(project, tmp_path):
    """It commits files in the repository from which the project pulls."""

    def upstream(files):
        other = tmp_path / "upstream"
        project.git("clone", "-q", ".", str(other))
        project.git("remote", "add", "origin", str(other))
        for path, text in files.items():
            (other / path).parent.mkdir(exist_ok=True)
            (other / path).write_bytes(text.encode())
        project.git("-C", str(other), "add", "--force", *files)
        project.git("-C", str(other), "-c", "user.name=A", "-c", "user.email=a@b.c", "commit", "-qm", "Theirs")
        return lambda: project.git("pull", "-q", "--rebase", "origin", project.git("branch", "--show-current").strip())

    return upstream


def test_a_pull_of_protected_files_costs_nothing(project, agent, upstream):
    pull = upstream({".env.test": "PORT=1\n", "test.pem": "x\n"})
    commit(project, {"src/a.txt": "mine\n"})
    assert agent.shell(pull).data == {} and not project.git("status", "--porcelain")


@pytest.mark.parametrize("path", [".harness/config.toml", "docs/d.txt"])
def test_a_pull_of_a_guard_or_beyond_the_contract_stays_whole_until_the_person_decides(
    project, agent, start, upstream, path
):
    pull = upstream({path: "# theirs\n"})
    if path == "docs/d.txt":
        start("--allow", "/src/")
    assert f"other versions of protected files: {path}" in agent.shell(pull).reason
    assert agent.before("Read", file_path="src/a.txt").denied
    project.run("safe", "recover").expect(1, "git switch", "--keep")
    project.run("safe", "recover", "--keep").expect(0, path)
    assert project.read(path) == "# theirs\n" and agent.shell().data == {}


def test_a_guard_that_arrives_during_a_shell_stops_the_other_calls(project, agent, upstream):
    pull = upstream({".harness/config.toml": "# theirs\n"})
    agent.before("Bash", command="./slow")
    pull()
    assert "other versions" in agent.before("Read", file_path="src/a.txt").denied
    project.git("reset", "-q", "--hard", "HEAD~")
    assert not agent.before("Read", file_path="src/a.txt").denied


@pytest.mark.parametrize("way", ["an older commit", "a lost edit", "a pushed commit"])
def test_no_other_move_of_the_branch_passes_for_a_pull(project, agent, upstream, way):
    commit(project, {".env.test": "PORT=1\n"})
    commit(project, {".env.test": "PORT=2\n"})
    upstream({".env.test": "PORT=3\n"})
    branch = project.git("branch", "--show-current").strip()
    steps = {
        "an older commit": [("reset", "--hard", "HEAD~")],
        "a lost edit": [("fetch", "origin"), ("reset", "--hard", f"origin/{branch}")],
        "a pushed commit": [("rm", ".env.test"), ("commit", "-m", "Mine"), ("push", "origin", "HEAD:other")],
    }[way]
    if way == "a lost edit":
        project.write({".env.test": "by hand\n"})
    before = project.read(".env.test")
    assert "put back" in agent.shell(lambda: [project.git(*step) for step in steps]).reason
    assert project.read(".env.test") == before
