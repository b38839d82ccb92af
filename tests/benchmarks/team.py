"""Eight independent tasks against a server that takes 2 s a reply: `--jobs 4` against `--jobs 1`."""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from measure import DWCH, once, report

from agents.scripts import TEAM, build, plan, prepare, task_commits
from dwch.testing import Project
from models.server import ScriptedServer

TASKS = list("abcdefgh")
REPLY_SECONDS = 2


def slow(step):
    def reply(request):
        time.sleep(REPLY_SECONDS)
        return step(request) if callable(step) else step

    return reply


def seconds(jobs):
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
        project = prepare(Project(Path(folder)), server)
        for role, step in {"planner": plan(*TASKS), "executor": build, "supervisor": "[PASS]"}.items():
            server.script(role, slow(step))
        cost = once([DWCH, "team", "Build", *TEAM, "--jobs", str(jobs), "--yes"], project.root, project.env)
        assert task_commits(project) == TASKS
        return cost.seconds


if __name__ == "__main__":
    report("team, 8 tasks: --jobs 4 / --jobs 1 (s)", seconds(4), seconds(1), 0.4)
