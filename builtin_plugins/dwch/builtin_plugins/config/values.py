"""Keys and values as a person types and reads them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import tomlkit
from msgspec import to_builtins

from dwch.hookspecs import DwchError, Harness, Setting, convert, did_you_mean, parse_toml, unknown_keys


@dataclass(frozen=True)
class Key:
    """A setting, or an entry in a setting that is a table."""

    setting: Setting[Any]
    inner: tuple[str, ...] = ()

    @property
    def parts(self) -> tuple[str, ...]:
        return (*self.setting.name.split("."), *self.inner)

    def __str__(self) -> str:
        return tomlkit.key(self.parts).as_string()


def key_named(harness: Harness, name: str) -> Key:
    settings = {setting.name: setting for setting in harness.records(Setting)}
    parts = _parts(name)
    for length in range(len(parts), 0, -1):
        if setting := settings.get(".".join(parts[:length])):
            return Key(setting, parts[length:])
    endings = (known for known in settings if known.endswith(f".{name}"))
    suggestion = did_you_mean(name, settings) or next((f"; did you mean '{known}'?" for known in endings), "")
    raise DwchError(f"there is no setting '{name}'{suggestion}", hint="dwch config list --all")


def _parts(name: str) -> tuple[str, ...]:
    """As in TOML, a part that has a dot in it stands in quotes."""
    parts: list[str] = []
    with suppress(DwchError):
        table: Any = parse_toml(f"{name} = 0".encode(errors="replace"), name)
        while isinstance(table, dict) and len(table) == 1:
            [(part, table)] = table.items()
            parts.append(part)
    return tuple(parts)


def readings(words: Sequence[str]) -> Iterator[Any]:
    """What the words can mean, likeliest first: a TOML value, a text with no quotes, a size, or the items of a list."""
    if any(word.encode(errors="replace").decode() != word for word in words):
        raise DwchError("the value is not valid text")
    if len(words) == 1:
        with suppress(DwchError):
            # With a second element after it, a comment or a further line cannot pass for part of the value.
            parsed = parse_toml(f"value = [{words[0]}, 0]".encode(), "the value")
            if len(parsed) == 1 and len(parsed["value"]) == 2:
                yield parsed["value"][0]
        yield words[0]
        if size := re.fullmatch(r"([0-9]{1,9})([km])", words[0].lower()):  # as the names of the chat's profiles
            yield int(size[1]) * (1_000 if size[2] == "k" else 1_000_000)
    yield list(words)


def checked(setting: Setting[Any], raw: object) -> Any:
    """The value as dwch would read it from a file."""
    value = convert(raw, setting.kind, setting.name)
    if fault := next(unknown_keys(raw, setting.kind, setting.name), None):
        raise DwchError(fault)
    if setting.validate and (fault := setting.validate(value)):
        raise DwchError(f"{setting.name}: {fault}")
    return value


def found_at(value: Any, parts: Sequence[str]) -> Any:
    """None if there is nothing, as TOML has no such value."""
    for part in parts:
        value = value.get(part) if isinstance(value, Mapping) else None
    return value


def inline(value: Any) -> Any:
    """A value as a TOML item that takes one line."""
    value = to_builtins(value)
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: inline(item) for key, item in value.items() if item is not None})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(inline, value))
        return array
    return tomlkit.item(value)


def shown(value: Any) -> str:
    return "(not set)" if value is None else str(inline(value).as_string())
