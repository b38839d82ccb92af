"""The events that a host sends, and dwch's answers. The format is that of Claude Code's command hooks."""

import json
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any

from msgspec import Struct

from dwch.hookspecs import MAX_REPLY_BYTES, DwchError, convert


class Moment(StrEnum):
    PROMPT = "UserPromptSubmit"
    SESSION_START = "SessionStart"
    SUBAGENT_START = "SubagentStart"
    BEFORE_TOOL = "PreToolUse"
    AFTER_TOOL = "PostToolUse"
    AFTER_FAILURE = "PostToolUseFailure"
    BEFORE_REQUEST = "PostToolBatch"
    BEFORE_SUMMARY = "PreCompact"
    DENIED = "PermissionDenied"
    STOP = "Stop"
    SUBAGENT_STOP = "SubagentStop"
    PROBE = "DwchProbe"


AFTER = (Moment.AFTER_TOOL, Moment.AFTER_FAILURE, Moment.DENIED)
STOPS = (Moment.STOP, Moment.SUBAGENT_STOP)


class HostEvent(Struct, frozen=True):
    hook_event_name: Moment
    session_id: str = ""
    agent_id: str = ""
    """Names a subagent."""
    cwd: str = ""
    transcript_path: str = ""
    source: str = ""
    """Why a session starts."""
    prompt: str = ""
    replaces_prompt: bool = False
    """The host can send another text in place of the prompt."""
    tool_name: str = ""
    tool_input: dict[str, Any] | None = None
    tool_use_id: str = ""
    tool_response: Any = None
    error: str = ""
    is_error: bool = False
    still_running: bool = False
    """The host has moved the call to the background."""
    stop_hook_active: bool = False
    last_assistant_message: str | None = None
    usage: dict[str, int] | None = None
    """The server's counts since the last stop, named as the fields of `Usage` are."""

    @property
    def from_person(self) -> bool:
        return self.hook_event_name is Moment.PROMPT and not self.agent_id

    @property
    def is_final(self) -> bool:
        """Whether no answer can change the result. Claude Code gives that of a failed call only as `error`."""
        return self.hook_event_name is Moment.AFTER_FAILURE and self.tool_response is None

    @property
    def arguments(self) -> dict[str, Any]:
        return self.tool_input or {}

    @property
    def call_id(self) -> object:
        return self.tool_use_id or (self.tool_name, sorted(self.arguments.items()))

    @property
    def goes_on(self) -> bool:
        """Whether the call's program outlives the call. A host also arranges that by itself, after a time limit."""
        moved = isinstance(self.tool_response, dict) and self.tool_response.get("backgroundTaskId")
        return bool(self.still_running or moved or self.arguments.get("run_in_background"))

    def argument(self, name: str, *, required: bool = False) -> str:
        value = self.arguments.get(name)
        if value is None and not required:
            return ""
        if not isinstance(value, str) or (required and not value):
            raise DwchError(f"the argument '{name}' of {self.tool_name} must be a text")
        return value


class Verdict(Struct):
    """What dwch has to say. An empty one lets the host go on by its own rules."""

    deny: str = ""
    ask: str = ""
    context: str = ""
    """For the model, beside the prompt."""
    objection: str = ""
    """For the model: what is wrong with a finished call, or why it must not stop."""
    output: Any = None
    """It replaces the tool's result, or the prompt."""
    notices: list[str] = []
    """For the person."""

    def answer(self, moment: Moment) -> dict[str, Any]:
        """It never says `allow`, which would skip the host's own questions."""
        top: dict[str, Any] = {"systemMessage": "dwch: " + "\n".join(self.notices)} if self.notices else {}
        specific: dict[str, Any] = {"additionalContext": self.context} if self.context else {}
        if reason := self.deny or self.ask:
            decision = "deny" if self.deny else "ask"
            specific |= {"permissionDecision": decision, "permissionDecisionReason": f"dwch: {reason}"}
        if self.objection:
            top |= {"decision": "block", "reason": f"dwch: {self.objection}"}
        if self.output is not None:
            specific["updatedPrompt" if moment is Moment.PROMPT else "updatedToolOutput"] = self.output
        return top | ({"hookSpecificOutput": {"hookEventName": moment, **specific}} if specific else {})


def parse(content: bytes, translate: Callable[[dict[str, Any]], Mapping[str, Any]]) -> HostEvent:
    if len(content) > MAX_REPLY_BYTES:
        raise DwchError(f"the event is over the limit of {MAX_REPLY_BYTES >> 20} MiB")
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise DwchError(f"the event is not valid JSON: {error}") from None
    if not isinstance(fields, dict):
        raise DwchError("the event must be a JSON object")
    event = convert(translate(fields), HostEvent, "the event")
    if event.hook_event_name in (Moment.BEFORE_TOOL, *AFTER) and (not event.tool_name or event.tool_input is None):
        raise DwchError("the event lacks tool_name or tool_input")
    return event


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A tool's result in the same shape, which a host may insist on, with each text changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    if not isinstance(value, dict) or value.get("type") == "image" or value.get("isImage") is True:
        return value
    fixed = ("type", "mode", "base64")
    return {name: item if name in fixed else map_texts(item, change) for name, item in value.items()}


def texts_in(value: Any) -> list[str]:
    """The different texts that `map_texts` would change, without the empty one."""
    found: dict[str, str] = {}
    map_texts(value, lambda text: text and found.setdefault(text, text))
    return list(found)
