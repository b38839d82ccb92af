"""`connect`, `disconnect`, and what `health` says of them."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml
import zstandard

from dwch.builtin_plugins.hosts.setup.claude import powershell_handler
from dwch.builtin_plugins.hosts.setup.launching import launch
from dwch.builtin_plugins.hosts.vault.shelf import missed_folder
from dwch.hookspecs import Host, HostFile, HostTool, ToolKind
from hosts.agent import Agent

SETTINGS, PATCHES = ".claude/settings.local.json", "../user/.dsh/cordis.patch.yml"
THEIR_SETTINGS = {"model": "中文", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "chime"}]}]}}
RECAP = "CLAUDE_CODE_ENABLE_AWAY_SUMMARY"
THEIR_PATCHES = "# mine\n- id: llm\n  config:\n    url: !!js process.env.URL # 注释\n"


def everything(project):
    files = (path for top in (project.root, project.root.parent / "user") for path in top.rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in files if ".git" not in path.parts}


def row(project, host):
    return next(line for line in project.run("health").stdout.splitlines() if line.startswith(f"host {host}"))


@pytest.mark.parametrize("host, shown", [("claude", '+    "PreToolUse"'), ("dsh", "+  - id: dwch-gates")])
def test_connect_shows_asks_can_be_repeated_and_is_taken_back(project, host, shown):
    before = everything(project)
    project.run("connect", host).expect(1, shown, "nothing changed")
    project.run("connect", host, answers=["n"]).expect(1, shown, "[y/N]")
    assert everything(project) == before
    project.run("connect", host, answers=["y"]).expect(0, shown)
    connected = everything(project)
    project.run("connect", host).expect(0, "already connected")
    assert everything(project) == connected != before
    project.run("disconnect", host, answers=["y"]).expect(0, "disconnected")
    assert everything(project) == before and not list(project.home.glob("hosts/**/vault"))
    project.run("disconnect", host).expect(0, "not connected")


@pytest.mark.parametrize(
    "host, path, content",
    [
        ("claude", SETTINGS, json.dumps(THEIR_SETTINGS, ensure_ascii=False).encode()),
        ("claude", SETTINGS, json.dumps(THEIR_SETTINGS, indent="\t").replace("\n", "\r\n").encode("utf-8-sig")),
        ("claude", SETTINGS, json.dumps(THEIR_SETTINGS).encode("utf-16")),
        ("dsh", PATCHES, THEIR_PATCHES.encode()),
        ("dsh", PATCHES, THEIR_PATCHES.replace("\n", "\r\n").rstrip().encode("utf-8-sig")),
        ("dsh", PATCHES, b"# nothing yet\n[]\n"),
        ("dsh", PATCHES, b"[{id: llm, disabled: true}]"),
        ("dsh", PATCHES, b"---\n  - id: llm\n    disabled: true\n...\n"),
    ],
    ids=range(8),
)
def test_the_hosts_other_settings_stay_and_come_back_byte_for_byte(project, host, path, content):
    project.write({path: content})
    project.run("connect", host, "--yes").expect(0)
    if host == "claude":
        now = json.loads(project.read(path))
        assert now["model"] == "中文" and now["hooks"]["Stop"][0] == THEIR_SETTINGS["hooks"]["Stop"][0]
    else:
        *others, own, wait = yaml.load(project.read(path), yaml.BaseLoader)
        assert others == yaml.load(content, yaml.BaseLoader)
        assert [each["id"] for each in own["insert"]] == ["dwch-gates", "dwch-tools"]
        assert wait == {"id": "agent-loop", "inject": ["dwch-gates"]}
    project.run("disconnect", host, "--yes").expect(0)
    assert (project.root / path).read_bytes() == content


def test_git_ignores_the_files_until_disconnect(project, agent):
    project.write({".git/info/exclude": "mine"})
    project.run("connect", "claude", "--yes").expect(0)
    assert project.git("status", "--porcelain").strip() == "?? .mcp.json"
    printed = f'File "{sys.executable}"\nPostToolUse {project.home}\n"type": "command",\n"mcpServers": {{\n'
    assert not agent.shell(stdout=printed).updatedToolOutput
    project.write({".git/info/exclude": project.read(".git/info/exclude") + "later\n"})
    project.run("connect", "claude").expect(0, "already connected")
    project.run("disconnect", "claude", "--yes").expect(0)
    assert project.read(".git/info/exclude") == "mine\nlater\n"


def test_git_still_sees_the_servers_of_a_team(project):
    project.write({".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'})
    project.git("worktree", "add", "-q", "../second")
    for folder in (project.root, project.root.parent / "second"):
        project.run("connect", "claude", "--yes", cwd=folder).expect(0)
    project.run("disconnect", "claude", "--yes", cwd=folder).expect(0)
    assert project.git("status", "--porcelain").strip() == "?? .mcp.json"


def test_disconnect_keeps_what_was_added_since(project):
    project.write({SETTINGS: json.dumps(THEIR_SETTINGS), PATCHES: THEIR_PATCHES})
    for host in ("claude", "dsh"):
        project.run("connect", host, "--yes").expect(0)
    project.write({SETTINGS: json.dumps(json.loads(project.read(SETTINGS)) | {"later": 1})})
    project.write({PATCHES: project.read(PATCHES) + "# later\n- id: later\n"})
    for host in ("claude", "dsh"):
        project.run("disconnect", host, "--yes").expect(0)
    assert json.loads(project.read(SETTINGS)) == THEIR_SETTINGS | {"later": 1}
    assert project.read(PATCHES) == THEIR_PATCHES + "# later\n- id: later\n"


@pytest.mark.parametrize("theirs", [{}, {"A": "1"}, {RECAP: "0"}, {RECAP: "1"}])
def test_claude_code_makes_no_side_request_by_itself_unless_the_person_chose_that(project, theirs):
    before = {"env": theirs} if theirs else {}
    project.write({SETTINGS: json.dumps(before)})
    project.run("connect", "claude", "--yes").expect(0)
    now = json.loads(project.read(SETTINGS))
    assert now["env"].items() >= ({RECAP: "0", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"} | theirs).items()
    project.write({SETTINGS: json.dumps(now | {"later": 1})})
    project.run("disconnect", "claude", "--yes").expect(0)
    assert json.loads(project.read(SETTINGS)) == before | {"later": 1}


def test_settings_that_cannot_be_used_are_named_and_nothing_is_written(project):
    for host, path, content, cause in [
        ("claude", SETTINGS, "{", "not valid JSON"),
        ("claude", SETTINGS, '{"hooks": []}', "not laid out"),
        ("claude", ".mcp.json", '{"mcpServers": {"dwch": {"command": "x"}}}', "another server"),
        ("claude", "../user/.claude/settings.json", '{"disableAllHooks": true}', "turns dwch's guards off"),
        ("dsh", PATCHES, "- [", "not valid YAML"),
        ("dsh", PATCHES, "a: 1", "must hold a list"),
        ("dsh", PATCHES, "- {id: dwch-gates, disabled: true}", "line 1"),
    ]:
        project.write({path: content})
        before = everything(project)
        project.run("connect", host, "--yes").expect(2, os.path.basename(path), cause)
        assert everything(project) == before
        (project.root / path).unlink()


@pytest.mark.parametrize("shell", ["sh", "pwsh", "powershell"])
def test_the_command_in_claude_codes_settings_works_and_refuses_if_python_is_gone(project, agent, shell):
    def run(moment, python=sys.executable):
        [group] = json.loads(project.read(SETTINGS))["hooks"][moment]
        [handler] = group["hooks"]
        assert group["matcher"] == "*"
        if shell != "sh" and os.name != "nt":
            how = launch(harness := project.harness())
            how = replace(how, env={**how.env, "ODD": "it's ’ $(exit 0)"})
            handler = powershell_handler(how, missed_folder(harness), moment)
        event = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "密/.env"}}
        env = {name: value for name, value in project.env.items() if name != "DWCH_HOME"}
        env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        env |= {"CLAUDE_PROJECT_DIR": str(project.root), "CLAUDE_CODE_SESSION_ID": agent.common["session_id"]}
        options = ["-c"] if shell == "sh" else ["-NoProfile", "-NonInteractive", "-Command"]
        command = [shell, *options, handler["command"].replace(sys.executable, python)]
        content = json.dumps(event, ensure_ascii=False).encode()
        return subprocess.run(command, input=content, cwd=project.root, env=env, capture_output=True)

    if not shutil.which(shell) or (shell == "sh" and os.name == "nt"):
        pytest.skip(f"this system lacks {shell}")
    project.write({"dwch.py": "print('{}')"})  # it must not pass for dwch
    project.run("connect", "claude", "--yes").expect(0)
    done = run("PreToolUse")
    assert done.returncode == 0
    assert "密/.env" in json.loads(done.stdout)["hookSpecificOutput"]["permissionDecisionReason"]
    assert run("PreToolUse", "/gone/python").returncode == run("PreToolUse", shutil.which("git")).returncode == 2
    assert not agent.prompt().decision
    done = run("PostToolUse", "/gone/python")
    assert "withheld" in json.loads(done.stdout)["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
    assert done.returncode == 2 and "/clear" in agent.prompt().reason
    for source, decision in (("fork", "block"), ("resume", "")):
        (other := Agent(project, session=source)).send("SessionStart", source=source)
        assert other.prompt().decision == decision


def test_health_tells_whether_the_guards_are_live(project, agent):
    assert "host " not in project.run("health").expect(0, "no workspace yet").stdout
    project.run("connect", "claude", "--yes").expect(0)
    assert "not yet seen" in row(project, "claude")
    agent.prompt()
    project.run("health").expect(0, "no workspace", "live: the guards saw a prompt")
    project.write({SETTINGS: "{}"})
    assert "FAIL" in (line := row(project, "claude")) and "dwch connect claude" in line


def test_health_notices_a_session_of_dsh_that_had_no_guards(project):
    project.run("connect", "dsh", "--yes").expect(0)
    rows = [{"type": "session", "id": "s", "cwd": str(project.root), "createdAt": 2**43}, {"type": "assistant/message"}]
    log = b"".join(zstandard.compress(json.dumps(each).encode() + b"\n") for each in rows)
    project.write({"../user/.dsh/sessions/--p--/s/session.v4.jsonl.zstd": log})
    assert "WITHOUT the guards" in row(project, "dsh")


def test_a_plugin_adds_a_host_with_a_format_of_its_own(project):
    def files(launch):
        line = f"gate = {' '.join(launch.command)} hook toy\n"
        add, remove = (lambda text: text.replace(line, "") + line), (lambda text: text.replace(line, ""))
        return [HostFile(project.root / "toy.ini", add, remove)]

    toy = Host(
        "toy",
        "Toy",
        {"look": HostTool(ToolKind.READ, path="at")},
        files,
        read_event=lambda event: {"hook_event_name": "PreToolUse", "tool_name": "look", "tool_input": event},
        write_answer=lambda answer: {"go": not answer},
    )
    project.plugins.append(SimpleNamespace(dwch_hosts=lambda: [toy]))
    project.run("connect", "toy", "--yes").expect(0)
    assert project.read("toy.ini").endswith("hook toy\n")
    assert project.run("hook", "toy", stdin=b'{"at": ".env"}').json == {"go": False}
    assert project.run("hook", "toy", stdin=b'{"at": "src/a.txt"}').json == {"go": True}
