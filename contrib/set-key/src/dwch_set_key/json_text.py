"""Editing valid JSON as text, since loading and dumping it would lay the whole file out afresh."""

from __future__ import annotations

import json
import re
from typing import Any

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def merged(text: str, values: dict[str, Any]) -> str:
    indented = re.search(r"^[ \t]+(?=\S)", text, re.MULTILINE)
    return _merge(text, _skip(text, 0), values, indented[0] if indented else None)


def _merge(text: str, start: int, values: dict[str, Any], step: str | None) -> str:
    """`start` is where an object opens, and `step` is one level of the file's indentation."""
    for key, value in values.items():
        members, close = _members(text, start)
        if key in members and isinstance(value, dict):
            text = _merge(text, members[key][0], value, step)
        elif key in members:
            first, last = members[key]
            text = text[:first] + _dump(value, step, _margin(text, first)) + text[last:]
        else:
            text = _append(text, start, close, key, value, step)
    return text


def _append(text: str, start: int, close: int, key: str, value: object, step: str | None) -> str:
    inner = text[start + 1 : close].rstrip()
    if not inner:
        return text[:start] + _dump({key: value}, step, _margin(text, start)) + text[close + 1 :]
    end, margin = start + 1 + len(inner), _margin(text, _skip(text, start + 1))
    gap, step = (f"\n{margin}", step) if "\n" in inner else (" ", None)
    return f"{text[:end]},{gap}{_dump(key, None, '')}: {_dump(value, step, margin)}{text[end:]}"


def _members(text: str, start: int) -> tuple[dict[str, tuple[int, int]], int]:
    """Where each value of an object lies, and where the object closes."""
    members, at = {}, _skip(text, start + 1)
    while text[at] != "}":
        key, at = _DECODER.raw_decode(text, at)
        first = _skip(text, at)
        _, last = _DECODER.raw_decode(text, first)
        members[key], at = (first, last), _skip(text, last)
    return members, at


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    assert gap
    return gap.end()


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _dump(value: object, step: str | None, margin: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False, allow_nan=False).replace("\n", f"\n{margin}")
