"""Layered settings: defaults, the user's file, the project's, then the user's table for this project."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from dwch.hookspecs import DwchError, Setting, convert, did_you_mean, parse_toml, unknown_keys
from dwch.hookspecs._frozen import Frozen

T = TypeVar("T")

PROJECT_FILE = ".harness/config.toml"
FORMAT = "0.4.0"
_UNSET = object()


def _known_format(version: str) -> str | None:
    return None if version == FORMAT else f"this dwch reads format {FORMAT}, not {version}; upgrade dwch"


VERSION = Setting("harness.version", str, FORMAT, "The format of the file.", validate=_known_format)
DISABLE = Setting(
    "plugins.disable", list[str], [], "Plugins to skip. Only the user's own settings can skip one that guards."
)
REQUIRE = Setting(
    "plugins.require", list[str], [], "Plugins that must be installed.", tighten=lambda user, project: user + project
)
KERNEL_SETTINGS: tuple[Setting[Any], ...] = (VERSION, DISABLE, REQUIRE)


class _Layer(Frozen):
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
    try:
        return parse_toml(path.read_bytes(), name)
    except FileNotFoundError:
        return {}


class Settings:
    def __init__(self, project: Path, home: Path) -> None:
        name = str(home / "config.toml")
        user = _read(home / "config.toml", name)
        projects = user.pop("projects", {})
        if not isinstance(projects, dict) or not all(isinstance(table, dict) for table in projects.values()):
            raise DwchError(f'{name}: write the settings for one project under [projects."/its/path"]')
        self._layers = [
            _Layer(name, user),
            _Layer(PROJECT_FILE, _read(project / PROJECT_FILE, PROJECT_FILE), committed=True),
            *(_Layer(name, table) for path, table in projects.items() if Path(path).expanduser().resolve() == project),
        ]

    def get(self, setting: Setting[T], *, user_only: bool = False) -> T:
        value = setting.default
        for layer in self._layers:
            raw = layer.raw(setting.name)
            if raw is _UNSET or (layer.committed and (user_only or setting.user_only)):
                continue
            given = layer.value(setting, raw)
            value = setting.tighten(value, given) if layer.committed and setting.tighten else given
        return value

    def check(self, declared: Collection[Setting[Any]], *, complete: bool) -> Iterator[str]:
        """Raise for a bad value, and yield a warning for each key that has no effect.

        While some plugin is not loaded, an unknown key may be its own: only near misses are reported.
        """
        for setting in declared:
            value = self.get(setting)
            for layer in self._layers:
                if (raw := layer.raw(setting.name)) is _UNSET:
                    continue
                yield from (f"{layer.name}: {fault}" for fault in unknown_keys(raw, setting.kind, setting.name))
                overruled = setting.user_only or (setting.tighten and isinstance(raw, str | int) and raw != value)
                if layer.committed and overruled:
                    yield f"{layer.name}: {setting.name} is ignored: only {self._layers[0].name} can loosen or grant it"
        names = {setting.name for setting in declared}
        for layer in self._layers:
            for key in _undeclared(layer.tables, names):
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
