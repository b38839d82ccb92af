"""Claude Code lets no hook change the output of a failed call. So a secret there stops the turn."""

from msgspec import Struct

from dwch.builtin_plugins.hosts.gates.protocol import Verdict
from dwch.builtin_plugins.hosts.gates.session import Session
from dwch.builtin_plugins.hosts.vault.shelf import key

_CAUSE = "the output of a failed call holds text that dwch would mask, and this host cannot mask it"
_REMEDY = "Use /rewind to go back to before that call, or /clear"


class _Output(Struct):
    tool: str


def hold(session: Session) -> None:
    """Call it before the output is examined, so that a fault or a time limit there also stops the turn."""
    session.shelf.write(_name(session), _Output(session.event.tool_name))


def release(session: Session) -> None:
    session.shelf.remove(_name(session))


def before_request(session: Session) -> Verdict:
    is_held = session.shelf.all(_group(session), _Output)
    return Verdict(objection=f"the model was stopped, because {_CAUSE}. {_REMEDY}." if is_held else "")


def before_prompt(session: Session) -> str:
    """Why the next prompt must wait. dwch cannot see a rewind, so it objects only once."""
    held = session.shelf.all(_group(session), _Output)
    for name in held:
        session.shelf.remove(name)
    advice = f"{_REMEDY}. If you have done so, or the model may read that output, send the prompt again."
    return f"this prompt was not sent, because {_CAUSE}. {advice}" if held else ""


def _group(session: Session) -> str:
    return f"unmasked/{key(session.event.session_id, session.event.agent_id)}"


def _name(session: Session) -> str:
    return f"{_group(session)}/{key(session.call_name)}"
