"""Writing TOML that every supported Python can read back."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import tomlkit

_ESCAPE = re.compile(r"\\.")


def dumps(document: Mapping[str, Any]) -> bytes:
    # tomlkit writes ESC as `\e`, which is TOML 1.1; tomllib reads 1.0 until Python 3.15.
    text = _ESCAPE.sub(lambda match: r"\u001b" if match[0] == r"\e" else match[0], tomlkit.dumps(document))
    return text.encode(errors="replace")
