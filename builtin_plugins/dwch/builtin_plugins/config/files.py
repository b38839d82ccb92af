"""The three places of a setting, and changing one without touching the comments and the layout around it."""

import codecs
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from dwch.builtin_plugins.config.values import found_at, inline
from dwch.hookspecs import CONFIG_FILE, DwchError, Harness, parse_toml
from dwch.hookspecs.toml import MAX_TOML_BYTES, toml_text


@dataclass(frozen=True)
class Place:
    harness: Harness
    path: Path
    description: str
    prefix: tuple[str, ...] = ()
    """The table under which its keys stand."""
    committed: bool = False

    def value(self, parts: Sequence[str]) -> Any:
        return found_at(parse_toml(self._content(), str(self.path)), (*self.prefix, *parts))

    def with_value(self, parts: Sequence[str], value: Any) -> bytes:
        """The file's content after the change. None takes the key out."""
        content, name, keys = self._content(), str(self.path), (*self.prefix, *parts)
        expected, text = parse_toml(content, name), toml_text(content, name)
        _put(expected, keys, value, name)
        try:
            document = tomlkit.parse(text.replace("\r\n", "\n"))
            _put(document, keys, None if value is None else inline(value), name)
            changed = tomlkit.dumps(document)
        except TOMLKitError:
            changed = ""
        # Where a table is spread over the file, the library can move a key under the wrong heading.
        if _without_empty(parse_toml(changed.encode(), name)) != _without_empty(expected):
            raise DwchError(f"{name} is laid out so that dwch cannot change it safely", hint="edit it by hand")
        bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        return bom + (changed.replace("\n", "\r\n") if "\r\n" in text else changed).encode()

    def value_in(self, content: bytes, parts: Sequence[str]) -> Any:
        return found_at(parse_toml(content, str(self.path)), (*self.prefix, *parts))

    @property
    def real_path(self) -> Path:
        """The user's file may be a symlink into their dotfiles. The project's must not be one."""
        if self.committed and self.path.is_symlink():
            raise DwchError(f"{CONFIG_FILE} is a symlink", hint="put a real file in its place")
        return self.path if self.committed else Path(os.path.realpath(self.path))

    def save(self, content: bytes) -> None:
        path = self.real_path
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
        self.harness.save(path, content, shared=self.committed)
        if mode is not None:
            path.chmod(mode)

    def _content(self) -> bytes:
        return self.harness.load(self.path, limit=MAX_TOML_BYTES) or b""


def of_user(harness: Harness) -> Place:
    path = harness.home / "config.toml"
    return Place(harness, path, f"{path}, for all your projects")


def of_project(harness: Harness) -> Place:
    return Place(harness, harness.project / CONFIG_FILE, CONFIG_FILE, committed=True)


def of_user_here(harness: Harness) -> Place:
    """The user's table for this project. It may name the folder through `~` or a symlink."""
    user = of_user(harness)
    tables = user.value(["projects"])
    names = [name for name in (tables if isinstance(tables, dict) else ()) if "\0" not in name]
    own = [name for name in names if Path(os.path.realpath(os.path.expanduser(name))) == harness.project]
    prefix = ("projects", own[-1] if own else harness.project.as_posix())
    return Place(harness, user.path, f"{user.path}, for this project", prefix)


def _put(table: Any, keys: Sequence[str], value: Any, name: str) -> None:
    key, *rest = keys
    if not isinstance(table, dict):
        raise DwchError(f"{name}: what holds '{key}' is not a table", hint="check the key, or edit the file by hand")
    if rest and key not in table and value is not None:
        table[key] = _table_for(table, is_innermost=len(rest) == 1)
    if rest and key in table:
        _put(table[key], rest, value, name)
    elif value is not None:
        table[key] = value
    elif key in table:
        del table[key]


def _table_for(parent: Any, *, is_innermost: bool) -> Any:
    if type(parent) is dict:
        return {}
    return tomlkit.inline_table() if isinstance(parent, InlineTable) else tomlkit.table(not is_innermost)


def _without_empty(tables: Any) -> Any:
    if not isinstance(tables, dict):
        return tables
    pruned = {key: _without_empty(value) for key, value in tables.items()}
    return {key: value for key, value in pruned.items() if value != {}}
