"""Editing DSH's list of patches. Other entries keep their text, with its comments and its `!!js` tags."""

import re
import textwrap
from collections.abc import Collection
from typing import Any

import yaml

from dwch.hookspecs import DwchError

_HINT = "correct that file"


def with_entries(text: str, name: str, ids: Collection[str], entries: list[dict[str, Any]]) -> str:
    """The text with `entries` in place of those that insert rows with these ids, or make a row wait for one."""
    patches = _parse(text, name)
    own = [
        entry for entry in (patches.value if patches else []) if _inserts_only(entry, ids, name) or _waits(entry, ids)
    ]
    if [yaml.safe_load(yaml.serialize(entry)) for entry in own] == entries:
        return text
    if patches and patches.flow_style:  # `[]`, or a list in brackets, to which no line can be added
        patches.value, patches.flow_style = [entry for entry in patches.value if entry not in own], False
        block = yaml.serialize(patches, allow_unicode=True) if patches.value else ""
        text = text[: patches.start_mark.index] + block + text[patches.end_mark.index :].removeprefix("\n")
    else:
        for entry in reversed(own):
            start = text.rfind("\n", 0, text.rindex("-", 0, entry.start_mark.index)) + 1
            text = text[:start] + text[_end(entry) :].partition("\n")[2]
    if entries:
        indent = " " * patches.start_mark.column if patches and patches.value and not patches.flow_style else ""
        entry_text = yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=2**20)
        body, *end = re.split(r"(?m)^(?=\.\.\.\s*$)", text, maxsplit=1)  # `...` ends a document
        body += "\n" if body and not body.endswith("\n") else ""
        text = "".join([body, textwrap.indent(entry_text, indent), *end])
    elif text.strip() and not re.search(r"(?m)^\s*-\s", text):
        text += "[]\n"  # comments alone are not a list
    _parse(text, name)
    return text if text.strip() else ""


def _parse(text: str, name: str) -> yaml.SequenceNode | None:
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise DwchError(f"{name} is not valid YAML: {' '.join(str(error).split())}", hint=_HINT) from None
    if node is not None and not isinstance(node, yaml.SequenceNode):
        raise DwchError(f"{name} must hold a list", hint=_HINT)
    return node


def _inserts_only(entry: yaml.Node, ids: Collection[str], name: str) -> bool:
    inserted = _field(entry, "insert")
    found = [_field(row, "id") for row in inserted] if isinstance(inserted, list) else []
    own = [row for row in found if isinstance(row, str) and row in ids]
    changes_own = isinstance(target := _field(entry, "id"), str) and target in ids
    if (own and len(own) < len(found)) or (changes_own and _field(entry, "disabled") == "true"):
        line = entry.start_mark.line + 1
        raise DwchError(f"{name}, line {line}: this entry disables dwch's rows, or mixes them with others", hint=_HINT)
    return bool(own)


def _waits(entry: yaml.Node, ids: Collection[str]) -> bool:
    needs = _field(entry, "inject")
    return len(entry.value) == 2 and isinstance(needs, list) and len(needs) == 1 and str(needs[0].value) in ids


def _field(node: yaml.Node, name: str) -> Any:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((value.value for key, value in pairs if key.value == name), None)


def _end(node: Any) -> int:
    """The end of a block's last value. The block's own end lies after the comments that follow it."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
