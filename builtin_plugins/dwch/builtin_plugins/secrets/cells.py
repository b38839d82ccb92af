"""The values in a table, a JSON file or a settings file. A program prints one without the rest of its line."""

import csv
import io
import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse

from dwch._support.ignored_files import LOCK_FILES
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.candidates import is_code, is_settings, unpacked_name
from dwch.builtin_plugins.secrets.lines import is_distinctive, line_list

_JSON = (".json", ".tfstate", ".tfstate.backup")
_JSON_VALUE = lazy_regex(r'[:,\[{]\s*+"((?>[^"\\\n]++|\\.)*+)"(?!\s*+:)')
_SETTING = lazy_regex(r"""(?m)^[ \t-]*+[\w."'-]++ *+[=:] *+["']?+(.{1,300}?)["']?,?(?: {1,40}+#.*)?\r?$""")
_SQL_STRING = lazy_regex(r"'((?>[^'\\\n]++|''|\\.)*+)'")
_TOOL_PATH = lazy_regex(r"/[\w.-]+/|[A-Za-z]:[\\/]|(?:\./)?(?:\.?venv|node_modules)[\\/]")


def header_and_cells(path: str, text: str) -> tuple[str | None, list[str]]:
    """The line that names the columns, or None unless the other lines are rows. The cells are without those names."""
    name = unpacked_name(path)
    if name.endswith((".csv", ".tsv")):
        return _delimited(text)
    if name.endswith((".jsonl", ".ndjson")):
        return "", _json_values(text)
    if name.endswith(".sql"):
        return None, [value.replace("''", "'") for value in _SQL_STRING.findall(text)]
    if not (is_settings(path) or name.endswith(_JSON)) or is_code(path) or path.endswith(LOCK_FILES):
        return None, []
    values = _json_values(text) if name.endswith(_JSON) else _SETTING.findall(text)
    return None, without_tool_paths(filter(is_distinctive, values))


def without_tool_paths(values: Iterable[str]) -> list[str]:
    """Editors and coverage.py keep full paths, and paths of installed packages. A failure names those too."""
    return list(filterfalse(_TOOL_PATH.match, values))


def may_be_skimmed(path: str) -> bool:
    """Whether its cells, if it has any, stand between the marks that `Skimmer` knows."""
    return (name := unpacked_name(path)).endswith(_JSON) or not (is_settings(path) or name.endswith(".sql"))


def _delimited(text: str) -> tuple[str | None, list[str]]:
    header, _, body = text.replace("\r", "\n").partition("\n")
    delimiter, cells = max(",\t;|", key=header.count), list[str]()
    names = header if delimiter in header else None
    if '"' not in body:  # three times as fast
        return names, list(map(str.strip, body.replace(delimiter, "\n").split("\n")))
    with suppress(csv.Error):  # as for a quote that is never closed
        for row in csv.reader(io.StringIO(body), delimiter=delimiter):
            cells += row
    return names, line_list("\n".join(cells))


def _json_values(text: str) -> list[str]:
    values = _JSON_VALUE.findall(text)
    with suppress(ValueError):  # a block may begin inside a string
        values += json.loads('["{}"]'.format('","'.join(value for value in values if "\\" in value)), strict=False)
    return line_list("\n".join(values))
