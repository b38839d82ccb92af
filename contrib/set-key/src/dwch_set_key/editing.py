"""Merging values into a file while keeping its layout."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Callable, MutableMapping
from typing import Any

import tomlkit

from dwch.hookspecs import RefusedError
from dwch_set_key import json_text

_BOM = "\ufeff"


def rewriter(path: str, body: str) -> Callable[[bytes], bytes]:
    suffix = path.rpartition(".")[2].lower()
    if suffix not in ("json", "toml"):
        raise RefusedError("SET works on .json and .toml files only; use EDIT")
    try:
        values = tomllib.loads(body)
    except tomllib.TOMLDecodeError as error:
        raise RefusedError(f'the body must be TOML, such as `a.b = "c"`: {error}') from None
    if not values:
        raise RefusedError("the block sets no key")
    load, edit = (json.loads, json_text.merged) if suffix == "json" else (tomllib.loads, _merged_toml)

    def rewrite(content: bytes) -> bytes:
        try:
            text = content.decode()
            bom, crlf = _BOM * text.startswith(_BOM), text.count("\r\n") == text.count("\n") > 0
            text = text.removeprefix(_BOM).replace("\r\n", "\n") if crlf else text.removeprefix(_BOM)
            wanted = load(text)
            _merge(wanted, values)
            text = edit(text, values)
            if load(text) != wanted:
                raise ValueError("the file's layout is in the way")
        except (ValueError, TypeError) as error:
            raise RefusedError(f"SET cannot do this ({error}); use EDIT") from None
        return (bom + (text.replace("\n", "\r\n") if crlf else text)).encode()

    return rewrite


def _merged_toml(text: str, values: dict[str, Any]) -> str:
    document = tomlkit.parse(text)
    _merge(document, values)
    return document.as_string()


def _merge(table: object, values: dict[str, Any], name: str = "the file") -> None:
    if not isinstance(table, MutableMapping):
        raise TypeError(f"{name} is not a table")
    for key, value in values.items():
        if isinstance(value, dict) and key in table:
            _merge(table[key], value, f"'{key}'")
        else:
            table[key] = value
