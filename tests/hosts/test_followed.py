"""Claude Code sends the changed lines of a file that the model has used, and no hook can mask them."""

import re

import pytest

from hosts.agent import SECRET, Agent

FILLER = "".join(f"x{number} = {number}\n" for number in range(20))
TEXT = f'LOGIN = "{SECRET}"\n{FILLER}'


def request(agent):
    return agent.send("PostToolBatch", tool_calls=[]).reason


def test_a_change_near_a_masked_secret_stops_the_conversation(project, agent, tmp_path):
    project.write({"src/c.py": TEXT})
    (read := agent.before("Read", file_path="src/c.py")).end(TEXT)
    project.write({"src/c.py": (text := TEXT.replace("x8 = 8", "x8 = 80"))})
    assert not request(agent)
    edit = agent.before("Edit", file_path="src/c.py", old_string="x0 = 0", new_string="x0 = 1 ")
    project.write({"src/c.py": (text := text.replace("x0 = 0", "x0 = 1"))})
    edit.end({})
    assert not request(agent)
    (transcript := tmp_path / "fork.jsonl").write_text(read.id)
    (fork := Agent(project, session="fork")).send("SessionStart", source="fork", transcript_path=str(transcript))
    project.write({"src/c.py": text.replace("x7 = 7", "x7 = 70")})
    assert "src/c.py" in request(agent) and "src/c.py" in request(fork)
    assert not request(Agent(project, session="after /clear"))
    word = re.search(r"rewound-\w+", agent.prompt().reason)[0]
    assert not agent.prompt(word).decision and not request(agent)


def test_the_person_fills_in_a_secret_but_the_models_own_sample_is_none(project, agent):
    agent.write("src/c.py", "password='hunter22x'\nlogin=''\n")
    project.write({"src/c.py": 'password = "hunter22x"\nlogin = ""\n'})
    assert not request(agent)
    project.write({"src/c.py": f'password = "hunter22x"\nlogin = "{SECRET}"\n'})
    assert "src/c.py" in (reason := agent.prompt().reason) and SECRET not in reason


@pytest.mark.parametrize("line, stops", [("x1", True), ("x15", False)])
def test_a_formatter_may_be_faster_than_the_hook_after_an_edit(project, agent, line, stops):
    project.write({"src/c.py": TEXT})
    edit = agent.before("Edit", file_path="src/c.py", old_string=f"{line} = ", new_string=f"{line}=")
    project.write({"src/c.py": TEXT})
    edit.end({})
    assert bool(request(agent)) == stops


@pytest.mark.parametrize("how", ["read", "attached"])
def test_a_file_that_held_no_secret_is_followed_too(project, agent, how):
    project.write({"src/c.py": FILLER})
    agent.before("Read", file_path="src/c.py").end(FILLER) if how == "read" else agent.prompt("Look at @src/c.py")
    project.write({"src/c.py": f"{FILLER}y = 1\n"})
    assert not request(agent)
    project.write({"src/c.py": TEXT})
    assert "src/c.py" in request(agent)


def test_a_compaction_waits_while_a_recent_file_holds_a_secret(project, agent):
    project.write({"src/c.py": TEXT} | {f"src/{number}.py": FILLER for number in range(10)})
    agent.before("Read", file_path="src/c.py").end(TEXT)
    assert "src/c.py" in (reason := agent.send("PreCompact", trigger="auto").reason) and SECRET not in reason
    assert not request(agent)
    for number in range(10):
        agent.before("Read", file_path=f"src/{number}.py").end(FILLER)
    assert not agent.send("PreCompact", trigger="auto").reason
