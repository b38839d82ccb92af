"""Claude Code cannot mask the output of a failed call, so no request may carry it."""

import json
import re
import subprocess

import pytest

from hosts.agent import ACCEPT, SECRET, Agent, recorded
from systems import BASH, needs_bash


def leak(agent):
    call = agent.before("Bash", command="./script")
    call.fail(f"Exit code 1\n{SECRET}")
    return call.id


def test_it_stops_every_request_until_the_person_clears_or_has_rewound(project, agent, start):
    start("--accept", ACCEPT)
    harmless = agent.before("Bash", command="./other")
    leak(agent)
    harmless.fail("Exit code 1")
    answers = [agent.send("PostToolBatch", tool_calls=[]), agent.send("PreCompact", trigger="auto")]
    assert not agent.stop().decision
    agent.send("SessionStart", source="resume")
    answers += [agent.prompt(), agent.prompt(), agent.prompt("I have rewound-0")]
    for answer in answers:
        assert answer.decision == "block" and "/clear" in answer.reason and SECRET not in answer.reason
    cleared = Agent(project, session="after /clear")
    assert not cleared.prompt().decision and not cleared.send("PreCompact", trigger="manual").data
    word = re.search(r"rewound-\w+", answers[-1].reason)[0]
    assert word not in answers[0].reason  # that message stays in the conversation
    assert not agent.prompt(f"{word} Go on").decision and not agent.send("PostToolBatch", tool_calls=[]).data
    leak(agent)
    assert agent.prompt(f"{word} Go on").decision == "block"


@pytest.mark.parametrize("copied, decision", [("that call", "block"), ("another call", ""), ("nothing yet", "block")])
def test_a_fork_is_stopped_unless_its_transcript_lacks_the_call(project, agent, tmp_path, copied, decision):
    call, fork, transcript = leak(agent), Agent(project, session="fork"), tmp_path / "fork.jsonl"
    if copied != "nothing yet":
        transcript.write_text(json.dumps({"role": "assistant", "id": call if copied == "that call" else "other"}))
    assert not fork.send("SessionStart", source="fork", transcript_path=str(transcript)).data
    assert fork.prompt().decision == decision


def test_a_subagent_with_such_output_is_not_resumed(project, agent):
    assert not agent.before("SendMessage", to="helper", message="Go on").denied
    leak(helper := Agent(project, subagent="a1"))
    assert helper.send("PostToolBatch", tool_calls=[]).decision == "block"
    assert not agent.send("PostToolBatch", tool_calls=[]).data and not agent.prompt().decision
    assert "Start a new one" in agent.before("SendMessage", to="helper", message="Go on").denied


def test_output_that_dwch_could_not_examine_stops_the_conversation_too(project, agent):
    call, settings = agent.before("Bash", command="./script"), project.home / "config.toml"
    settings.write_text("[broken")
    agent.send("PostToolUseFailure", code=2, tool_name="Bash", tool_input={}, tool_use_id=call.id, error=SECRET)
    settings.write_text("")
    assert agent.prompt().decision == "block"


def test_a_host_that_can_mask_a_failed_call_is_not_stopped(project, agent, start):
    start("--accept", ACCEPT)
    call = {"tool_name": "mcp__db__query", "tool_input": {}, "tool_response": f"cannot log in with {SECRET}"}
    event = {**agent.common, "hook_event_name": "PostToolUseFailure", **call}
    answer = json.loads(project.run("hook", "dsh", stdin=json.dumps(event).encode()).expect(0).stdout or "{}")
    assert SECRET not in answer["hookSpecificOutput"]["updatedToolOutput"]
    assert "still old" in agent.stop().reason


@needs_bash
@pytest.mark.parametrize("script, code", [("tr a a < .env; (exit 3)", 3), ("set -eu; tr a a < .env; false; true", 1)])
def test_a_failed_command_arrives_as_a_result_that_can_be_masked(project, agent, tmp_path, script, code):
    (preamble := tmp_path / "env.sh").write_text("export OTHER_HOOK=1")
    project.env["CLAUDE_ENV_FILE"] = str(preamble)
    assert not agent.send("SessionStart", source="startup").data
    call = agent.before("Bash", command=script)
    done = subprocess.run(
        [BASH, "-c", preamble.read_text() + script], cwd=project.root, capture_output=True, check=True
    )
    shown = call.end({"stdout": done.stdout.decode(), "stderr": ""}).updatedToolOutput["stdout"]
    assert SECRET not in shown and shown.endswith(f"Exit code {code}\n")
    assert not agent.send("PostToolBatch", tool_calls=[]).data
    assert [each["code"] for each in recorded(project, "safe.run")] == [code]
    assert "Exit code N" in agent.before("Bash", command="./slow", run_in_background=True).end({}).additionalContext
