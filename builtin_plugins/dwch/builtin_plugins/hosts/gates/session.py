"""One agent's conversation in a host, and the calls that it has begun."""

import json
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from dwch.builtin_plugins.hosts.gates.protocol import HostEvent
from dwch.builtin_plugins.hosts.setup.launching import host_process
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import Shelf, key
from dwch.hookspecs import Harness, Host, HostTool, ToolKind, Workflow
from dwch.hookspecs.constants import ROOT_ROLE
from dwch.hookspecs.events import ToolCalled

SUBAGENT_ROLE = "subagent"
CALLS = "calls"
LONGEST_SUBJECT = 10_000
_UNKNOWN_TOOL = HostTool(ToolKind.SHELL)


class SessionRecord(Struct):
    chat: str
    continuations: int = 0
    """How often in a row the model was sent back to work."""


class Call(Struct, kw_only=True):
    """A call that dwch has let through, or has asked about, and that has not been dealt with yet."""

    chat: str
    kind: ToolKind
    subject: str
    """The path, or the script."""
    began: float
    process: int = 0
    """The host's process id, if it is known."""
    question: str = ""
    checkpoint: str = ""
    unsaved: list[str] = []
    """The data that the question has named. If the call runs, the person has opened it to the model's code."""
    outline: str = ""
    """Of the text that a write should leave, if that is known. See `followed.outline`."""


class LastSeen(Struct):
    at: float


def record_name(session_id: str, agent_id: str) -> str:
    return f"sessions/{key(session_id, agent_id)}"


def shell_is_running(shelf: Shelf, ended: str = "") -> bool:
    """`ended` names a call that is over, although its record is still there."""
    return any(call.kind is ToolKind.SHELL and name != ended for name, call in shelf.all(CALLS, Call).items())


class Session:
    """Each agent has a chat in the journal. Outside a repository there is no journal, and nothing is stored."""

    def __init__(self, harness: Harness, host: Host | None, event: HostEvent) -> None:
        self.event = event
        self.shelf = Shelf(harness)
        hosts = [host] if host else harness.records(Host)
        self.host = host or next((each for each in hosts if event.tool_name in each.tools), None)
        self.host_name = self.host.name if self.host else "agent"
        self.tool = self.host.tools.get(event.tool_name, _UNKNOWN_TOOL) if self.host else _UNKNOWN_TOOL
        self._name = record_name(event.session_id, event.agent_id)
        self.record = self._find_or_open(harness) if harness.in_repository else SessionRecord("")
        self.harness = harness.derive(chat=self.record.chat)

    @cached_property
    def working(self) -> Harness:
        """The harness whose changes belong to the open task, if there is one."""
        workflow = self.harness.find(Workflow)
        task = workflow.next_step().task if workflow else None
        return self.harness.derive(task=task.id) if task else self.harness

    @property
    def cwd(self) -> Path:
        return self.harness.root / self.event.cwd

    @property
    def subject(self) -> str:
        """What the call is about: its path, its script, or else all of its arguments."""
        arguments = self.event.arguments
        named = arguments.get(self.tool.script or self.tool.path)
        return named if isinstance(named, str) else json.dumps(arguments, ensure_ascii=False)

    @property
    def call_name(self) -> str:
        event = self.event
        return f"{CALLS}/{key(event.session_id, event.agent_id, event.call_id)}"

    def begin_call(
        self, subject: str, question: str, checkpoint: str = "", unsaved: Sequence[str] = (), outline: str = ""
    ) -> None:
        call = Call(
            chat=self.record.chat,
            kind=self.tool.kind,
            subject=subject,
            began=time.time(),
            process=host_process(self.harness),
            question=question,
            checkpoint=checkpoint,
            unsaved=list(unsaved),
            outline=outline,
        )
        self.shelf.write(self.call_name, call)

    def record_call(self, objection: str) -> None:
        self.working.journal.record(ToolCalled(self.event.tool_name, self.subject[:LONGEST_SUBJECT], objection))

    def save(self) -> None:
        self.shelf.write(self._name, self.record)

    def _find_or_open(self, harness: Harness) -> SessionRecord:
        if record := self.shelf.read(self._name, SessionRecord):
            return record
        with harness.lock():  # its first calls may come in parallel
            if not (record := self.shelf.read(self._name, SessionRecord)):
                HomeVault(harness).activate()
                role = SUBAGENT_ROLE if self.event.agent_id else ROOT_ROLE
                record = SessionRecord(harness.journal.open(role, self.host_name))
                self.shelf.write(self._name, record)
        return record
