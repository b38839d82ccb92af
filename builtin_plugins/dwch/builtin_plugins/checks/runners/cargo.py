"""`cargo test`. Stable Rust has no report for programs, so this reads the text."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.packages.folders import all_needed, folders_with, inside, resolve, upwards
from dwch.builtin_plugins.checks.runners.cargo_builds import lend_builds
from dwch.builtin_plugins.checks.runners.outcomes import Outcomes, unnumbered
from dwch.hookspecs import Change, DwchError, Launch, Progress, Ran, Suite, SuiteResult, SuiteRun, Survey, TestRunner

_MANIFEST = "Cargo.toml"
_PATH = lazy_regex(r"""\bpath *= *["']([^"']+)""")
# Each test program begins with such a line. The hash in its name differs between copies of the project.
_PROGRAM = lazy_regex(r"^ +(?:Running (?:unittests )?(.+) \(.*[/\\]([\w-]+)-\w{16}(?:\.exe)?\)|Doc-tests (\S+))$", re.M)
_TEST = lazy_regex(r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (?:(ok$|FAILED$|ignored)|.*)", re.M)
_PRINTED = lazy_regex(r"^---- (.+) stdout ----\n((?:(?!---- .+ stdout ----$|failures:$).*\n)*)", re.MULTILINE)
_NO_CRATES = lazy_regex(r"^error: (?:failed to (?:download|get)\b|.* is not installed\b).*", re.MULTILINE)


def _manifest(survey: Survey, folder: str) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(survey.text(posixpath.join(folder, _MANIFEST)))
    return {}


def _detect(survey: Survey) -> Iterator[Suite]:
    """Where a workspace has a package at its top, plain `cargo test` runs only that package."""
    folders = folders_with(survey, _MANIFEST)
    texts = {folder: survey.text(posixpath.join(folder, _MANIFEST)) for folder in folders}
    needs = {folder: [resolve(folder, path) for path in _PATH.findall(text)] for folder, text in texts.items()}
    tops = {
        folder: table for folder in folders if isinstance(table := _manifest(survey, folder).get("workspace"), dict)
    }
    for folder in folders:
        top = next((above for above in upwards(folder) if above in tops), None)
        excluded = {resolve(top, str(path)) for path in tops[top].get("exclude", ())} if top is not None else set()
        if top in (None, folder) or not excluded.isdisjoint(upwards(folder)):
            members = [folder, *(posixpath.join(folder, path) for path in inside(folders, folder))]
            needed = {path for member in members for path in all_needed(member, needs) if not inside([path], folder)}
            command = ("cargo", "test", "--workspace") if top == folder else ("cargo", "test")
            yield Suite(command, folder, depends_on=tuple(sorted(needed - {folder})))


def _related(survey: Survey, suite: Suite, change: Change) -> list[str]:
    """The manifests of the changed members of a workspace."""
    crates = set(folders_with(survey, _MANIFEST)) if "--workspace" in suite.command else set()
    changed = {next((above for above in upwards(file.path) if above in crates), "") for file in change.files}
    members = [crate for crate in sorted(changed & crates) if "package" in _manifest(survey, crate)]
    return [posixpath.join(crate, _MANIFEST) for crate in members] if len(members) * 2 <= len(crates) else []


def _prepare(run: SuiteRun) -> Launch | None:
    command, selection = list(run.suite.command), run.selection
    own, filters = (
        (command[: command.index("--")], command[command.index("--") + 1 :]) if "--" in command else (command, [])
    )
    own = [word for word in own if word not in ("--no-fail-fast", "-q", "--quiet")]
    if selection.files:
        manifests = (run.harness.load(run.harness.root / path) or b"" for path in selection.files)
        names = [re.search(rb"""(?m)^\[package\][^[]*?^name *= *["']([\w-]+)""", text) for text in manifests]
        if "--workspace" in own and all(names) and not selection.tests:
            own = [word for word in own if word != "--workspace"]
            own += (f"--package={name[1].decode()}" for name in names if name)
    elif all(map(_filter, selection.tests)):
        filters += dict.fromkeys(map(_filter, selection.tests))
    if selection.skip:
        if not any(map(_function, selection.skip)):
            return None
        filters += ["--exact", *(f"--skip={name}" for name in map(_function, selection.skip) if name)]
    env = {"CARGO_TERM_COLOR": "never"}
    if run.harness.in_worktree:  # in a shared folder, Cargo would take a copy's build for that of the project
        env |= dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), str(run.folder / "target"))
        lend_builds(run, run.folder / "target")
    return Launch((*own, "--no-fail-fast", *(["--", *filters] if filters else ())), env=env)


