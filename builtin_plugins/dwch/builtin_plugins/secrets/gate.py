"""The gate that masks credentials in all that is about to reach a model."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from dwch.builtin_plugins.secrets.detection import Found, detect, private_keys
from dwch.builtin_plugins.secrets.masks import ADVICE, mask, text_of
from dwch.builtin_plugins.secrets.settings import ALLOW, PATTERNS
from dwch.hookspecs import Credentials, Harness, Request, Section

_NOTICE = Section("masks", ADVICE, layer=7)
_SHORTEST_KEY = 8  # local servers take a dummy such as "none", which is in every other file


class SecretsGate:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def judge(self, request: Request) -> Request | None:
        sections = tuple(map(self._masked, request.sections))
        if sections == request.sections:
            return None
        return replace(request, sections=(*(each for each in sections if each.key != _NOTICE.key), _NOTICE))

    def find(self, text: str, known: Mapping[str, str] | None = None) -> list[Found]:
        """In order and without overlaps. `known` gives the kinds of further values to look for."""
        candidates = [*detect(text), *self._configured(text)]
        for value, kind in {**self._known, **(known or {})}.items():
            if value in text:
                candidates += (Found(*match.span(), kind) for match in re.finditer(re.escape(value), text))
        allowed = self._harness.setting(ALLOW)
        merged: list[Found] = []
        for found in sorted(candidates, key=lambda found: found.start):
            if text[found.start : found.end] in allowed:
                continue
            if merged and found.start < merged[-1].end:
                merged[-1] = merged[-1]._replace(end=max(merged[-1].end, found.end))
            else:
                merged.append(found)
        return merged

    def _masked(self, section: Section) -> Section:
        text = section.text
        if not (secrets := self.find(text, self._key_lines(section))):
            return section
        pieces, position = [], 0
        for found in secrets:  # line breaks stay, so that line numbers hold
            pieces += [text[position : found.start], mask(found.kind), "\n" * text.count("\n", found.start, found.end)]
            position = found.end
        kinds = ", ".join(sorted({found.kind for found in secrets}))
        self._harness.ui.warn(f"masked a secret in {section.source.path if section.source else section.key} ({kinds})")
        return replace(section, text="".join(pieces) + text[position:])

    def _configured(self, text: str) -> Iterator[Found]:
        for pattern in map(re.compile, self._harness.setting(PATTERNS)):
            spans = (match.span(pattern.groupindex.get("secret", 0)) for match in pattern.finditer(text))
            yield from (Found(start, end, "pattern") for start, end in spans if start < end)

    def _key_lines(self, section: Section) -> dict[str, str]:
        """A part of a file may show lines of a private key without the header that gives them away."""
        state = self._harness.read(section.source.path) if section.source and section.source.lines else None
        whole = text_of(state)
        return {whole[found.start : found.end]: found.kind for found in private_keys(whole)}

    @cached_property
    def _known(self) -> dict[str, str]:
        """Values from the environment and the `.env` files. A program may print one with nothing to mark it."""
        harness = self._harness
        text = "".join(f"{name}={value}\n" for name, value in harness.env.items())
        for file in harness.project.glob(".env*"):
            with suppress(OSError):
                if file.is_file() and file.suffix not in (".example", ".sample", ".template"):
                    text += file.read_text(encoding="utf-8", errors="replace") + "\n"
        values = {text[found.start : found.end]: found.kind for found in detect(text)}
        credentials = harness.find(Credentials)
        for name in credentials.variables() if credentials else ():
            values[harness.env.get(name, "").strip()] = "api-key"
        return {value: kind for value, kind in values.items() if len(value) >= _SHORTEST_KEY}
