"""Reading TOML that a stranger or a model may have written."""

import re
import tomllib
from typing import Any

from dwch.hookspecs.errors import DwchError

MAX_TOML_BYTES = 2**20
MAX_TOML_DEPTH = 32

# The parser's time and memory are quadratic in the parts of a dotted key, so a long key is found before parsing.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?>[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = f"(?:{_KEY_PART}){{{MAX_TOML_DEPTH}}}"


def parse_toml(content: bytes, name: str, *, limit: int = MAX_TOML_BYTES) -> dict[str, Any]:
    """The tables of a TOML file, or an error that names the file and the cause."""
    if len(content) > limit:
        raise DwchError(f"{name} is over the limit of {limit >> 20} MiB")
    text = toml_text(content, name)
    too_deep = DwchError(f"{name} is nested deeper than the limit of {MAX_TOML_DEPTH} levels")
    if re.search(_LONG_KEY, text):
        raise too_deep
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise DwchError(f"{name} is not valid TOML: {error}") from None
    if _is_deeper(tables, MAX_TOML_DEPTH):
        raise too_deep
    return tables


def toml_text(content: bytes, name: str) -> str:
    """TOML is UTF-8 unless a BOM says otherwise, so there is no encoding to guess."""
    import webencodings

    try:
        return webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DwchError(f"{name} is not UTF-8 text (line {line})", hint="save it as UTF-8") from None


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in items)
