"""The watch loop with an API in the person's place."""

import pytest

from agents.scripts import plan, prepare, task_commits
from models.server import events
from support import block

RUN = ("run", "--provider", "local", "--model", "executor")


def module(name, value="done"):
    return block(f"FILE:src/{name}.py", f'{name} = "{value}"\n')


@pytest.fixture
def project(dwch_project, server):
    project = prepare(dwch_project(), server, "[agents]\nmax_turns = 5\n")
    project.run("start", "Two modules").expect(0)
    return project


def test_it_plans_mends_and_commits(project, server):
    def truncated(request):
        request.stream(*events(module("truncated"), "length"))

    server.script("executor", plan("a", "b"), module("a", "BROKEN"), module("a"), truncated, module("b"))
    project.run(*RUN, "--yes").expect(0)
    assert "a module is broken" in server.requests[2].prompt
    assert task_commits(project) == ["a", "b"]
    assert sorted(path.name for path in project.root.glob("src/*")) == ["a.py", "b.py"]


@pytest.mark.parametrize("reply", [block("CALL", "log\n"), "I would rather chat."])
def test_it_stops_at_the_cap(project, server, reply):
    server.script("executor", reply)
    project.run(*RUN).expect(1)
    assert len(server.requests) <= 5


def test_an_unauthorised_model_causes_no_connection(project, server):
    project.run(*RUN[:-1], "other").expect(1, "dwch model authorize local/other")
    assert server.connections == 0
