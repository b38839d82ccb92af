"""Asking the probes, and `dwch health`, which shows what they see at a glance."""

from __future__ import annotations

from collections.abc import Callable

from dwch.builtin_plugins.probes.basics import basic_probes
from dwch.hookspecs import DwchError, Harness, Outcome, Probe, ProbeResult


def all_probes(harness: Harness) -> list[Probe]:
    try:
        return harness.records(Probe)
    except DwchError as error:  # this is when `health` is needed most
        failure = _failure(error)
        return [*basic_probes(harness), Probe("probes", lambda: failure)]


def ask(question: Callable[[], ProbeResult]) -> ProbeResult:
    """A probe that raises has failed. The detail comes back as one line."""
    try:
        result = question()
        return ProbeResult(bool(result.ok), " ".join(result.detail.split()), harmless=result.harmless)
    except (Exception, SystemExit) as error:
        return _failure(error)


def health(harness: Harness) -> Outcome:
    """Look the installation and the workspace over, changing nothing. A harmless failure leaves the exit code 0."""
    results = [(probe, ask(probe.present)) for probe in all_probes(harness)]
    failed = [probe.name for probe, result in results if probe.required and not (result.ok or result.harmless)]
    width = max(len(probe.name) for probe, _ in results)
    lines, rows = [], []
    first_with: dict[str, str] = {}  # one cause, such as a broken configuration, can fail many rows
    for probe, result in results:
        harmless = not result.ok and probe.name not in failed
        first = first_with.setdefault(result.detail, probe.name) if result.detail and not result.ok else probe.name
        detail = (result.detail if first == probe.name else f"see {first}") + (" (harmless)" if harmless else "")
        lines.append(f"{probe.name:<{width}}  {'OK' if result.ok else 'FAIL':<4}  {detail}".rstrip())
        rows.append({"name": probe.name, "ok": result.ok, "harmless": harmless, "detail": result.detail})
    return Outcome(
        "\n".join(lines),
        data={"ok": not failed, "probes": rows},
        code=1 if failed else 0,
        next=f"mend {', '.join(failed)}, then: dwch health" if failed else "dwch status",
    )


def _failure(error: BaseException) -> ProbeResult:
    if isinstance(error, DwchError):
        return ProbeResult(False, " ".join("; ".join(filter(None, (str(error), error.hint))).split()))
    return ProbeResult(False, " ".join(f"{type(error).__name__}: {error}".split()))
