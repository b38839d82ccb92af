"""What the withheld settings files hold. Every text is searched for that, even one that is committed or typed."""

from itertools import chain

from dwch._support.ignored_files import is_built_file
from dwch._support.project_files import part_of
from dwch._support.sensitive_names import holds_credentials
from dwch.builtin_plugins.secrets.copies import Search
from dwch.builtin_plugins.secrets.detection import detect_distinct
from dwch.builtin_plugins.secrets.lines import LineIndex, distinctive_lines
from dwch.builtin_plugins.secrets.masks import Findings, Found
from dwch.builtin_plugins.secrets.memory import Memory
from dwch.builtin_plugins.secrets.originals import Original
from dwch.builtin_plugins.secrets.withheld import withheld_among
from dwch.hookspecs import Harness

_MOST_SETTINGS, _LARGEST_SETTINGS, _LARGEST_KEYS = 200, 2**16, 2**20


class SettingsFiles:
    """It has the credentials of them all, and the lines of the first small ones."""

    def __init__(self, harness: Harness, paths: list[str], memory: Memory) -> None:
        self.credentials: dict[str, str] = {}
        """The kind of mask for each of the small files' credentials."""
        originals, rest = list[Original](), list[str]()
        keys = {path for path in paths if holds_credentials(path, tracked=False)}  # data must not displace them
        first = list(withheld_among(harness, keys, memory.withheld))
        others = (path for path in paths if path not in keys and not is_built_file(path))  # such as `coverage.json`
        for path, kind in chain(first, withheld_among(harness, others, memory.withheld)):
            if len(originals) == len(first) + _MOST_SETTINGS:
                rest.append(path)
                continue
            limit = _LARGEST_KEYS if path in keys else _LARGEST_SETTINGS
            content = part_of(harness.project / path, limit + 1)
            found = memory.findings(_examine, path, content)
            originals.append(Original(path, kind, set(found.lines)))
            self.credentials |= found.secret
            if len(content) > limit:
                rest.append(path)
        self.search = Search(originals)
        self._others: dict[str, str] = {}
        if rest:
            from dwch.builtin_plugins.secrets.large_settings import credentials_in

            self._others = credentials_in(harness, rest, memory.version)
        self._index = LineIndex(self._others)

    def other_credentials(self, text: str) -> list[Found]:
        """There may be a million of these, so one pass finds them all."""
        return [
            Found(start, end, self._others[value])
            for start, end, value in self._index.places(text)
            if value in self._others
        ]


def _examine(path: str, text: str) -> Findings:
    secret = {text[found.start : found.end]: found.kind for found in detect_distinct(text, path)}
    return Findings(secret, lines=list(distinctive_lines(text)))
