"""What must be masked in a text because of the files that it quotes.

A few lines of a file can hold a secret without the header or the name that gives it away.
"""

import os
import re
from contextlib import suppress

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.copies import Copies, search_in
from dwch.builtin_plugins.secrets.finder import Finder
from dwch.builtin_plugins.secrets.masks import content_of, readings_of
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.withheld import withheld_among_cited
from dwch.hookspecs import MAX_FILE_BYTES, DwchError, Harness, Section

# How grep, compilers, tracebacks, diffs and paste-backs name the file whose lines they show.
_CITATIONS = (
    lazy_regex(r"""(?<![^\s"'`(\[])([^\s"'`(\[:]{1,300}+)(?::\d|\(\d)"""),
    lazy_regex(r'File "([^"\n]{1,300}+)", line \d'),
    lazy_regex(r"^(?:--- a/|\+\+\+ b/)([^\t\n]{1,300}+)", re.MULTILINE),
    lazy_regex(r"^([^\n,]{1,300}+), lines? \d", re.MULTILINE),
)
_SHORTEST_SECRET = 4


class Quotations:
    """It keeps what it has read, so make a new one for each request."""

    def __init__(self, harness: Harness, finder: Finder) -> None:
        self._harness = harness
        self._finder = finder
        self._public = PublicText(harness)
        self._secrets: dict[str, dict[str, str]] = {}

    def secrets(self, section: Section) -> dict[str, str]:
        """The kinds of the values that are secret in the files of which a section shows parts."""
        if section.source:
            return self._secrets_of(section.source.path) if section.source.lines else {}
        cited = self._cited(section.text)
        values = {value: kind for path in cited for value, kind in self._secrets_of(path).items()}
        search = search_in(self._harness, withheld_among_cited(self._harness, cited))
        copies = Copies(self._harness, search, self._public)
        values |= {section.text[each.start : each.end]: each.kind for each in copies.in_output(section.text)}
        return values

    def _cited(self, text: str) -> list[str]:
        root, paths = self._harness.root, []
        for name in {name for citation in _CITATIONS for name in citation.findall(text)}:
            if os.path.isfile(place := os.path.join(root, name)):
                with suppress(DwchError):  # outside the project
                    paths.append(self._harness.relative(place))
        return paths

    def _secrets_of(self, path: str) -> dict[str, str]:
        if path not in self._secrets:
            content = content_of(self._harness.root / path, MAX_FILE_BYTES)
            self._secrets[path] = {
                line: found.kind
                for text in readings_of(self._harness, path, content)
                for found in self._finder.find(text, path)
                for line in map(str.strip, text[found.start : found.end].split("\n"))
                if len(line) >= _SHORTEST_SECRET
            }
        return self._secrets[path]
