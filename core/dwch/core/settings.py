"""Layered settings: defaults, the user's file, the project's, then the user's table for this project."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from dwch._support import durable_files
from dwch.hookspecs import (
    CONFIG_FILE,
    DwchError,
    Setting,
    above_zero,
    convert,
    did_you_mean,
    parse_toml,
    unknown_keys,
)
from dwch.hookspecs.toml import MAX_TOML_BYTES

T = TypeVar("T")

FORMAT = "0.4.0"
_UNSET = object()
_MAX_PLUGIN_NAMES = 200
_MAX_WARNINGS = 20


def _known_format(version: str) -> str | None:
    return None if version == FORMAT else f"this dwch reads format {FORMAT}, not {version}; upgrade dwch"


def _few_enough(names: list[str]) -> str | None:
    return None if len(names) <= _MAX_PLUGIN_NAMES else f"can hold at most {_MAX_PLUGIN_NAMES} names"


VERSION = Setting("harness.version", str, FORMAT, "The format of the file.", validate=_known_format)
DISABLE = Setting(
    "plugins.disable",
    list[str],
    [],
    "Plugins that dwch does not load. Only your own settings can disable one that protects your work.",
    validate=_few_enough,
)
REQUIRE = Setting(
    "plugins.require",
    list[str],
    [],
    "Plugins that must be installed.",
    tighten=lambda user, project: user + project,
    validate=_few_enough,
)
BUDGET = Setting("bootstrap.max_tokens", int, 24_000, "The token budget of one prompt.", validate=above_zero)
TRUNCATE = Setting("bootstrap.truncate", bool, True, "Whether sections may be cut to fit the budget.")
KERNEL_SETTINGS: tuple[Setting[Any], ...] = (VERSION, DISABLE, REQUIRE, BUDGET, TRUNCATE)


@dataclass(frozen=True)
class _Layer:
    name: str
    tables: Mapping[str, Any]
    committed: bool = False

    def raw(self, key: str) -> Any:
        value: Any = self.tables
        for part in key.split("."):
            if not isinstance(value, dict):
                raise DwchError(f"{self.name}: '{key.rpartition('.')[0]}' must be a table")
            value = value.get(part, _UNSET)
            if value is _UNSET:
                break
        return value

    def value(self, setting: Setting[T], raw: object) -> T:
        place = f"{self.name}: {setting.name}"
        value = raw if type(raw) is setting.kind else convert(raw, setting.kind, place)
        if setting.validate and (fault := setting.validate(value)):
            raise DwchError(f"{place}: {fault}")
        return value


def _read(path: Path, name: str) -> dict[str, Any]:
    content = durable_files.load(path, limit=MAX_TOML_BYTES)
    return parse_toml(content, name) if content else {}


def _read_committed(project: Path) -> dict[str, Any]:
    """No reply can write this path, but a reply could write the file to which a symlink leads."""
    path = project.resolve() / CONFIG_FILE
    if os.path.lexists(path) and Path(os.path.realpath(path)) != path:
        hint = "put a real file or folder in the symlink's place"
        raise DwchError(f"{CONFIG_FILE} is a symlink, or lies behind one", hint=hint)
    return _read(path, CONFIG_FILE)


def _names_folder(key: str, folder: Path) -> bool:
    return "\0" not in key and Path(os.path.realpath(os.path.expanduser(key))) == folder


@dataclass(init=False)
class Settings:
    _layers: list[_Layer]

    def __init__(self, project: Path, home: Path, *, committed: bool = True) -> None:
        """Without `committed`, the project's file is not even read, so it cannot be in the way."""
        name = str(home / "config.toml")
        user = _read(home / "config.toml", name)
        projects = user.pop("projects", {})
        if not isinstance(projects, dict) or not all(isinstance(table, dict) for table in projects.values()):
            raise DwchError(f'{name}: write the settings for one project under [projects."/its/path"]')
        self._layers = [
            _Layer(name, user),
            _Layer(CONFIG_FILE, _read_committed(project) if committed else {}, committed=True),
            *(_Layer(name, table) for path, table in projects.items() if _names_folder(path, project)),
        ]

    def get(self, setting: Setting[T]) -> T:
        value = setting.default
        for layer in self._layers:
            raw = layer.raw(setting.name)
            if raw is _UNSET or (layer.committed and setting.user_only):
                continue
            given = layer.value(setting, raw)
            value = setting.tighten(value, given) if layer.committed and setting.tighten else given
        return value

    def check(self, declared: Collection[Setting[Any]], *, complete: bool) -> list[str]:
        """Raise for a bad value, and give a warning for each of the first keys that have no effect.

        While some plugin is not loaded, an unknown key may be its own: only near misses are reported.
        """
        for setting in declared:
            self.get(setting)
        warnings = [*self._ignored(declared), *self._unknown(declared, complete=complete)]
        if len(warnings) > _MAX_WARNINGS:
            warnings[_MAX_WARNINGS:] = ["more keys in the settings have no effect"]
        return warnings

    def _ignored(self, declared: Collection[Setting[Any]]) -> Iterator[str]:
        user, committed = self._layers[:2]
        for setting in declared:
            raw = committed.raw(setting.name)
            # Lists and tables are merged, so they differ from the result although they count.
            restricted = setting.user_only or (setting.tighten and isinstance(raw, str | int | float))
            if raw is not _UNSET and restricted and raw != self.get(setting):
                yield f"{committed.name}: {setting.name} is ignored: only {user.name} can loosen or grant it"

    def _unknown(self, declared: Collection[Setting[Any]], *, complete: bool) -> Iterator[str]:
        """Finding a suggestion is slow, so no more keys are looked at than can be shown."""
        names = {setting.name for setting in declared}
        for layer in self._layers:
            for setting in declared if layer.tables else ():
                faults = unknown_keys(layer.raw(setting.name), setting.kind, setting.name)
                yield from (f"{layer.name}: {fault}" for fault in islice(faults, _MAX_WARNINGS + 1))
            for key in islice(_undeclared(layer.tables, names), _MAX_WARNINGS + 1):
                if (suggestion := did_you_mean(key, names)) or complete:
                    yield f"{layer.name}: unknown key '{key}'{suggestion}"


def _undeclared(tables: Mapping[str, Any], names: Collection[str], prefix: str = "") -> Iterator[str]:
    for key, value in tables.items():
        name = prefix + (f'"{key}"' if "." in key else key)  # in quotes a dot opens no table
        if name in names:
            continue
        if isinstance(value, dict):
            yield from _undeclared(value, names, f"{name}.")
        else:
            yield name
