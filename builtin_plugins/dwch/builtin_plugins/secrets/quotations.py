"""What must be masked in a text because of the files that it quotes.

A few lines of a file can hold a secret without the header or the name that gives it away.
"""

import os
import re
from contextlib import suppress
from functools import cached_property

from dwch._support.git_paths import split
from dwch._support.lazy_regex import lazy_regex
from dwch._support.paths import is_remote
from dwch._support.project_files import content_of
from dwch.builtin_plugins.secrets.copies import Copies, search_in
from dwch.builtin_plugins.secrets.detection import detect
from dwch.builtin_plugins.secrets.finder import Finder
from dwch.builtin_plugins.secrets.masks import readings_of, text_of
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.values import is_random
from dwch.builtin_plugins.secrets.withheld import withheld_among_cited
from dwch.hookspecs import MAX_FILE_BYTES, DwchError, Git, Harness, Section

# How grep, compilers, tracebacks, diffs and paste-backs name the file whose lines they show.
_CITATIONS = (
    lazy_regex(r"""(?<![^\s"'`(\[])([^\s"'`(\[:]{1,300}+)(?::\d|\(\d)"""),
    lazy_regex(r'File "([^"\n]{1,300}+)", line \d'),
    lazy_regex(r"^(?:--- a/|\+\+\+ b/)([^\t\n]{1,300}+)", re.MULTILINE),
    lazy_regex(r"^([^\n,]{1,300}+), lines? \d", re.MULTILINE),
)
_BASE64 = lazy_regex(r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{40,}|[A-Za-z0-9+/]{16,39}+(?==+\s))")  # longer than a name
_KEY = "private-key"
_FULL_LINES = (64, 70)  # in PEM, and in OpenSSH's format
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
        values = self._unnamed(section)
        values |= {value: kind for path in cited for value, kind in self._secrets_of(path).items()}
        search = search_in(self._harness, withheld_among_cited(self._harness, cited))
        copies = Copies(self._harness, search, self._public)
        values |= {section.text[each.start : each.end]: each.kind for each in copies.in_output(section.text)}
        return values

    def _unnamed(self, section: Section) -> dict[str, str]:
        """The secrets of the files that it `quotes`, and the lines of private keys, which need no name."""
        harness, values, paths = self._harness, dict[str, str](), list[str]()
        for place in (os.path.join(harness.root, name) for name in section.quotes):
            # A file of the system that has no size may never end.
            if not is_remote(harness.root, place) and os.path.isfile(place) and os.path.getsize(place):
                try:
                    paths.append(harness.relative(place))
                except DwchError:  # outside the project
                    values |= self._secrets_in(text_of(content_of(harness.root / place, MAX_FILE_BYTES)), "")
        for path in harness.readable(paths) if paths else ():  # `Masks.output` knows the lines of the others
            values |= self._secrets_of(path)
        if harness.in_repository and any(map(_could_be_in_a_key, _BASE64.findall(section.text))):
            values |= self._key_lines
        return values

    @cached_property
    def _key_lines(self) -> dict[str, str]:
        marks = ("-e", "PRIVATE KEY", "-e", "Private-Lines")
        plainly = ("--no-color", "--no-full-name", "--no-recurse-submodules")  # whatever the person's settings say
        found = self._harness.get(Git).run("grep", "-lzF", "--untracked", *plainly, *marks, ok=(0, 1))
        texts = (text_of(content_of(self._harness.root / path, MAX_FILE_BYTES)) for path in split(found))
        lines = (text[key.start : key.end] for text in texts for key in detect(text) if key.kind == _KEY)
        return {line: _KEY for line in lines if len(line) >= _SHORTEST_SECRET}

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
            readings = (self._secrets_in(text, path) for text in readings_of(self._harness, path, content))
            self._secrets[path] = {value: kind for values in readings for value, kind in values.items()}
        return self._secrets[path]

    def _secrets_in(self, text: str, path: str) -> dict[str, str]:
        return {
            line: found.kind
            for found in self._finder.find(text, path)
            for line in map(str.strip, text[found.start : found.end].split("\n"))
            if len(line) >= _SHORTEST_SECRET
        }


def _could_be_in_a_key(word: str) -> bool:
    """A digest has letters of one case, and a path has words."""
    return word != word.lower() and word != word.upper() and (len(word) in _FULL_LINES or is_random(word))
