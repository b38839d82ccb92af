"""Everyday scripts touch files that git ignores. Their work stays."""

import os
import subprocess

import pytest

from dwch.builtin_plugins.checkpoints.ignored import choice
from hosts.agent import Agent
from support import block, file
from systems import by_shell

RULES = "build/\nbin/\nnode_modules/\npackage-lock.json\n*.sqlite3\n*.log\n*.o\n/app\n/parser.c\ndata/\n"
IGNORED = {
    "build/index.txt": "a line of the last build\n",
    "bin/tool": "#!/bin/sh\necho the tool\n",
    "node_modules/left/index.js": "module.exports = 1;\n",
    "package-lock.json": '{"lockfileVersion": 2}\n',
    "db.sqlite3": "",
    "server.log": "2026-01-02 10:11:12 Kqzv signed in\n",
    "main.o": b"\0object",
    "app": b"\x7fELF\0program",
    "parser.c": "#include <stdio.h>\nint generated;\n",
    "data/names.txt": "Berta Kqzv of Ulm\n",
}
SCRIPTS = {
    "build": "rm -r build; mv bin/tool src/tool",
    "install": "rm -r node_modules; mkdir node_modules; echo '{}' > package-lock.json",
    "clean": "rm main.o; rm app; rm parser.c; echo '#include <stdio.h>' | tee src/new.c",
    "migrate": "echo table >> db.sqlite3",
    "rotate": "mv server.log server-old.log; cat server-old.log",
}


@pytest.fixture
def project(dwch_project):
    project = dwch_project({".gitignore": RULES, "src/main.c": "#include <stdio.h>\n"})
    project.write(IGNORED)
    project.run("ask", "Tidy", "src/main.c").expect(0)
    return project


def start_contract(project, *options):
    project.run("safe", "start", "Fix", "--goal", "Fix it", "--allow", "src/", "--accept", "exit 0", *options).expect(0)


def in_shell(project, script):
    (agent := Agent(project)).prompt()
    call = agent.before("Bash", command="./script")
    shell = by_shell(["sh", "-ec"], ["powershell", "-NoProfile", "-Command"])
    output = subprocess.check_output([*shell, script], cwd=project.root, text=True)
    return call.end({"stdout": output, "stderr": ""})


@pytest.mark.parametrize("contract", [False, True])
@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_a_run_block_is_left_alone(project, script, contract):
    if contract:
        start_contract(project)
    result = project.apply(block("RUN", f"{script}\n"), "--yes").expect(0)
    assert "recovered" not in result.stderr and "Kqzv" not in project.clipboard


@pytest.mark.parametrize("contract", [False, True])
def test_a_hosts_shell_is_left_alone(project, contract):
    if contract:
        start_contract(project)
    answer = in_shell(project, "; ".join(SCRIPTS.values()))
    assert not answer.reason and not answer.systemMessage and not answer.additionalContext
    assert not (project.root / "app").exists() and "table" in project.read("db.sqlite3")
    if contract:
        project.run("safe", "verify", "--yes").expect(0)
        project.run("safe", "close").expect(0)


def test_under_a_contract_it_can_be_undone(project):
    start_contract(project)
    project.apply(block("RUN", "echo table > db.sqlite3; rm -r data\n"), "--yes").expect(0, "deleted data/names.txt")
    project.run("undo").expect(0)
    assert (project.read("db.sqlite3"), project.read("data/names.txt")) == ("", IGNORED["data/names.txt"])


def test_a_reply_still_cannot_write_it(project):
    start_contract(project)
    project.apply(file("data/new.txt", "x\n"), "--yes").expect(1, "outside the contract")


def test_a_move_that_a_contract_refuses_does_not_lose_a_file_that_no_checkpoint_holds(project, monkeypatch):
    monkeypatch.setattr(choice, "MOST_FILES", 0)
    start_contract(project)
    project.apply(block("RUN", "mv data/names.txt names.txt\n"), "--yes").expect(1, "put back")
    assert project.read("data/names.txt") == IGNORED["data/names.txt"] and not (project.root / "names.txt").exists()


def test_a_moved_file_that_cannot_be_renamed_is_copied_back(project, monkeypatch):
    """As an open file on Windows."""

    def rename(source, target, real=os.rename):
        if str(source).endswith("open.txt"):
            raise PermissionError
        real(source, target)

    monkeypatch.setattr(choice, "MOST_FILES", 0)
    monkeypatch.setattr(os, "rename", rename)
    project.apply(block("RUN", "mv data/names.txt open.txt\n"), "--yes").expect(1, "put back")
    assert project.read("data/names.txt") == IGNORED["data/names.txt"]
