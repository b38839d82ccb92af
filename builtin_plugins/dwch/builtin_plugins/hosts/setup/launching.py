"""How a host starts dwch, and whether its settings say so."""

from __future__ import annotations

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from dwch.builtin_plugins.hosts.settings import HOST_PROCESS
from dwch.hookspecs import DwchError, Harness, Host, decode, did_you_mean

if TYPE_CHECKING:  # each hook imports this module, and few need these
    from dwch.hookspecs import HostFile, HostLaunch

INSTALL_MCP = "install dwch again, as dwch[mcp]"
_VARIABLES = ("DWCH_HOME", "DWCH_TOKENIZER")


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def launch(harness: Harness) -> HostLaunch:
    """The path is absolute, as a host has its own PATH. `-P` keeps the project's files from passing for dwch's."""
    from dwch.hookspecs import HostLaunch

    env = {name: str(harness.home) if name == "DWCH_HOME" else harness.env[name] for name in _given(harness)}
    return HostLaunch(command=(sys.executable, "-P", "-m", "dwch"), env=env, tools=has_mcp())


def host_process(harness: Harness) -> int:
    """The process id of the host that has started this hook, or 0 if it is not known."""
    given = harness.env.get(HOST_PROCESS, "")
    return int(given) if given.isdecimal() else 0


def user_folder(harness: Harness) -> Path:
    return Path(harness.env.get("USERPROFILE" if os.name == "nt" else "HOME") or Path.home())


def host_named(harness: Harness, name: str) -> Host:
    hosts = {host.name: host for host in harness.records(Host)}
    if name not in hosts:
        raise DwchError(f"there is no host '{name}'{did_you_mean(name, hosts)}", hint=f"use {' or '.join(hosts)}")
    return hosts[name]


def host_files(harness: Harness) -> list[HostFile]:
    how = launch(harness)
    return [file for host in harness.records(Host) for file in host.files(how)]


def text_of(file: HostFile, content: bytes | None) -> str:
    return decode(content or b"", str(file.path)).replace("\r\n", "\n")


def is_connected(file: HostFile, content: bytes | None) -> bool:
    try:
        text = text_of(file, content)
        return file.add(text) == text
    except DwchError:
        return False


def _given(harness: Harness) -> list[str]:
    return [name for name in _VARIABLES if harness.env.get(name)]
