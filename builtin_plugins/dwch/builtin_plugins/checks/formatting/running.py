"""Passing one text through a formatter."""

import tempfile
from pathlib import Path

from dwch.hookspecs import Formatter, Harness, Processes

_SECONDS = 60


def formatters_for(harness: Harness, file: Path) -> list[Formatter]:
    return [each for each in harness.records(Formatter) if file.suffix.lower() in each.suffixes]


def run_formatter(harness: Harness, formatter: Formatter, folder: Path, file: Path, text: str) -> str | None:
    """The formatted text, or None if the formatter failed. It raises `DwchError` if that cannot start."""
    with tempfile.TemporaryDirectory(prefix="dwch-") as scratch:
        result = Path(scratch, "formatted")
        ran = harness.get(Processes).run(
            formatter.command(harness, file),
            label=f"{formatter.name}: {file.name}",
            timeout=_SECONDS,
            cwd=folder,
            stdin=text.encode(),
            stdout=result,
            read_only=True,
        )
        formatted = result.read_bytes().decode(errors="replace")
    # Some tools print nothing, and succeed, for a file that they are told to ignore.
    return formatted if ran.code == 0 and formatted.strip() else None
