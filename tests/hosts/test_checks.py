"""The contract's commands run code that the model wrote, so the contract holds for them too."""

import subprocess
import sys

import pytest

from hosts.agent import SECRET
from systems import PYTHON

CACHE = "node_modules/.vite/results.json"
OPTIONS = ("--allow", "/src/", "--accept", f"{PYTHON} src/t.py")


def test_what_the_commands_damage_is_put_back_and_their_pass_does_not_count(project, agent, start):
    project.write({"notes.txt": "mine\n", "local.db": "1", CACHE: "1", ".git/info/exclude": "local.db\nnode_modules\n"})
    start(*OPTIONS)
    writes = "".join(f"open('{path}', 'w').write('junk')\n" for path in (".env", "docs/d.txt", "local.db", CACHE))
    agent.write("src/t.py", f"import os\nos.remove('notes.txt')\n{writes}")
    reason = agent.stop().reason
    assert all(f"{path}: " in reason for path in (".env", "docs/d.txt", "notes.txt"))
    assert "local.db" not in reason and CACHE not in reason
    assert SECRET in project.read(".env") and project.read("docs/d.txt") + project.read("notes.txt") == "old\nmine\n"
    project.run("safe", "close").expect(1, "failed")
    project.run("safe", "audit").expect(0, "docs/d.txt: outside the contract", "local.db (by the checks)")
    assert "overwrote\n\n- `local.db`\n\n" in project.run("safe", "audit", "--markdown").stdout
    agent.write("src/t.py", "pass\n")
    assert not agent.stop().decision
    project.run("safe", "close").expect(0)


@pytest.mark.parametrize("victim", [".env", "docs/d.txt"])
def test_so_it_is_in_a_web_chat(project, start, victim):
    before = project.read(victim)
    project.run("ask", "Add a test").expect(0)
    start(*OPTIONS)
    project.apply(f"<<<FILE:src/t.py>>>\nimport os\n\nos.remove('{victim}')\n<<<END>>>\n").expect(0)
    project.run("verify").expect(1, f"{victim}: ", "put back")
    assert project.read(victim) == before
    project.run("safe", "close").expect(1, "failed")


def test_a_report_is_harmless_even_while_a_program_of_a_shell_runs(project, agent, start):
    start(*OPTIONS)
    agent.write("src/t.py", "open('report.xml', 'a').write('ok')\n")
    servers, command = [], [sys.executable, "-c", "input()"]
    try:
        agent.shell(lambda: servers.append(subprocess.Popen(command, cwd=project.root, stdin=subprocess.PIPE)))
        for content in ("ok", "okok"):
            assert not agent.stop().decision and not agent.prompt().decision
            assert project.read("report.xml") == content
        project.write({"report.xml": "by the server"})
        assert "report.xml" in agent.prompt(code=2).stderr
    finally:
        for server in servers:
            server.communicate(b"\n")


def test_the_checks_may_renew_a_lock_file_outside_the_allowed_paths(project, agent, start):
    project.write({"uv.lock": "old\n"})
    project.commit()
    start("--allow", "/src/", "--accept", f"""{PYTHON} -c "open('uv.lock', 'w').write('new')\"""")
    agent.prompt()
    agent.stop()
    assert not agent.stop(again=True).reason and project.read("uv.lock") == "new"
