"""Replies for scripted agents, and what the tests look at afterwards."""

import json
import re
import subprocess
import sys

from support import block

TEAM = ("--planner", "local/planner", "--executor", "local/executor", "--supervisor", "local/supervisor")
# It fails where any module says BROKEN, and where both halves of a clash have met.
CHECK = """\
import pathlib, sys
text = "".join(path.read_text() for path in pathlib.Path("src").glob("*.py"))
print("looked at", text.count("\\n"), "lines")
fault = "a module is broken" if "BROKEN" in text else "left meets right" if "LEFT" in text and "RIGHT" in text else 0
sys.exit(fault or print("1 passed"))
"""


def plan(*tasks: str, version: int = 1) -> str:
    """Each task is its id, then the ids that it depends on. It owns `src/ID.py`."""
    tables = [f"[meta]\nversion = {version}\n"]
    for name, *after in map(str.split, tasks):
        lists = f'files = ["src/{name}.py"]\nacceptance = ["{name} is set"]\ndepends_on = {json.dumps(after)}'
        tables.append(f'[[tasks]]\nid = "{name}"\ntitle = "Build {name}"\ngoal = "Set {name}."\n{lists}\n')
    return block("FILE:.harness/plan.toml", "\n".join(tables))


def task_of(request) -> str:
    return re.search(r"Current task: (\w+)", request.body["messages"][0]["content"])[1]


def build(request, value: str = "done") -> str:
    """An executor that writes its task's file, and then reports."""
    name = task_of(request)
    return block(f"FILE:src/{name}.py", f'{name} = "{value}"\n') if request.turn == 1 else f"done: {name} is set"


def prepare(project, server, settings: str = ""):
    """An initialised project with one check, and a team that gets everything right."""
    server.serve(project, "planner", "executor", "supervisor", "reviewer", settings=f"retries = 0\n{settings}")
    project.run("init").expect(0)
    command = json.dumps([sys.executable, "check.py"])
    config = f'[verify]\ncommands = [{{ name = "modules", command = {command} }}]\n'
    project.write({"check.py": CHECK, ".harness/config.toml": config})
    project.commit()
    server.script("executor", build)
    server.script("supervisor", "[PASS]")
    server.script("reviewer", "[PASS]")
    return project


def start(project, *args: str, **options) -> subprocess.Popen:
    command = [sys.executable, "-m", "dwch", *args]
    return subprocess.Popen(command, cwd=project.root, env=project.env, stdin=subprocess.DEVNULL, **options)


def task_commits(project) -> list[str]:
    return re.findall(
        r"^task (?!planning)(\w+): applied (?:and verified|without tests)$",
        project.git("log", "--reverse", "--format=%s"),
        re.M,
    )


def leftovers(project) -> list:
    return [*project.git("worktree", "list").splitlines()[1:], *project.root.glob(".git/**/worktrees/*")]
