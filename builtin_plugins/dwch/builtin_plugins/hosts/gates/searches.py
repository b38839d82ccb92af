"""Taking out of a search's result what it found in files that the model may not read."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from typing import Any

from dwch._support.paths import is_remote
from dwch.builtin_plugins.hosts.gates.paths import admit_read, locate
from dwch.builtin_plugins.hosts.gates.protocol import map_texts, texts_in
from dwch.builtin_plugins.hosts.gates.session import Session
from dwch.hookspecs import RefusedError

_LEFT_OUT = "[dwch left out what was found in files that the model may not read]"
# A search names a file alone on a line, or before a match (`a.py:3:`, `a.py:`) or its context (`a.py-3-`).
_BEFORE_A_MATCH = re.compile(r"\A(?:[A-Za-z]:)?[^:]+(?=:)")
_BEFORE_CONTEXT = re.compile(r"-(?=\d+-)")
_LONGEST_NAME, _MOST_GUESSES = 300, 5


def without_unreadable_files(session: Session, response: Any, *, approved: bool) -> tuple[Any, list[str]]:
    """The result, and the files of which it shows lines.

    With `approved`, the person has agreed to a search of a withheld place. Forbidden files still stay out.
    """
    folders = (session.cwd, session.harness.root, session.cwd / session.event.argument(session.tool.path))

    @cache
    def place_of(name: str) -> str:
        places = (os.path.join(folder, name) for folder in folders)
        return next((place for place in places if not is_remote(session.cwd, place) and os.path.isfile(place)), "")

    lines = {line for text in texts_in(response) for line in text.split("\n")}
    files = {line: next(filter(None, map(place_of, _possible_names(line))), "") for line in lines}
    hidden = _hidden(session, set(files.values()) - {""}, approved=approved)

    def without(text: str) -> str:
        kept, hiding = [], False
        for line in (all_lines := text.split("\n")):
            file = files.get(line)
            hiding = file in hidden if file else hiding and bool(line.strip())
            if not hiding:
                kept.append(line)
        return text if kept == all_lines else "\n".join([*kept, _LEFT_OUT])

    def is_name(line: str) -> bool:
        return bool(place_of(line[:_LONGEST_NAME]))

    # A name alone on its line is either a heading, or one of a list that shows no text.
    pairs = (pair for text in texts_in(response) for pair in pairwise([*text.split("\n"), ""]))
    shown = {files[line] for line, below in pairs if not is_name(line) or (below.strip() and not is_name(below))}
    return map_texts(response, without) if hidden else response, sorted(shown - hidden - {""})


def _possible_names(line: str) -> Iterator[str]:
    """A name can itself hold what looks like its end, as `2024-01-plan.txt` does."""
    line = line[:_LONGEST_NAME]
    yield line
    yield from _BEFORE_A_MATCH.findall(line)
    yield from (line[: end.start()] for end in islice(_BEFORE_CONTEXT.finditer(line), _MOST_GUESSES))


def _hidden(session: Session, places: set[str], *, approved: bool) -> set[str]:
    """A search shows no file that a read would not. All are first judged together, so that git is asked only once."""

    def path_of(place: str) -> str | None:
        try:
            return locate(session, place)[1]
        except RefusedError:
            return None

    def is_hidden(place: str) -> bool:
        try:
            return bool(admit_read(session, place)) and not approved
        except RefusedError:
            return True

    paths = {place: path_of(place) for place in places}
    readable = set(session.harness.readable({path or os.path.basename(place) for place, path in paths.items()}))
    doubtful = (place for place, path in paths.items() if path not in readable)
    return {place for place in doubtful if (paths[place] and not approved) or is_hidden(place)}
