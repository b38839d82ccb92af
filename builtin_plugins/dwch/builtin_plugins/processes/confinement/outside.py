"""The folder, out of a check's reach, for what dwch needs to put files back. Each command imports this file."""

import os
from pathlib import Path

from dwch.hookspecs import Harness, digest


def folder(harness: Harness) -> Path:
    """It can hold a tool's credentials, so it stays out of the settings, which people sync and commit."""
    if harness.env.get("DWCH_HOME"):
        return harness.home / "checks"
    import platformdirs

    return platformdirs.user_state_path("dwch-checks", appauthor=False)


def new_record(harness: Harness) -> Path:
    return folder(harness) / "running" / f"{_prefix(harness)}{os.urandom(8).hex()}"


def records(harness: Harness) -> list[Path]:
    """Those of the project's programs that are running, or that were when dwch was killed."""
    running, prefix = folder(harness) / "running", _prefix(harness)
    try:
        return [running / name for name in sorted(os.listdir(running)) if name.startswith(prefix) and "." not in name]
    except OSError:
        return []


def _prefix(harness: Harness) -> str:
    return f"{digest(repr(harness.project))[:16]}-"
