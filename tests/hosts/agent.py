"""A stand-in for Claude Code. It sends the events that the hooks reference describes, and obeys the answers."""

import itertools
import json
import subprocess
import sys
from dataclasses import dataclass

from systems import PYTHON

SECRET = "tr0ub4dor-and-3-horses"
FILES = {"src/a.txt": "old\n", "docs/d.txt": "old\n", ".gitignore": ".env\nbuild/\n"}
ACCEPT = f'''{PYTHON} -c "raise SystemExit(None if 'new' in open('src/a.txt').read() else 'still old')"'''

# What each event may answer, by the reference. Claude Code ignores an answer that does not fit, and goes on.
_BLOCKING = {"UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "Stop", "SubagentStop"}
_BLOCKING |= {"PreCompact"}
_SPECIFIC = {
    "PreToolUse": {"permissionDecision", "permissionDecisionReason"},
    "PostToolUse": {"updatedToolOutput"},
}
_numbers = itertools.count()


@dataclass
class Answer:
    code: int
    data: dict
    stderr: str

    def __getattr__(self, name):
        return self.data.get(name) or self.data.get("hookSpecificOutput", {}).get(name, "")

    @property
    def denied(self):
        return self.permissionDecisionReason if self.permissionDecision == "deny" else ""

    @property
    def asked(self):
        return self.permissionDecisionReason if self.permissionDecision == "ask" else ""


def _checked(event, code, stdout, stderr):
    data = json.loads(stdout or "{}")
    specific = data.get("hookSpecificOutput", {"hookEventName": event})
    assert set(data) <= {"systemMessage", "hookSpecificOutput", *(("decision", "reason") if event in _BLOCKING else ())}
    assert set(specific) <= {"hookEventName", "additionalContext", *_SPECIFIC.get(event, ())}
    assert specific["hookEventName"] == event and specific.get("permissionDecision") != "allow"
    return Answer(code, data, stderr)


class Agent:
    def __init__(self, project, *, session="abc123", subagent="", in_process=True):
        self.project, self.in_process = project, in_process
        self.common = {"session_id": session, "cwd": str(project.root), "permission_mode": "default"}
        self.common |= {"transcript_path": "/x.jsonl"} | ({"agent_id": subagent} if subagent else {})

    def send(self, event, *, code=0, **fields):
        project, content = self.project, json.dumps({**self.common, "hook_event_name": event, **fields}).encode()
        if self.in_process:
            result = project.run("hook", "claude", stdin=content)
            answer = _checked(event, result.code, result.stdout, result.stderr)
        else:
            command = [sys.executable, "-m", "dwch", "hook", "claude"]
            done = subprocess.run(command, input=content, cwd=project.root, env=project.env, capture_output=True)
            answer = _checked(event, done.returncode, done.stdout, done.stderr.decode())
        assert answer.code == code, answer.stderr
        return answer

    def prompt(self, text="Do the work", **fields):
        return self.send("UserPromptSubmit", prompt=text, **fields)

    def stop(self, text="Done.", *, again=False, **fields):
        event = "SubagentStop" if "agent_id" in self.common else "Stop"
        return self.send(event, stop_hook_active=again, last_assistant_message=text, **fields)

    def before(self, tool, *, code=0, **arguments):
        """The answer has an `end(response)`, which sends the event after the call."""
        if "file_path" in arguments:
            arguments["file_path"] = str(self.project.root / arguments["file_path"])
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{next(_numbers)}"}
        answer = self.send("PreToolUse", code=code, **call)
        answer.end = lambda response="", **more: self.send("PostToolUse", tool_response=response, **call, **more)
        answer.fail = lambda error: self.send("PostToolUseFailure", error=error, is_interrupt=False, **call)
        answer.id = call["tool_use_id"]
        return answer

    def write(self, path, content):
        before = self.before("Write", file_path=path, content=content)
        assert not before.denied
        self.project.write({path: content})
        return before.end({"filePath": path, "success": True})

    def shell(self, effect=lambda: None, *, command="./script", stdout="", code=0):
        """`effect` stands for what the script does."""
        before = self.before("Bash", command=command)
        assert not before.denied
        effect()
        return before.end({"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False}, code=code)


def recorded(project, kind):
    return [entry.data for entry in project.harness().journal.entries(kind)]


def changed_paths(project):
    changes = (change for change in recorded(project, "change") if change["origin"] == "reply")
    return [file["path"] for change in changes for file in change["files"]]
