"""Short phrases for notes and reports."""

from __future__ import annotations

from collections.abc import Sequence


def name_some(names: Sequence[str], limit: int = 3) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")
