"""The values in the environment and the `.env` files. A program may print one with nothing to mark it."""

import io
import json
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from urllib.parse import quote

from dwch._support.lazy_regex import lazy_regex
from dwch._support.project_files import content_of
from dwch.builtin_plugins.secrets.detection import detect
from dwch.builtin_plugins.secrets.masks import Findings
from dwch.builtin_plugins.secrets.memory import Memory
from dwch.builtin_plugins.secrets.values import PASSWORD_WORDS, is_placeholder, is_random
from dwch.hookspecs import Credentials, DwchError, Git, Harness

_LARGEST_FILE = 2**20
_SHORTEST, _SHORTEST_KEY = 4, 8  # local servers take a dummy key such as "none", which is in every other file
_FOLDER_NAMES = ("PWD", "OLDPWD")  # every shell sets them, and they look like the names of passwords
_PASSWORD_NAME = lazy_regex(rf"(?:{PASSWORD_WORDS}|pass|(?<![a-z])(?:pw|pin))_?\d*\Z")
_SECRET_NAME = lazy_regex(r"(?:secret|token|key|salt|credentials?)(?:_base)?_?\d*\Z")
_REFERENCE = lazy_regex(r"\$\{[^{}]*\}")
_NEVER_ESCAPED = lazy_regex(r"[A-Za-z0-9_.-]+")
_SWITCH = lazy_regex(r"(?i)true|false|none|null")
_COMMON = lazy_regex(
    r"(?i)\d{1,5}|\d{1,3}(?:\.\d{1,3}){1,2}|dev(?:elopment)?|prod(?:uction)?|staging|test(?:ing)?|local|default|auto"
    r"|debug|info|warn(?:ing)?|error|utf-?8|https?|(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?/?"
)


class EnvironmentValues:
    """Its two tables are as those of `Findings`."""

    def __init__(self, harness: Harness, files: Iterable[str], memory: Memory) -> None:
        self._harness = harness
        variables = (f"{name}={value}\n" for name, value in harness.env.items() if name not in _FOLDER_NAMES)
        self.secret = _detected("".join(variables), "")
        self.unless_public: dict[str, str] = {}
        self._public: dict[str, bool] = {}
        for file in files:
            found = memory.findings(values_in, file, _read(harness.project / file))
            self.secret |= found.secret
            self.unless_public |= found.unless_public
        self.secret = {each: kind for value, kind in self.secret.items() for each in _spellings(value)}
        credentials = harness.find(Credentials)
        for name in credentials.variables() if credentials else ():
            if len(key := harness.env.get(name, "").strip()) >= _SHORTEST_KEY:
                self.secret[key] = "api-key"

    def not_public(self, values: Collection[str]) -> list[str]:
        """Those that stand in no tracked file that a model may read, nor in the name of one."""
        if new := [value for value in values if value not in self._public]:
            found = self._tracked_words(new) if self._harness.in_repository else set()
            self._public.update((value, value in found) for value in new)
        return [value for value in values if not self._public[value]]

    def _tracked_words(self, values: list[str]) -> set[str]:
        git, project = self._harness.get(Git), self._harness.project
        arguments = ("grep", "-z", "-I", "-F", "-w", "-o", "--no-color", "--no-line-number", "--no-column", "-f", "-")
        stdin = "\n".join(values).encode(errors="replace")
        output = git.run("-c", "grep.fullName=false", *arguments, stdin=stdin, cwd=project, ok=(0, 1))
        hits = {tuple(line.partition("\0")[::2]) for line in os.fsdecode(output).split("\n") if line}
        readable = set(self._harness.readable(sorted({path for path, _ in hits})))
        names = set(re.split(r"[/.\0]", os.fsdecode(git.run("ls-files", "-z", cwd=project))))
        return {value for path, value in hits if path in readable} | names.intersection(values)


def values_in(path: str, text: str) -> Findings:
    from dotenv.parser import parse_stream  # unlike `dotenv_values`, it keeps a value that a later line overrides

    found = Findings()
    for binding in parse_stream(io.StringIO(text)):
        # Around a reference to another variable there is often mere syntax, such as `postgres://`.
        pieces = _REFERENCE.split(binding.value or "")
        for piece in pieces if len(pieces) == 1 else filter(is_random, pieces):
            for line in piece.splitlines():
                _take(found, (binding.key or "").lower(), line.strip())
    found.secret |= _detected(text, ".env")  # it also finds a part of a value, and a value in a comment
    return found


def _take(found: Findings, name: str, value: str) -> None:
    kind = "password" if _PASSWORD_NAME.search(name) else "secret" if _SECRET_NAME.search(name) else "env"
    if len(value) < _SHORTEST or _SWITCH.fullmatch(value) or (kind == "env" and _COMMON.fullmatch(value)):
        return
    if is_random(value) or (kind != "env" and not is_placeholder(value) and not _COMMON.fullmatch(value)):
        found.secret[value] = kind
    else:
        found.unless_public[value] = kind


def _detected(text: str, path: str) -> dict[str, str]:
    values = ((text[found.start : found.end], found.kind) for found in detect(text, path))
    return {value: kind for value, kind in values if len(value) >= _SHORTEST_KEY}


def _spellings(value: str) -> set[str]:
    """As a program may print it: plain, in a string, in JSON, in a URL or in a page."""
    if _NEVER_ESCAPED.fullmatch(value):
        return {value}
    import html

    escaped = (repr(value)[1:-1], json.dumps(value)[1:-1], quote(value, safe="", errors="replace"), html.escape(value))
    return {value, *escaped}


def _read(file: Path) -> bytes:
    """If dwch cannot read it, then the project's programs cannot either."""
    if os.path.isfile(file) and os.path.getsize(file) > _LARGEST_FILE and os.access(file, os.R_OK):
        raise DwchError(f"{file} is over {_LARGEST_FILE >> 20} MiB, so its values cannot be masked", hint="rename it")
    return content_of(file, _LARGEST_FILE)
