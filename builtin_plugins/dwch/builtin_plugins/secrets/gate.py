"""The gate that masks credentials in all that is about to reach a model."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from dwch.builtin_plugins.secrets.finder import Finder
from dwch.builtin_plugins.secrets.masks import ADVICE, MASK, WITHHELD_LINE, masked
from dwch.builtin_plugins.secrets.quotations import Quotations
from dwch.hookspecs import Harness, Masks, Position, Request, Section, SectionKind

_NOTICE = Section("masks", ADVICE, layer=Position.LAST_WORDS)
_SHORT_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{4,7}(?![A-Za-z0-9])")


class SecretsGate:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._finder = masks if isinstance(masks := harness.find(Masks), Finder) else Finder(harness)

    def judge(self, request: Request) -> Request | None:
        self._finder.expect(request.sections)
        quotations = Quotations(self._harness, self._finder)
        quoted = [quotations.secrets(section) for section in request.sections]
        # A message, such as a refusal, may quote a line of the file that another section shows.
        anywhere = {value: kind for values in quoted for value, kind in values.items() if kind != WITHHELD_LINE}
        ordinary = _ordinary_words(request)
        sections = [
            self._masked(section, values if section.source else anywhere | values, ordinary)
            for section, values in zip(request.sections, quoted, strict=True)
        ]
        if not any(MASK.search(section.text) for section in sections):
            return None
        return replace(request, sections=(*(each for each in sections if each.key != _NOTICE.key), _NOTICE))

    def _masked(self, section: Section, known: Mapping[str, str], ordinary: Collection[str]) -> Section:
        path = section.source.path if section.source else ""
        fixed = section.layer <= Position.COMMANDS  # the heading, the reply format and the commands are dwch's words
        found = self._finder.find(section.text, path, {} if fixed else known, plain_words=not fixed)
        secrets = [each for each in found if each.kind != "env" or section.text[each.start : each.end] not in ordinary]
        if not secrets:
            return section
        kinds = ", ".join(sorted({found.kind for found in secrets}))
        self._harness.ui.warn(f"masked a secret in {path or section.key} ({kinds})")
        return replace(section, text=masked(section.text, secrets))


def _ordinary_words(request: Request) -> set[str]:
    """The short words of the task and of dwch's instructions. `MODE=build` must not garble "Fix the build"."""
    prose = (each for each in request.sections if each.kind is SectionKind.TASK or each.layer <= Position.SESSION)
    return {word for section in prose if not section.source for word in _SHORT_WORD.findall(section.text)}
