"""Describing the plugins: where each came from, how it fared, and what it provides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from dwch.builtin_plugins.authoring.conftests import find_conftests
from dwch.builtin_plugins.authoring.installation import stale_installs
from dwch.hookspecs import DwchError, Harness, Outcome, PluginInfo, Plugins, ProbeResult, Record

_HEADINGS = ("plugin", "origin", "version", "state", "import", "provides")


def plugins(harness: Harness) -> Outcome:
    """List each plugin with its origin, version, state, import time and records."""
    surveyed, stale = _survey(harness), stale_installs()
    rows = [
        (info.name, info.origin, info.version or "-", info.state, f"{info.seconds * 1000:.1f} ms", _summary(records))
        for info, records in surveyed
    ]
    problems = [*(info.problem for info, _ in surveyed if info.problem), *stale]
    return Outcome(
        "\n\n".join([_table([_HEADINGS, *rows]), *problems]),
        data={"plugins": [asdict(info) | {"records": records} for info, records in surveyed], "stale": stale},
        next="dwch health" if problems else "dwch plugin new NAME",
    )


def condition(harness: Harness) -> ProbeResult:
    infos = [info for info, _ in _survey(harness)]
    if problems := [*(info.problem.replace("\n", ". ") for info in infos if info.problem), *stale_installs()]:
        return ProbeResult(False, "; ".join(problems))
    disabled = ", ".join(info.name for info in infos if info.state == "disabled")
    active = sum(info.state == "active" for info in infos)
    return ProbeResult(True, f"{active} active" + (f"; disabled: {disabled}" if disabled else ""))


def _survey(harness: Harness) -> list[tuple[PluginInfo, Mapping[str, list[str]]]]:
    """Every plugin is made to provide all its records, which brings out the faults that loading alone does not."""
    registry = harness.get(Plugins)
    for paths in ([], *([name] for name in find_conftests(harness))):
        for kind in Record.__subclasses__():
            with suppress(DwchError):  # the fault is noted with its plugin
                harness.records(kind, paths)
    surveyed = []
    for info in registry.describe():
        records: Mapping[str, list[str]] = {}
        try:
            records = registry.contributions(info.name)
        except Exception as error:
            if not (isinstance(error, DwchError) and error.hint) and not info.problem:  # else it is the project's
                info = replace(info, state="broken", problem=f"plugin '{info.name}' is broken: {error}")
        surveyed.append((info, records))
    return surveyed


def _summary(records: Mapping[str, list[str]]) -> str:
    kinds = ((hook.removeprefix("dwch_").replace("_", " "), names) for hook, names in records.items())
    return "; ".join(f"{kind}: {', '.join(names)}" if names else kind for kind, names in kinds)


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
