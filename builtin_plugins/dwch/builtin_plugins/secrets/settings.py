"""The settings of the secrets gate."""

from __future__ import annotations

import re

from dwch.hookspecs import Setting


def _faulty_pattern(patterns: list[str]) -> str | None:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            return f"'{pattern}' is not a regular expression: {error}"
    return None


ALLOW = Setting("secrets.allow", list[str], [], "Exact values that are never masked.", user_only=True)
PATTERNS = Setting(
    "secrets.patterns",
    list[str],
    [],
    "Regular expressions for further text to mask. A group named `secret` narrows a match.",
    tighten=lambda user, project: user + project,
    validate=_faulty_pattern,
)
