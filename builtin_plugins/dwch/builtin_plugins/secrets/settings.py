"""The settings of the secrets gate."""

from dwch.hookspecs import Setting

_MOST_PATTERNS = 200


def _faulty_pattern(patterns: list[str]) -> str | None:
    from dwch._support.patterns import Pattern

    if len(patterns) > _MOST_PATTERNS:
        return f"has {len(patterns):,} patterns, and the limit is {_MOST_PATTERNS}"
    return Pattern.fault_in(*patterns)


ALLOW = Setting("secrets.allow", list[str], [], "Exact values that are never masked.", user_only=True)
MAX_SEARCH = Setting(
    "secrets.max_search_mib",
    int,
    8192,
    "The most withheld text that dwch searches, in MiB. If there is more, it masks each line that it cannot clear.",
    user_only=True,
)
SKIP_PATHS = Setting(
    "secrets.skip_paths",
    list[str],
    [],
    "Globs of withheld files whose lines dwch does not look for in other text. The files stay withheld.",
    user_only=True,
)
PATTERNS = Setting(
    "secrets.patterns",
    list[str],
    [],
    "Regular expressions for more text to mask. If one has a group named `secret`, dwch masks only that group.",
    tighten=lambda user, project: user + project,
    validate=_faulty_pattern,
)

SPREAD = "spread.json"
