"""What the person types goes to the model too, and so do the files that they name with `@`."""

import os
import re
from pathlib import Path

from dwch._support.paths import is_remote
from dwch.builtin_plugins.hosts.gates.followed import Followed
from dwch.builtin_plugins.hosts.gates.paths import admit_read, locate
from dwch.builtin_plugins.hosts.gates.protocol import Verdict
from dwch.builtin_plugins.hosts.gates.session import Session
from dwch.hookspecs import MAX_FILE_BYTES, Consent, Masks, RefusedError, one_line, read_text

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]{1,500})"|([^\s#]{1,500}))')
_NOT_SENT = "this prompt was not sent, because"


def screen(session: Session, verdict: Verdict) -> None:
    """If the host cannot send a masked text in its place, a prompt with a secret is stopped."""
    event, masks = session.event, session.harness.find(Masks)
    shown = masks.text(event.prompt, "") if masks else event.prompt
    if event.replaces_prompt:
        if shown != event.prompt:
            verdict.output = shown
            verdict.notices.append("masked a secret in your prompt")
    elif shown != event.prompt:
        verdict.objection = f"{_NOT_SENT} it holds a secret. List the value in secrets.allow, or send this:\n\n{shown}"
    elif name := next((name for name in _mentions(event.prompt) if _would_leak(session, name, masks)), ""):
        advice = "Name it without the @, so that the model reads it through the guards"
        verdict.objection = f"{_NOT_SENT} @{one_line(name)} is private or holds a secret. {advice}."
    elif session.host and session.host.sends_changes:
        for file in filter(None, (_attached(session, name) for name in _mentions(event.prompt))):
            Followed(session.harness, event).remember(file.resolve(), "", written=False)


def _mentions(prompt: str) -> list[str]:
    """The end of a sentence may follow a name."""
    names = (quoted or plain for quoted, plain in _MENTION.findall(prompt))
    return list(dict.fromkeys(each for name in names for each in (name, name.rstrip(".,;:!?)。，"))))


def _attached(session: Session, name: str) -> Path | None:
    file = session.cwd / os.path.expanduser(name)
    return file if not is_remote(session.cwd, str(file)) and os.path.isfile(file) else None


def _would_leak(session: Session, name: str, masks: Masks | None) -> bool:
    """A withheld file may go, as the person has named it."""
    if not _attached(session, name):
        return False
    try:
        real, path = locate(session, name)
        if admit_read(session, name) and path:
            session.harness.get(Consent).give([path])
        with real.open("rb") as source:
            text = read_text(source.read(MAX_FILE_BYTES))
    except RefusedError:
        return True
    except OSError:
        return False
    return bool(masks and text and masks.text(text.string, real.name) != text.string)