def _function(test: str) -> str:
    """The name that a test program knows. It is empty for a doc test and for a failure of the build."""
    found = re.fullmatch(r"(?:[\w-]+/[^:]+::)?(\w[\w:]*)", unnumbered(test))
    return found[1] if found else ""


def _filter(test: str) -> str:
    """A doc test is selected by the name of its file, as a filter for it cannot hold a space."""
    documented = re.match(r"[\w-]+/doc::(?:\S*/)?(\w[\w.-]*) -", test)
    return documented[1] if documented else _function(test)


def _progress(line: str) -> Progress | None:
    if found := re.fullmatch(r"running (\d+) tests?", line):
        return Progress(found=int(found[1]))
    test = _TEST.match(line)
    return Progress(finished=1, failed=test[2] == "FAILED", test=test[1]) if test else None


def _parse(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    output = ran.output.replace("\r\n", "\n")
    building, *parts = _PROGRAM.split(output)
    if ran.code and (fault := _NO_CRATES.search(building)):
        raise DwchError(f"Cargo lacks what the project needs: {fault[0]}", hint=f"run `cargo fetch` in {run.folder}")
    if not parts:
        return SuiteResult(failed={"(build)": output}, incomplete=True) if ran.code and not ran.timed_out else None
    outcomes = Outcomes(incomplete=ran.timed_out)
    for source, crate, documented, text in zip(*(parts[start::4] for start in range(4)), strict=True):
        program = f"{documented}/doc" if documented else f"{crate}/{source}".replace("\\", "/")
        _add_program(outcomes, program, text, timed_out=ran.timed_out)
    return outcomes.result(0 if ran.timed_out else ran.code)


def _add_program(outcomes: Outcomes, program: str, text: str, *, timed_out: bool) -> None:
    printed, before = dict(_PRINTED.findall(text)), len(outcomes.failed)
    listing = text.partition("\nfailures:\n")[0]
    # A doc test is named by its line, which moves with each edit above it.
    for name, status in sorted(_TEST.findall(listing), key=lambda test: (len(test[0]), test[0])):
        test = outcomes.unused(f"{program}::{re.sub(r' [(]line [0-9]+[)]$', '', name)}".replace("\\", "/"))
        if status == "FAILED" or name in printed:
            outcomes.failed[test] = printed.get(name, "")
        elif status or "\ntest result: " in text:  # what a child process prints can separate a test from its "ok"
            (outcomes.skipped if status == "ignored" else outcomes.passed).add(test)
    crashed = "\ntest result: " not in text and "\nrunning " in text and not timed_out
    if crashed or (len(outcomes.failed) == before and re.search(r"(?m)^error: (?:doc)?test failed", text)):
        culprit = re.search(r"thread '([\w:]+)'.* has overflowed its stack", text)
        outcomes.failed[f"{program}::{culprit[1]}" if culprit else program] = text
        outcomes.incomplete |= crashed


RUNNER = TestRunner(
    "cargo",
    _detect,
    order=40,
    recognises=lambda _, suite: suite.command[:2] == ("cargo", "test"),
    prepare=_prepare,
    parse=_parse,
    related=_related,
    progress=_progress,
    steered_by=(_MANIFEST, "lib.rs", "main.rs", "mod.rs"),
)
