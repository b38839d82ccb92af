"""What a tool returns passes the same gates as a prompt."""

import os
import re
from contextlib import suppress
from typing import Any

from dwch._support.listings import shared_listings
from dwch._support.project_files import load_bytes
from dwch.builtin_plugins.hosts.gates.paths import locate
from dwch.builtin_plugins.hosts.gates.protocol import map_texts, texts_in
from dwch.builtin_plugins.hosts.gates.session import Session
from dwch.hookspecs import DwchError, Harness, Masks, RefusedError, Section, Source, ToolKind

WITHHELD = "[dwch withholds this from the model]"
_NUMBERED_LINE = re.compile(r"^\d+: (.*\n)", re.MULTILINE)  # as DSH shows a file


def gated(harness: Harness, text: str) -> str:
    """A message of dwch's own, which may quote a file."""
    try:
        return str(_through_gates(harness, text, None))
    except RefusedError:
        return WITHHELD


@shared_listings()
def screened(session: Session, response: Any, *, failed: bool, approved: bool) -> Any:
    """A result as the model may see it. With `approved`, the person has agreed to show a withheld place."""
    harness, tool = session.harness, session.tool
    quoted = [session.event.argument(tool.path)] if tool.path and not failed else []
    if tool.kind is ToolKind.READ and not failed:
        path = locate(session, quoted[0])[1]
        if path and harness.in_repository:
            # With lines, the gate looks at the whole file: a part of a key does not show what it is.
            lines = None if _is_whole_and_plain(harness, path, response) else (1, 1)
            return _through_gates(harness, response, Source(path, "", lines))
        if path is None and not approved:  # a host saves a long result unscreened, and tells the model to read it
            response = _as_output(harness, response)
    elif tool.kind is ToolKind.SEARCH and tool.path:
        from dwch.builtin_plugins.hosts.gates.searches import without_unreadable_files

        response, shown = without_unreadable_files(session, response, approved=approved)
        real, path = locate(session, session.event.argument(tool.path))
        if not approved and (path is None or real.is_file()):  # it may be a saved result, or a copy
            response = _as_output(harness, response)
        quoted += shown
    elif tool.kind is not ToolKind.READ:
        from dwch._support.script_words import possible_paths

        folder = str(session.event.arguments.get("workdir") or "")
        quoted += (os.path.join(folder, os.path.expanduser(word)) for word in possible_paths(session.subject))
        response = response if approved else _as_output(harness, response)
    places = (os.path.join(session.cwd, os.path.expanduser(name)) for name in quoted if "\0" not in name)
    return _through_gates(harness, response, None, tuple(places))


def _is_whole_and_plain(harness: Harness, path: str, response: Any) -> bool:
    """Whether the result holds all lines of the file, and they hold no secret. Then the file need not be examined."""
    with suppress(DwchError):  # the gate reports a fault
        lines, masks = load_bytes(harness.root, path).splitlines(), harness.find(Masks)
        for text in texts_in(response):
            for shown in (text, "".join(_NUMBERED_LINE.findall(text))):
                if masks and shown.encode(errors="replace").splitlines() == lines:
                    return masks.text(shown, path) == shown
    return False


def _as_output(harness: Harness, response: Any) -> Any:
    masks = harness.find(Masks)
    return map_texts(response, lambda text: text and masks.output(text)) if masks else response


def _through_gates(harness: Harness, value: Any, source: Source | None, quotes: tuple[str, ...] = ()) -> Any:
    keys = {text: f"part {number} of a tool's result" for number, text in enumerate(texts_in(value), 1)}
    if not keys:
        return value
    sections = harness.gate([Section(key, text, source=source, quotes=quotes) for text, key in keys.items()])
    passed = {section.key: section.text for section in sections}
    return map_texts(value, lambda text: text and passed.get(keys[text], WITHHELD))
