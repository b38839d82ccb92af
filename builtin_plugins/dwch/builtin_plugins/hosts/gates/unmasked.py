"""A result that dwch could not mask stops the whole conversation. In Claude Code, that of a failed call is one."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from dwch._support.paths import find_project
from dwch._support.removal import delete_file
from dwch.builtin_plugins.hosts.gates.followed import Followed
from dwch.builtin_plugins.hosts.gates.protocol import HostEvent, Verdict
from dwch.builtin_plugins.hosts.vault.shelf import Shelf, key, missed_folder, projects_folder
from dwch.hookspecs import Harness, RefusedError, name_some, one_line

_CAUSE = "the result of a call holds text that dwch would mask or could not examine, and this host cannot mask it"
_CLEAR = "Do not use /btw or /recap, which would send it. Use /clear to start a new conversation"


class _Output(Struct):
    call: str
    """The host's id of the call, if it is known. It is in the transcript of each copy of the conversation."""
    agent: str
    project: str
    file: str = ""
    """Set if the cause is not the call's result, but a later change of the file that it has used."""


class Unmasked:
    """A session can be resumed in any project, so the records are not among those of one project."""

    def __init__(self, harness: Harness, event: HostEvent) -> None:
        self._event = event
        self._followed = Followed(harness, event)
        self._project = str(harness.project)
        self._shelf = Shelf(harness, projects_folder(harness) / "unmasked")
        self._group = key(event.session_id)
        for file in missed_folder(harness).glob("*"):
            with suppress(FileNotFoundError):  # another hook was faster
                project = find_project(Path(os.fsdecode(file.read_bytes())).resolve())
                self._shelf.write(f"{key(file.name)}/{os.urandom(8).hex()}", _Output("", "", str(project)))
                delete_file(file)

    def hold(self) -> None:
        """Call it before anything that can fail, so that a fault or a time limit also stops the conversation."""
        event = self._event
        self._shelf.write(self._name(), _Output(event.tool_use_id, event.agent_id, self._project))

    def release(self) -> None:
        self._shelf.remove(self._name())

    def held(self) -> list[str]:
        """The records of this agent's conversation."""
        outputs = self._shelf.all(self._group, _Output)
        return [name for name, output in outputs.items() if output.agent == self._event.agent_id or not output.call]

    def before_request(self) -> Verdict:
        if not (held := self._look()):
            return Verdict()
        cause, point = self._cause(held)
        advice = f"{_CLEAR}, or /rewind to go back to before {point}"
        return Verdict(objection=f"the model gets nothing more, because {cause}. {advice}.")

    def before_summary(self) -> Verdict:
        if (verdict := self.before_request()).objection or not (files := self._followed.latest_with_secrets()):
            return verdict
        cause = f"this host would then send {one_line(name_some(files))} again, and dwch cannot mask a secret there"
        advice = "If that is only a sample, list it in secrets.allow. Otherwise use /clear to start a new conversation"
        return Verdict(objection=f"the conversation was not compacted, because {cause}. {advice}.")

    def before_prompt(self) -> str:
        """Why it must wait. No event tells of a rewind, so the person does, with a word that no model has seen."""
        held = self._look()
        if held and (word := f"rewound-{key(*held)[:4]}") not in self._event.prompt:
            cause, point = self._cause(held)
            return (
                f"this prompt was not sent, because {cause}. {_CLEAR}. Or use /rewind, restore the conversation "
                f"to before {point}, and put the word {word} in your next prompt: dwch cannot see a rewind."
            )
        for name in held:
            self._shelf.remove(name)
        return ""

    def refuse_resuming(self) -> None:
        """A subagent can be addressed by a name that no event gives, and no hook can stop its start."""
        if any(output.agent for output in self._shelf.all(self._group, _Output).values()):
            raise RefusedError(f"no subagent can be resumed here, because in one of them {_CAUSE}. Start a new one")

    def inherit(self) -> None:
        """A fork has a new id, and no event names its origin. Until it has a transcript, each origin is possible."""
        self._followed.inherit()
        folders = (folder.name for folder in self._shelf.folder.glob("*"))
        outputs = {name: each for folder in folders for name, each in self._shelf.all(folder, _Output).items()}
        transcript = b""
        with suppress(OSError, ValueError):
            transcript = Path(self._event.transcript_path).expanduser().read_bytes() if outputs else b""
        for name, output in outputs.items():
            if output.call and b'"assistant"' in transcript:
                is_in = output.call.encode() in transcript
            else:
                is_in = output.project == self._project and (bool(output.call) or self._event.source == "fork")
            if is_in and not output.agent:
                self._shelf.write(f"{self._group}/{name.partition('/')[2]}", output)

    def _look(self) -> list[str]:
        for call, file in self._followed.leaks():
            output = _Output(call or file, self._event.agent_id, self._project, file)
            self._shelf.write(f"{self._group}/{os.urandom(8).hex()}", output)
        return self.held()

    def _cause(self, held: list[str]) -> tuple[str, str]:
        """With the point to which the person must rewind."""
        files = [output.file for name in held if (output := self._shelf.read(name, _Output))]
        if not files or not all(files):
            return _CAUSE, "that call"
        names = one_line(name_some(sorted(set(files))))
        cause = f"this host would send the changed lines of {names}, and a secret that dwch cannot mask is among them"
        return cause, "the model first used that file"

    def _name(self) -> str:
        return f"{self._group}/{key(self._event.agent_id, self._event.call_id)}"
