"""A result may show some lines of a file, without the file's name or the lines that give a secret away."""

import base64
import random

import pytest

from hosts.agent import Agent
from systems import needs_bash

ROWS = ["name,phone", *(f"Kqzv Mwxh {number},1380013{number:04}" for number in range(20))]
BODY = [base64.b64encode(random.Random(seed).randbytes(48)).decode() for seed in range(6)]
KEY = "\n".join(['KEY = """-----BEGIN PRIVATE KEY-----', *BODY[1:], '-----END PRIVATE KEY-----"""'])
PASSWORD = "vel0city-of-9-otters"


@pytest.fixture
def agent(project):
    project.write({"src/conf.py": f'{KEY}\npassword = "{PASSWORD}"\n', "src/public.txt": BODY[0]})
    project.write({".gitignore": ".env\ndata/\n", "data/people.csv": "\n".join(ROWS)})
    project.git("add", "-A")
    project.git("commit", "-m", "More files")
    return Agent(project)


def grep(agent, path, content):
    before = agent.before("Grep", pattern=".", path=str(agent.project.root / path), output_mode="content")
    return str(before.end({"mode": "content", "content": content, "filenames": []}).updatedToolOutput or content)


def test_a_search_shows_no_row_of_a_copy_or_of_a_saved_result(project, agent):
    copies = dict.fromkeys(["src/fixture.csv", "../user/.claude/projects/p/result.txt"], "\n".join(ROWS))
    agent.shell(lambda: project.write(copies))
    for path in copies:
        assert "Kqzv" not in grep(agent, project.root.joinpath(path).resolve(), f"2:{ROWS[1]}")
    for found in (f"src/fixture.csv:{ROWS[1]}", f"src/fixture.csv\nLine 2: {ROWS[1]}"):
        assert "Kqzv" not in grep(agent, "src", found)


def test_a_line_of_a_private_key_needs_no_file_name(project, agent):
    shown = str(agent.shell(command="./script", stdout=f"{BODY[3]}\n{BODY[0]}\n").updatedToolOutput)
    assert BODY[3] not in shown and BODY[0] in shown
    assert BODY[3] not in grep(agent, "src/conf.py", f"4:{BODY[3]}")


def test_the_files_that_a_call_names_give_their_secrets_away(project, agent):
    assert PASSWORD not in grep(agent, "src/conf.py", PASSWORD)
    assert PASSWORD not in str(
        agent.shell(command="cut -d'\"' -f2 'src/conf.py'", stdout=PASSWORD).updatedToolOutput or PASSWORD
    )
    (outside := project.root.parent / "user/other.py").write_text(KEY.replace(BODY[3], BODY[3][::-1]))
    assert "masked" in agent.before("Read", file_path=str(outside), offset=4).end(BODY[3][::-1]).updatedToolOutput


def test_a_tool_whose_output_no_hook_sees_is_refused(agent):
    assert "run_in_background" in agent.before("Monitor", command="tail -f log", description="log").denied


@needs_bash
def test_so_it_is_with_the_output_of_a_run_block(project, agent):
    project.run("ask", "Look").expect(0)
    project.apply(
        "<<<RUN>>>\nsed -n 4p src/*.py; tail -1 src/conf.py | cut -c13-32\n<<<END>>>\n", answers=["y"]
    ).expect(0)
    [sent] = [text for file in project.root.glob("steps/prompts/*") if "RUN ended" in (text := file.read_text("utf-8"))]
    assert "[dwch-masked:private-key]\n[dwch-masked:password]\n" in sent
