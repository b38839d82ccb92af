"""A contract holds an executor too, from its first prompt to the merge."""

import pytest

from models.server import ScriptedServer
from support import block, edit, file

SPAWN = ("spawn", "Tidy up.", "--provider", "local", "--model", "coder")
INSIDE = edit("src/a.txt", "old\n", "new\n")


@pytest.fixture
def server(project):
    with ScriptedServer() as server:
        server.serve(project, "coder", settings="retries = 0\n")
        yield server


def test_it_is_told_the_contract_held_to_it_and_asked_about_once(project, server, start, audited):
    start("--allow", "/src/", "--forbid", "/docs/")
    server.script("coder", block("CALL", "read docs/d.txt\nread .env\n"), file("test/new.txt", "x\n"), INSIDE, "done")
    project.run(*SPAWN, answers=["y"]).expect(0, "[completed] done", "+new")
    assert all("Write only: /src/" in request.prompt for request in server.requests)
    assert "the contract forbids" in server.requests[1].prompt
    assert "COLOUR" not in server.requests[-1].conversation
    assert "outside the contract" in server.requests[2].prompt
    assert project.read("src/a.txt") == "new\n"
    assert not (project.root / "test/new.txt").exists()
    assert [approval["granted"] for approval in audited("approval")] == [True]
    assert audited("change")[-1]["origin"] == "executor"


@pytest.mark.parametrize("options", [(), ("--approve", "DELETE")])
def test_its_work_stays_out_unless_approved(project, server, start, options):
    start(*options)
    server.script("coder", INSIDE + block("DELETE:test/t.txt"), "done")
    project.run(*SPAWN).expect(1, "not approved")
    assert project.read("src/a.txt") == project.read("test/t.txt") == "old\n"


def test_yes_approves_no_script_and_does_not_lift_deny(project, server, start, configure, tmp_path):
    start()
    server.script("coder", block("RUN", f"echo x > {tmp_path / 'ran'}\n"), "done")
    project.run(*SPAWN, "--yes")
    assert "did not approve" in server.requests[1].prompt
    assert not (tmp_path / "ran").exists()
    configure('approval_mode = "deny"', committed=True)
    server.script("coder", INSIDE, "done")
    project.run(*SPAWN, "--yes")
    assert "'deny'" in server.requests[-1].prompt
    assert project.read("src/a.txt") == "old\n"
