"""The real DeepSeek Harness, offline, with a scripted model. `docs/agent-hosts.md` says what these tests need."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hosts.agent import SECRET, changed_paths, recorded

DSH = shutil.which("dsh")
OFFLINE = ["unshare", "--net"] + (["--map-root-user"] if os.name == "posix" and os.getuid() else [])
KEPT = ("DWCH_HOME", "DWCH_CLIPBOARD", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "HF_HUB_OFFLINE", "HOME", "PATH")

pytestmark = pytest.mark.skipif(
    not (DSH and shutil.which("bwrap") and shutil.which("unshare")) or subprocess.call([*OFFLINE, "true"]) != 0,
    reason="it needs dsh, bubblewrap, and the right to make a network namespace",
)


@pytest.fixture
def dsh(project):
    """Run a job. The result has DSH's `code` and `output`, and `heard`: all that the model was sent."""

    def run(prompt, *steps, subagents=None):
        job = {"dsh": DSH, "prompt": prompt, "scripts": {prompt: steps, **(subagents or {})}}
        command = [*OFFLINE, sys.executable, Path(__file__).with_name("offline_dsh.py")]
        options = {"cwd": project.root, "env": project.env, "text": True, "check": True, "stdout": subprocess.PIPE}
        result = json.loads(subprocess.run(command, input=json.dumps(job), **options).stdout)
        messages = (message for request in result["requests"] for message in request["messages"])
        return result | {"heard": "\n".join(str(each["content"]) for each in messages if each["role"] != "assistant")}

    project.env = {name: project.env[name] for name in KEPT} | {"DSH_HOME": f"{project.env['HOME']}/.dsh"}
    project.run("connect", "dsh", "--yes").expect(0)
    return run


def bash(command, **options):
    return ["bash", {"command": command, "description": "A script", **options}]


def test_the_guards_hold_in_a_whole_job(project, start, dsh):
    start("--allow", "/src/", "--accept", "grep -q new src/a.txt")
    project.run("rule", "add", "Use British spelling").expect(0)
    in_docs = ["write", {"file_path": "docs/new.txt", "content": "x"}]
    result = dsh(
        "Renew the text",
        [["read", {"file_path": ".env"}], in_docs, ["mcp__dwch__safe_status", {}], ["mcp__dwch__safe_close", {}]],
        [bash("rm docs/d.txt .git/dwch/safe.seal; echo made > src/made.txt; tr a a < .env")],
        [["subagent", {"prompt": "Lend a hand", "description": "Help"}]],
        "I am done.",
        [["read", {"file_path": "src/a.txt"}]],
        [["edit", {"file_path": "src/a.txt", "old_string": "old", "new_string": "new"}]],
        "Now it passes.",
        subagents={"Lend a hand": [[in_docs, ["write", {"file_path": "src/helped.txt", "content": "x"}]], "Helped."]},
    )
    heard = result["heard"]
    assert result["code"] == 0 and "Now it passes." in result["output"], result["output"]
    assert "'.env' is private" in heard and "DB_PASSWORD=[dwch-masked" in heard and SECRET not in heard
    assert "docs/new.txt: outside the contract" in heard and os.listdir(project.root / "docs") == ["d.txt"]
    assert "were put back" in heard and "safe.seal was altered" in heard
    assert "the work is not finished" in heard and project.read("src/a.txt") == "new\n"
    assert "[not run]" in heard and "requires approval" in heard
    assert all("Use British spelling" in str(request["messages"]) for request in result["requests"])

    assert sorted(changed_paths(project)) == ["src/a.txt", "src/helped.txt", "src/made.txt"]
    assert [chat["role"] for chat in recorded(project, "chat.opened")] == ["root", "subagent"]
    audit = [
        "'.env' is private",
        "write: docs/new.txt",
        "refused     docs/d.txt",
        "failed      grep",
        "passed      grep",
    ]
    project.run("safe", "audit").expect(0, *audit)
    calls = ["read .env -> refused", "write docs/new.txt -> refused", "bash rm docs/d.txt"]
    project.run("recall", "e").expect(0, "USER: Renew the text", "ASSISTANT: Now it passes.", *calls)
    project.run("stats").expect(0, "dsh", "reported")
    assert "live: the guards saw a prompt" in project.run("health").stdout
    project.run("safe", "close").expect(0)


def test_a_command_that_dsh_moves_to_the_background_stays_watched(project, start, dsh):
    start("--allow", "/src/")
    slow = bash("until test -e src/go; do sleep 0.1; done; rm docs/d.txt", timeoutMs=100)
    pause = [["read", {"file_path": "src/a.txt"}]]
    result = dsh("Wait", [slow], [["write", {"file_path": "src/go", "content": ""}]], pause, "Done.")
    assert "moved to background" in result["heard"] and "were put back" in result["heard"]
    assert project.read("docs/d.txt") == "old\n"


def test_a_secret_in_the_prompt_and_one_line_of_a_forbidden_file_are_masked(project, start, dsh):
    project.write({"docs/plan.txt": "".join(f"step {number} of the merger\n" for number in range(20))})
    start("--forbid", "/docs/")
    steps = [[bash("for f in docs/plan*; do head -1 $f; done")], "Done."]
    result = dsh(f"Log in with {SECRET}", subagents={"Log in with [dwch-masked:password]": steps})
    assert "[dwch-masked:withheld-line]" in result["heard"] and "merger" not in result["heard"]
    assert SECRET not in str(result["requests"])


def test_a_secret_in_a_failed_call_is_masked_and_the_job_goes_on(project, start, dsh):
    start("--accept", "grep -q new src/a.txt")
    result = dsh("Look", [["read", {"file_path": f"src/{SECRET}"}]], "Done.", [bash("echo new > src/a.txt")], "Done.")
    assert "[dwch-masked" in result["heard"] and "the work is not finished" in result["heard"]


def test_a_long_search_is_not_saved_where_the_model_could_read_it_unscreened(project, dsh):
    project.write({"src/many.txt": "needle\n" * 300})
    heard = dsh("Search", [["grep", {"pattern": "needle"}]], "Done.")["heard"]
    assert "Found 250 of 300" in heard and "narrow" in heard and "stored at" not in heard


def test_a_hook_that_cannot_start_stops_the_job(project, dsh):
    patches = Path(project.env["DSH_HOME"], "cordis.patch.yml")
    patches.write_text(patches.read_text().replace(sys.executable, "/gone/python"))
    result = dsh("Read it", [["read", {"file_path": ".env"}]], "Done.")
    assert result["requests"] == [] and result["code"] and "dwch refuses" in result["output"]


def test_a_plugin_that_cannot_load_stops_the_job(project, dsh):
    Path(project.env["DSH_HOME"], "dwch-gates.mjs").write_text("throw new Error('it does not fit this version')")
    result = dsh("Say hello", "Hello.")
    assert result["requests"] == [] and result["code"] and "does not fit" in result["output"]


def test_health_notices_that_dsh_worked_without_the_plugin(project, dsh):
    patches = Path(project.env["DSH_HOME"], "cordis.patch.yml")
    source = patches.read_bytes()
    patches.write_text("[]")
    assert dsh("Say hello", "Hello.")["code"] == 0
    patches.write_bytes(source)
    assert "WITHOUT the guards" in project.run("health").stdout
