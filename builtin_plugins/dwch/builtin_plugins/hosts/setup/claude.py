"""Claude Code: command hooks in the project's local settings, and a server in `.mcp.json`."""

from __future__ import annotations

import copy
import json
import os
import re
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwch.builtin_plugins.hosts.settings import HOST_PROCESS, HOST_STOP_TIMEOUT, HOST_TIMEOUT
from dwch.builtin_plugins.hosts.setup.launching import user_folder
from dwch.builtin_plugins.hosts.tools.catalogue import SERVER
from dwch.builtin_plugins.hosts.vault.shelf import missed_folder
from dwch.hookspecs import DwchError, Harness, Host, HostTool, ToolKind

if TYPE_CHECKING:  # each hook imports this module, and few need these
    from dwch.hookspecs import HostFile, HostLaunch

NAME = "claude"
Settings = dict[str, Any]

# A subagent's calls pass the hooks themselves.
_INERT = """Agent AskUserQuestion CronCreate CronDelete CronList EndConversation EnterPlanMode ExitPlanMode ExitWorktree
    ListAgents PushNotification ReportFindings ScheduleWakeup SendMessage Skill Task TaskCreate TaskGet TaskList
    TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch ListMcpResourcesTool"""
_TOOLS = {
    "Read": HostTool(ToolKind.READ, path="file_path"),
    "Glob": HostTool(ToolKind.SEARCH, path="path"),
    "Grep": HostTool(ToolKind.SEARCH, path="path"),
    "LSP": HostTool(ToolKind.SEARCH, path="filePath"),
    "TaskOutput": HostTool(ToolKind.SEARCH),
    "ReadMcpResourceTool": HostTool(ToolKind.SEARCH),
    "Write": HostTool(ToolKind.WRITE, path="file_path", content="content"),
    "Edit": HostTool(ToolKind.WRITE, path="file_path", old="old_string", new="new_string"),
    "MultiEdit": HostTool(ToolKind.WRITE, path="file_path"),
    "NotebookEdit": HostTool(ToolKind.WRITE, path="notebook_path", new="new_source"),
    "Bash": HostTool(ToolKind.SHELL, script="command"),
    "PowerShell": HostTool(ToolKind.SHELL, script="command"),
    "Monitor": HostTool(ToolKind.SHELL, unseen="Use Bash with run_in_background, and then read its output"),
    **dict.fromkeys(_INERT.split(), HostTool(ToolKind.INERT)),
}
_MATCHERS = {
    "UserPromptSubmit": "",
    "SessionStart": "",
    "PreCompact": "",
    "SubagentStart": "",
    "PreToolUse": "*",
    "PostToolUse": "*",
    "PostToolUseFailure": "*",
    "PostToolBatch": "",
    "Stop": "",
    "SubagentStop": "",
}
# The shape of a shell's result. Claude Code ignores it for its other tools.
_NO_OUTPUT = {"stdout": "[dwch did not run, so this is withheld]", "stderr": "", "interrupted": False, "isImage": False}
_AFTER = {
    "PostToolUse": json.dumps(
        {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": _NO_OUTPUT}}
    ),
    "PostToolUseFailure": "{}",
}
# By itself, Claude Code would send the conversation for these, and no hook could stop one with an unmasked result.
_NO_SIDE_REQUESTS = {"CLAUDE_CODE_ENABLE_AWAY_SUMMARY": "0", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"}
_OWN_VARIABLES = "DWCH_ADDED_VARIABLES"
_OWN_HOOK = re.compile(rf"-m dwch hook {NAME}\b")


def host(harness: Harness) -> Host:
    of_user = Path(harness.env.get("CLAUDE_CONFIG_DIR") or user_folder(harness) / ".claude")
    notes = (of_user / "plans", of_user / "projects")  # the second holds its memory
    return Host(NAME, "Claude Code", _TOOLS, partial(_files, harness, of_user), own_folders=notes, sends_changes=True)


def _files(harness: Harness, of_user: Path, launch: HostLaunch) -> list[HostFile]:
    """The hooks name this machine's Python, so they do not go in the settings that a team shares."""
    folder = harness.project / ".claude"
    files = [
        _json_file(
            folder / "settings.local.json", partial(_add_guards, launch, missed_folder(harness)), _remove_guards
        ),
        _json_file(harness.project / ".mcp.json", partial(_add_server, launch), _remove_server, shared=True),
    ]
    only_read = dict.fromkeys([folder / "settings.json", of_user / "settings.json"])
    return files + [_json_file(path, _require_hooks_on, lambda _: None) for path in only_read]


def _json_file(
    path: Path, add: Callable[[Settings], None], remove: Callable[[Settings], None], *, shared: bool = False
) -> HostFile:
    from dwch.hookspecs import HostFile

    return HostFile(path, partial(_edited, path, add), partial(_edited, path, remove), shared=shared)


def _edited(path: Path, edit: Callable[[Settings], None], text: str) -> str:
    try:
        before = json.loads(text.strip() or "{}")
        after = copy.deepcopy(before)
        edit(after)
    except (ValueError, RecursionError) as error:
        raise DwchError(f"{path} is not valid JSON: {error}", hint="correct that file") from None
    except (AttributeError, TypeError):
        raise DwchError(f"{path} is not laid out as Claude Code expects", hint="correct that file") from None
    except DwchError as error:
        raise DwchError(f"{path}: {error}", hint=error.hint) from None
    if after == before:
        return text
    indent = re.search(r"(?m)^[ \t]+", text)
    return json.dumps(after, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n" if after else ""


def _require_hooks_on(settings: Settings) -> None:
    if settings.get("disableAllHooks"):
        raise DwchError("disableAllHooks turns dwch's guards off", hint="remove that setting")


def _add_guards(launch: HostLaunch, missed: Path, settings: Settings) -> None:
    _require_hooks_on(settings)
    _add_variables(settings)
    _add_hooks(launch, missed, settings)


def _remove_guards(settings: Settings) -> None:
    _remove_variables(settings)
    _remove_hooks(settings)


def _add_variables(settings: Settings) -> None:
    """The person's own value stays, so one more variable names those that `disconnect` takes back."""
    env = settings.setdefault("env", {})
    if missing := {name: value for name, value in _NO_SIDE_REQUESTS.items() if name not in env}:
        env |= missing | {_OWN_VARIABLES: " ".join(sorted({*env.get(_OWN_VARIABLES, "").split(), *missing}))}


def _remove_variables(settings: Settings) -> None:
    if _OWN_VARIABLES not in (env := settings.get("env", {})):
        return
    for name in env.pop(_OWN_VARIABLES).split():
        if name in env and env[name] == _NO_SIDE_REQUESTS.get(name):
            del env[name]
    if not env:
        del settings["env"]


def _add_hooks(launch: HostLaunch, missed: Path, settings: Settings) -> None:
    wanted = {event: _group(launch, missed, event) for event in _MATCHERS}
    if not all(group in settings.get("hooks", {}).get(event, []) for event, group in wanted.items()):
        _remove_hooks(settings)
        for event, group in wanted.items():
            settings.setdefault("hooks", {}).setdefault(event, []).append(group)


def _group(launch: HostLaunch, missed: Path, event: str) -> Settings:
    handler = (powershell_handler if os.name == "nt" else _sh_handler)(launch, missed, event)
    handler["timeout"] = HOST_STOP_TIMEOUT if event == "Stop" else HOST_TIMEOUT
    return ({"matcher": _MATCHERS[event]} if _MATCHERS[event] else {}) | {"hooks": [handler]}


def _sh_handler(launch: HostLaunch, missed: Path, event: str) -> Settings:
    """Claude Code goes on after any exit code but 2, even if Python is gone or was killed.

    If that happens after a call, the shell withholds what it can, and leaves a file that stops the conversation.
    """
    variables = "".join(f"{name}={shlex.quote(value)} " for name, value in launch.env.items())
    start = shlex.join([*launch.command, "hook", NAME])
    refuse, folder = "exit 2", shlex.quote(str(missed))
    if event in _AFTER:
        note = f'mkdir -p {folder}; printf %s "$CLAUDE_PROJECT_DIR" > {folder}/"$CLAUDE_CODE_SESSION_ID"'
        refuse = f"{{ [ $? = 2 ] || {{ {note}; echo {shlex.quote(_AFTER[event])}; }}; exit 2; }}"
    return {"type": "command", "command": f"{HOST_PROCESS}=$PPID {variables}{start} || {refuse}"}


def powershell_handler(launch: HostLaunch, missed: Path, event: str) -> Settings:
    """The same for Windows, which may lack Git Bash. PowerShell 5.1 has no `||`, and a failed start sets no code."""

    def quoted(text: str) -> str:
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"  # curly quotes end a string too

    program, *arguments = launch.command
    file = f"({quoted(f'{missed}/')} + $env:CLAUDE_CODE_SESSION_ID)"
    note = f"$null = New-Item -Force -ItemType File -Path {file} -Value $env:CLAUDE_PROJECT_DIR"
    steps = [
        f"$env:{HOST_PROCESS} = $env:CLAUDE_PID",
        *(f"$env:{name} = {quoted(value)}" for name, value in launch.env.items()),
        f"& {quoted(program)} {' '.join(arguments)} hook {NAME}",
        *([f"if ($LASTEXITCODE -notin 0, 2) {{ {note}; {quoted(_AFTER[event])} }}"] if event in _AFTER else []),
        "if ($LASTEXITCODE -eq 0) { exit 0 } else { exit 2 }",
    ]
    return {"type": "command", "shell": "powershell", "command": "; ".join(steps)}


def _remove_hooks(settings: Settings) -> None:
    """A list or a table goes only if dwch's hook was all that it held."""
    hooks = settings.get("hooks", {})
    for event, groups in list(hooks.items()):
        for group in list(groups):
            own = [handler for handler in group.get("hooks", []) if _is_own(handler)]
            if not own:
                continue
            group["hooks"] = [handler for handler in group["hooks"] if handler not in own]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del hooks[event]
            if not hooks:
                del settings["hooks"]


def _is_own(handler: Settings) -> bool:
    return bool(_OWN_HOOK.search(" ".join([handler.get("command", ""), *handler.get("args", [])])))


def _add_server(launch: HostLaunch, settings: Settings) -> None:
    if not launch.tools:
        return
    servers = settings.setdefault("mcpServers", {})
    if SERVER in servers and not _is_own_server(servers[SERVER]):
        raise DwchError(f"it already has another server named '{SERVER}'", hint="rename or remove that server")
    program, *arguments = launch.command
    servers[SERVER] = {"command": program, "args": [*arguments, "mcp"]} | ({"env": launch.env} if launch.env else {})


def _remove_server(settings: Settings) -> None:
    servers = settings.get("mcpServers", {})
    if _is_own_server(servers.get(SERVER, {})):
        del servers[SERVER]
        if not servers:
            del settings["mcpServers"]


def _is_own_server(server: Settings) -> bool:
    return list(server.get("args", []))[-3:] == ["-m", "dwch", "mcp"]
