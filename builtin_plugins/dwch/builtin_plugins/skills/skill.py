"""The common `SKILL.md` format: YAML front matter with a name and a description, then Markdown."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from dwch.hookspecs import DwchError, printable

MAX_DESCRIPTION = 1024
_MAX_NAME = 64


def is_name(name: str) -> bool:
    return len(name) <= _MAX_NAME and bool(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name))


def require_name(name: str) -> None:
    if not is_name(name):
        raise DwchError(
            f"'{name}' cannot name a skill: use up to {_MAX_NAME} lower-case letters and digits, with single hyphens "
            "between them"
        )


def split(text: str) -> tuple[dict[str, Any], str]:
    """The front matter, if there is any, and the body."""
    if not (match := re.match(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", text, re.DOTALL | re.MULTILINE)):
        return {}, text
    import yaml

    try:
        fields = yaml.safe_load(match[1])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise DwchError(f"the front matter is not valid YAML: {' '.join(str(error).split())}") from None
    return (fields, text[match.end() :]) if isinstance(fields, dict) else ({}, text)


def description_in(fields: Mapping[str, Any]) -> str:
    value = fields.get("description")
    return " ".join(value.split()) if isinstance(value, str) else ""


def render(name: str, description: str, text: str) -> bytes:
    """A skill's file. Front matter in the text is kept, and gives the description if there is no other."""
    import yaml

    require_name(name)
    fields, body = split(text)
    description = description.strip() or description_in(fields)
    if not description:
        raise DwchError("a skill needs a description")
    if "\n" in description or printable(description) != description or len(description) > MAX_DESCRIPTION:
        raise DwchError(f"a skill's description must be one line of at most {MAX_DESCRIPTION} characters")
    if not body.strip() or "\0" in body:
        raise DwchError("a skill needs a body of text")
    others = {key: value for key, value in fields.items() if key not in ("name", "description")}
    front = yaml.safe_dump({"name": name}) + f"description: {json.dumps(description, ensure_ascii=False)}\n"
    front += yaml.safe_dump(others, allow_unicode=True, sort_keys=False) if others else ""
    trimmed = re.sub(r"\A\s*\n", "", body).rstrip()
    return f"---\n{front}---\n\n{trimmed}\n".encode(errors="backslashreplace")
