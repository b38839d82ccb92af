"""`node --test`. Its options must stand before its files, so a reporter is added through `NODE_OPTIONS`."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec

from dwch.builtin_plugins.checks.packages.node_modules import refuse_missing_modules
from dwch.builtin_plugins.checks.runners import node_scripts
from dwch.builtin_plugins.checks.runners.outcomes import Outcomes
from dwch.hookspecs import Launch, Processes, Progress, Ran, SuiteResult, SuiteRun, TestRunner

_REPORTER = Path(__file__).with_name("injected") / "node_reporter.mjs"
_EVENTS = "events.jsonl"


class _Event(msgspec.Struct):
    status: str
    file: str = ""
    name: str = ""
    why: str = ""


def _runs(words: Sequence[str]) -> bool:
    """Node refuses a reporter that has no destination beside one that has."""
    has_reporter = any(word.startswith("--test-reporter") for word in words)
    return node_scripts.program(words) in ("node", "tsx") and "--test" in words and not has_reporter


def _prepare(run: SuiteRun) -> Launch | None:
    files = [f"./{path}" for path in node_scripts.selected_files(run) if (run.folder / path).is_file()]
    if run.selection.skip or (run.selection and not files):
        return None
    events = run.scratch / _EVENTS
    options = [run.harness.get(Processes).environment().get("NODE_OPTIONS", "")]
    for reporter, destination in (("spec", "stdout"), (_REPORTER.as_uri(), str(events))):
        options += [
            f"--test-reporter={reporter}",
            f"--test-reporter-destination={json.dumps(destination, ensure_ascii=False)}",
        ]
    return Launch(
        node_scripts.with_arguments(run, files), env={"NODE_OPTIONS": " ".join(options).strip()}, events=events
    )


def _decoded(line: str | bytes) -> _Event | None:
    try:
        return msgspec.convert(json.loads(line), _Event)
    except ValueError:
        return None


def _progress(line: str) -> Progress | None:
    event = _decoded(line)
    return Progress(finished=1, failed=event.status == "failed", test=event.name) if event and event.name else None


def _parse(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    tests = _read(run, ran)
    refuse_missing_modules(run, ran, none_passes=not tests or not (run.selection or tests.passed))
    return tests


def _read(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    if (content := run.harness.load(run.scratch / _EVENTS)) is None:
        return None
    outcomes, printed = Outcomes(incomplete=ran.timed_out), defaultdict[str, list[str]](list)
    for event in filter(None, map(_decoded, content.splitlines())):
        file = node_scripts.file_id(run, str(run.folder / event.file))
        # A file that has no test, or does not load, is reported as a test under its own path.
        is_file = node_scripts.file_id(run, str(run.folder / event.name)) == file
        if event.status == "output":
            printed[file].append(event.why)
        elif event.status == "failed":
            test = outcomes.unused(file if is_file else f"{file}::{event.name}")
            outcomes.failed[test] = ("".join(printed[file]) if is_file else "") or event.why
        elif not is_file:
            (outcomes.passed if event.status == "passed" else outcomes.skipped).add(
                outcomes.unused(f"{file}::{event.name}")
            )
    missed = node_scripts.missed_coverage(ran.output)
    for line in () if run.selection else missed:
        outcomes.failed[outcomes.unused("(coverage)")] = line
    outcomes.incomplete |= bool(outcomes.failed) and node_scripts.has_posttest(run)
    return outcomes.result(0 if missed else ran.code)


RUNNER = TestRunner(
    "node",
    partial(node_scripts.detect, _runs),
    order=32,
    recognises=partial(node_scripts.recognises, _runs),
    prepare=_prepare,
    parse=_parse,
    related=node_scripts.related,
    neighbours=node_scripts.neighbours,
    progress=_progress,
    steered_by=("package.json",),
)
