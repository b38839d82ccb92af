"""The paths that no model reads or writes, with or without a contract."""

from __future__ import annotations

import re
from typing import Any

from dwch.hookspecs import Access, Harness, PathPolicy, Refusal, Setting, hookimpl

# `.env`, `.env.*`, `.git/**` and `node_modules/**` at any depth, spelt out so that the usual run needs no glob library.
_ALWAYS = r"(?:^|/)(\.env(?:\.[^/]*)?|\.git|node_modules)(?:/|\Z)"


def _sound(globs: list[str]) -> str | None:
    from dwch.builtin_plugins.safe.globs import fault_in

    if any(glob.startswith("!") for glob in globs):
        return "a glob here cannot start with '!'; lift a path with safe.public_paths, in your own settings"
    return fault_in(globs)


PRIVATE = Setting(
    "safe.private_paths",
    list[str],
    [],
    "Globs that no model may read or write, besides `.env`, `.env.*`, `.git/**` and `node_modules/**`.",
    tighten=lambda user, project: user + project,
    validate=_sound,
)
PUBLIC = Setting(
    "safe.public_paths",
    list[str],
    [],
    "Globs that are not private after all, such as `.env.example`. A `.git` folder always is.",
    user_only=True,
    validate=_sound,
)


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [PRIVATE, PUBLIC]


@hookimpl
def dwch_path_policies(harness: Harness) -> list[PathPolicy]:
    from dwch.builtin_plugins.safe.globs import Globs

    always = re.compile(_ALWAYS, re.IGNORECASE)
    added, lifted = (Globs(harness.setting(setting), any_case=True) for setting in (PRIVATE, PUBLIC))

    def judge(path: str, access: Access) -> Refusal | None:
        found = always.search(path)
        rule = found[1] if found else added.match(path)
        if rule is None or lifted.match(path):
            return None
        return Refusal(f"forbidden: '{rule}' is private, and no model may read or write it")

    return [PathPolicy("private-paths", judge, order=10)]
