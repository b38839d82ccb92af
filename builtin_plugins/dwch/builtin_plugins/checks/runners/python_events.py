"""What Python's runners share: starting them with the code in `injected/`, and reading what that reports."""

import json
import os
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import msgspec

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.failure_lines import without_colours
from dwch.builtin_plugins.checks.packages.python_managers import in_environment, refuse_missing_environment
from dwch.builtin_plugins.checks.packages.recipes import split_variables
from dwch.builtin_plugins.checks.paths import CODE, COLLECTED
from dwch.builtin_plugins.checks.runners.injected.dwch_injected.reporting import VARIABLE
from dwch.builtin_plugins.checks.runners.python_origins import refuse_installed_copies, refuse_strays
from dwch.hookspecs import Launch, Processes, Progress, Ran, Suite, SuiteResult, SuiteRun, Survey, digest

_INJECTED = Path(__file__).with_name("injected")
_EVENTS = "events.jsonl"
_ASSERTION = lazy_regex(r"assert\b|AssertionError\b")
# The statement that failed, as pytest marks it and as a traceback shows it.
_STATEMENT = lazy_regex(r'^> +(.+)|^ {2}File ".+", line \d+, in test\w*\n +(.+)', re.MULTILINE)
_ERROR_LINE = lazy_regex(r"^E +(\w+(?:Error|Exception)\b.*)", re.MULTILINE)
_LAST_LINES = 30


class _Event(msgspec.Struct):
    event: str
    test: str = ""
    why: str = ""
    message: str = ""
    file: str = ""
    count: int = 0
    gate: bool = False


def launch(run: SuiteRun, command: Sequence[str], lists: Mapping[str, str] = {}) -> Launch:
    """`lists` are further items for variables that hold a list with commas."""
    events, request = run.scratch / _EVENTS, run.scratch / "request.json"
    places = {"root": run.harness.root, "project": run.harness.project, "events": events}
    fields = {**asdict(run.selection), **{name: str(path) for name, path in places.items()}}
    request.write_text(json.dumps(fields), encoding="utf-8")
    variables, command = split_variables(command)
    command, present = in_environment(run, command)
    paths = os.pathsep.join(filter(None, [present.get("PYTHONPATH"), str(_INJECTED)]))
    env = {name: ",".join(filter(None, [present.get(name), item])) for name, item in lists.items()}
    env = {**present, **env, "PYTHONPATH": paths, VARIABLE: str(request)}
    variables |= {name: f"{variables[name]},{item}".lstrip(",") for name, item in lists.items() if name in variables}
    if "PYTHONPATH" in variables:
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, [variables["PYTHONPATH"], paths]))
    if sys.platform == "win32":  # it has no `env`, and no confinement
        return Launch(command, env=env | variables, events=events)
    return Launch(_through_env(run, variables, command, env["PATH"]), env=env, events=events)


def _through_env(run: SuiteRun, variables: Mapping[str, str], command: Sequence[str], path: str) -> Sequence[str]:
    """A committed variable must not reach the confinement's wrapper, which starts with the rights of the person."""
    if not variables:
        return command
    is_on_path = "/" not in command[0] and shutil.which(command[0], path=path)
    if not (program := command[0] if is_on_path else run.harness.get(Processes).which(command[0], run.suite.cwd)):
        return command  # it cannot start, and the person is told so
    return ("env", *(f"{name}={value}" for name, value in variables.items()), program, *command[1:])


def is_isolated(command: Sequence[str]) -> bool:
    """Whether a command tells Python to ignore `PYTHONPATH`, so that nothing can be injected."""
    options = command[: command.index("-m")] if "-m" in command else ()
    return any(re.fullmatch(r"-[a-zA-Z]*[IE][a-zA-Z]*", option) for option in options)


def neighbours(_: Survey, __: Suite, paths: Sequence[str]) -> list[str] | None:
    """All of Python's tests share one process. A file of tests in another language belongs to another suite."""
    are_foreign = (CODE.search(path) and COLLECTED.search(path) and not path.endswith((".py", ".sh")) for path in paths)
    return [] if all(are_foreign) else None


def progress(line: str) -> Progress | None:
    if not (event := _decoded(line)) or event.event not in ("found", "started", "finished", "failed"):
        return None
    finished, failed = event.event == "finished", event.event == "failed"
    return Progress(found=event.count, finished=finished, failed=failed, test=event.test)


def parse(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    """Nothing is known of a run that ended before it looked for tests."""
    refuse_missing_environment(run, ran)
    content = b""
    with suppress(FileNotFoundError):
        content = (run.scratch / _EVENTS).read_bytes()
    events: dict[str, list[_Event]] = defaultdict(list)
    for event in filter(None, map(_decoded, content.split(b"\n"))):
        events[event.event].append(event)
    if ran.code:
        from dwch.builtin_plugins.checks.packages.requirements import refuse_missing_requirement

        output = "\n".join([ran.output, *(event.why for event in events.get("failed", ()))])
        none_passes = not events or not (run.selection or "passed" in events)
        refuse_missing_requirement(run, output, none_passes=none_passes)
    if not events:
        return None
    refuse_strays(run, [event.test for event in events["stray"]])
    refuse_installed_copies(run, {event.test: Path(event.file) for event in events["installed"]}, ran.output)
    started, finished, passed, skipped, listed = (
        frozenset(event.test for event in events[name])
        for name in ("started", "finished", "passed", "skipped", "listed")
    )
    failed: dict[str, str] = defaultdict(str)
    causes: dict[str, str] = defaultdict(str)
    for event in events["failed"]:
        why = without_colours(event.why)
        failed[event.test] += f"{why}\n" if event.message in why else f"{why}\n{event.message}\n"
        causes[event.test] += f"{_cause(event.message, why)}\n"
    ending = "\n".join(ran.output.rstrip().split("\n")[-_LAST_LINES:])
    for test in () if ran.timed_out else sorted(started - finished):
        failed[test] += f"error: the run ended inside this test, with the exit code {ran.code}\n{ending}"
        causes[test] += "the run ended"
    if any(event.gate for event in events["ended"]) and not run.selection:
        gates = [line for line in ending.split("\n") if re.match(r"FAIL |ERROR: ", line)]
        failed["(a requirement of the whole run)"] = "\n".join(gates) or ending
    found = sum(event.count for event in events["found"])
    return SuiteResult(
        failed=dict(failed),
        passed=passed.difference(failed),
        skipped=skipped.difference(failed, passed),
        listed=listed,
        causes=dict(causes),
        incomplete=not events["ended"] or bool(started - finished) or ran.code in (2, 3, 4),
        empty=bool(events["ended"]) and ran.code in (0, 5) and not found and not failed,
    )


def _cause(message: str, why: str) -> str:
    """The values in a failed assertion may vary from run to run, so they are compared apart from its statement."""
    # As one word, a statement keeps its numbers when causes are compared.
    statements = [f"statement_{digest(marked or traced)}" for marked, traced in _STATEMENT.findall(why)[:1]]
    message = message or "\n".join(_ERROR_LINE.findall(why)) or why
    return "\n".join([*statements, "" if statements and _ASSERTION.match(message) else message])


def _decoded(line: str | bytes) -> _Event | None:
    try:
        return msgspec.convert(json.loads(line), _Event)  # unlike msgspec's, this parser takes a lone surrogate
    except ValueError:
        return None
