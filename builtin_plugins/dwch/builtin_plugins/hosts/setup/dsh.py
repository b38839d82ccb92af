"""DeepSeek Harness: a native plugin and an MCP server, in the patch file that every profile reads."""

from __future__ import annotations

import io
import json
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwch.builtin_plugins.hosts.settings import HOST_STOP_TIMEOUT, HOST_TIMEOUT
from dwch.builtin_plugins.hosts.setup.launching import user_folder
from dwch.builtin_plugins.hosts.tools.catalogue import SERVER
from dwch.hookspecs import Harness, Host, HostTool, ToolKind

if TYPE_CHECKING:  # each hook imports this module, and few need these
    from dwch.hookspecs import HostFile, HostLaunch

NAME = "dsh"
_GATES, _TOOLS_ROW = "dwch-gates", "dwch-tools"
_NEWEST_LOGS, _LOG_START = 50, 2**20

# A subagent's calls pass the hooks themselves.
_INERT = """ask_user_question create_goal get_goal interrupt_agent job_kill job_list list_agents list_mcp_resources
    list_mcp_resource_templates list_subagent_models schedule_create schedule_delete schedule_list schedule_update
    send_message skill subagent subagent_fork todo_write update_goal web_fetch web_search working_directory
    exit_plan_mode"""
_TOOLS = {
    "read": HostTool(ToolKind.READ, path="file_path"),
    "read_image": HostTool(ToolKind.READ, path="file_path"),
    "glob": HostTool(ToolKind.SEARCH, path="path"),
    "grep": HostTool(ToolKind.SEARCH, path="path"),
    "job_output": HostTool(ToolKind.SEARCH),
    "read_mcp_resource": HostTool(ToolKind.SEARCH),
    "write": HostTool(ToolKind.WRITE, path="file_path", content="content"),
    "edit": HostTool(ToolKind.WRITE, path="file_path", old="old_string", new="new_string"),
    "bash": HostTool(ToolKind.SHELL, script="command"),
    "pwsh": HostTool(ToolKind.SHELL, script="command"),
    **dict.fromkeys(_INERT.split(), HostTool(ToolKind.INERT)),
}


def host(harness: Harness) -> Host:
    return Host(
        NAME, "DeepSeek Harness", _TOOLS, partial(_files, harness), last_session=partial(_last_session, harness)
    )


def _home(harness: Harness) -> Path:
    return (harness.cwd / Path(harness.env.get("DSH_HOME") or user_folder(harness) / ".dsh").expanduser()).resolve()


def _files(harness: Harness, launch: HostLaunch) -> list[HostFile]:
    """The plugin is copied, so that it still loads, and refuses, if dwch is uninstalled."""
    from dwch.hookspecs import HostFile

    plugin, patch = _home(harness) / "dwch-gates.mjs", _home(harness) / "cordis.patch.yml"

    def edited(entries: list[dict[str, Any]], text: str) -> str:
        from dwch.builtin_plugins.hosts.setup.patch_list import with_entries

        return with_entries(text, str(patch), {_GATES, _TOOLS_ROW}, entries)

    # DSH only warns if a plugin does not load, but it does not start without its agent loop.
    entries: list[dict[str, Any]] = [{"insert": _rows(plugin, launch)}, {"id": "agent-loop", "inject": [_GATES]}]
    source = Path(__file__).with_name("dsh_gates.mjs")
    return [
        HostFile(plugin, lambda _: source.read_text(encoding="utf-8"), lambda _: ""),
        HostFile(patch, partial(edited, entries), partial(edited, [])),
    ]


def _rows(plugin: Path, launch: HostLaunch) -> list[dict[str, Any]]:
    program, *arguments = launch.command
    start = {"command": program, "env": dict(launch.env)}
    gates = {"args": [*arguments, "hook", NAME], "timeoutMs": HOST_TIMEOUT * 1000}
    rows = [{"id": _GATES, "name": str(plugin), "config": start | gates | {"stopTimeoutMs": HOST_STOP_TIMEOUT * 1000}}]
    if launch.tools:
        server = {"serverName": SERVER, "transport": "stdio", "toolCallTimeoutMs": HOST_STOP_TIMEOUT * 1000}
        config = start | {"args": [*arguments, "mcp"]} | server
        rows.append({"id": _TOOLS_ROW, "name": "@deepseek-ai/dsh-mcp-client", "config": config})
    return rows


def _last_session(harness: Harness, since: float) -> str:
    """A later patch, or `--patch`, can turn the guards off. DSH logs such a session too."""
    import zstandard

    logs = {log: log.stat().st_mtime for log in _home(harness).glob("sessions/*/*/session.v*.jsonl.zstd")}
    for log in sorted(logs, key=logs.__getitem__, reverse=True)[:_NEWEST_LOGS]:
        with suppress(OSError, ValueError, KeyError, TypeError, zstandard.ZstdError), log.open("rb") as file:
            reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            first, _, rest = io.BufferedReader(reader).read(_LOG_START).partition(b"\n")
            header = json.loads(first)
            is_new = header["createdAt"] / 1000 > since and not header.get("delegationDepth")
            if is_new and b'"assistant/message"' in rest and Path(header["cwd"]).is_relative_to(harness.project):
                return str(header["id"])
    return ""
