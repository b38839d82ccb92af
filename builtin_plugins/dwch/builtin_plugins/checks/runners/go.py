"""`go test`, once for each module, as `./...` does not enter another module."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.packages.folders import all_needed, folders_with, inside, resolve, upwards
from dwch.builtin_plugins.checks.runners.outcomes import Outcomes
from dwch.hookspecs import Change, DwchError, Launch, Progress, Ran, Suite, SuiteResult, SuiteRun, Survey, TestRunner

_ALL = "./..."
_ENDINGS = ("pass", "fail", "skip")
_NO_MODULES = lazy_regex(r"^.*(?:dial tcp|module lookup disabled|toolchain not available).*", re.MULTILINE)
_CRASH = lazy_regex(r"^(?:panic: |fatal error: )", re.MULTILINE)


class _Event(msgspec.Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""
    import_path: str = ""
    failed_build: str = ""


def _detect(survey: Survey) -> Iterator[Suite]:
    workspaces = {top: survey.text(posixpath.join(top, "go.work")) for top in folders_with(survey, "go.work")}
    used = {resolve(top, path) for top, text in workspaces.items() for path in re.findall(r"(?<!\S)\.[^\s)]*", text)}
    folders = {*folders_with(survey, "go.mod"), *used.intersection(folders_with(survey, "go.mod", anywhere=True))}
    texts = {folder: survey.text(posixpath.join(folder, "go.mod")) for folder in sorted(folders)}
    owners = {name: folder for folder, text in texts.items() for name in re.findall(r'(?m)^module\s+"?([^\s"]+)', text)}
    # In a workspace, a module can import another that its go.mod does not name.
    needs = {
        folder: {owners[word] for word in owners.keys() & text.split()} | (used if folder in used else set())
        for folder, text in texts.items()
    }
    return (Suite(("go", "test", _ALL), folder, depends_on=all_needed(folder, needs)) for folder in texts)


def _recognises(_: Survey, suite: Suite) -> bool:
    return suite.command[:2] == ("go", "test")


def _related(survey: Survey, suite: Suite, change: Change) -> list[str]:
    """The tests of the changed packages, unless those are all that there are."""
    changed = {posixpath.dirname(file.path) for file in change.files}
    tests = [posixpath.join(suite.cwd, path) for path in inside(survey.files, suite.cwd) if path.endswith("_test.go")]
    modules = set(folders_with(survey, "go.mod", anywhere=True))
    tests = [path for path in tests if next(filter(modules.__contains__, upwards(path)), suite.cwd) == suite.cwd]
    near = [path for path in tests if posixpath.dirname(path) in changed]
    return near if len(near) < len(tests) else []


def _neighbours(survey: Survey, _: Suite, paths: Sequence[str]) -> list[str] | None:
    """Each package has a test program of its own. Any of them may import a helper or read data."""
    if not all(path.endswith("_test.go") for path in paths):
        return None
    folders = set(map(posixpath.dirname, paths))
    return [path for path in survey.files if path.endswith("_test.go") and posixpath.dirname(path) in folders]


def _prepare(run: SuiteRun) -> Launch | None:
    selection, options = run.selection, ["-json"]
    arguments = [word for word in run.suite.command[2:] if word not in ("-failfast", "-json")]
    if selection.files and not selection.tests:
        folders = {_packages(run, path) for path in inside(selection.files, run.suite.cwd)} - {""}
        if _ALL not in arguments or not folders:
            return None
        arguments = [each for word in arguments for each in (sorted(folders) if word == _ALL else [word])]
    elif selection.tests and not selection.files and all(map(_function, selection.tests)):
        options.append(f"-run={_pattern(selection.tests)}")
    if selection.skip:
        if not any(map(_function, selection.skip)):
            return None
        options.append(f"-skip={_pattern(selection.skip)}")
    return Launch(("go", "test", *options, *arguments))


def _packages(run: SuiteRun, path: str) -> str:
    """Empty for a file in another language or another module, for whose folder Go would fail."""
    if any(above and (run.folder / above / "go.mod").exists() for above in upwards(path)):
        return ""
    if (run.folder / path).is_dir():
        return f"./{path}/..."
    return f"./{posixpath.dirname(path)}" if path.endswith(".go") else ""


def _function(test: str) -> str:
    """The test function in an id. It is empty for the id of a package."""
    found = re.fullmatch(r"(?:.*?::)?((?:Test|Example|Fuzz)\w*)(?:/.*)?", test)
    return found[1] if found else ""


def _pattern(tests: Sequence[str]) -> str:
    return f"^({'|'.join(sorted(set(filter(None, map(_function, tests)))))})$"


def _decoded(line: str) -> _Event | None:
    try:
        return msgspec.json.decode(line, type=_Event)
    except msgspec.DecodeError:
        return None


def _progress(line: str) -> Progress | None:
    if (event := _decoded(line)) and event.test and event.action in _ENDINGS:
        return Progress(finished=1, failed=event.action == "fail", test=event.test)
    return None


def _parse(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    events = [_decoded(line) or _Event("text", output=f"{line}\n") for line in ran.output.splitlines()]
    text = "".join(event.output for event in events)
    building = "".join(event.output for event in events if not event.package)
    if ran.code and (fault := _NO_MODULES.search(building)):
        raise DwchError(f"Go lacks what the module needs: {fault[0]}", hint=f"run `go mod download` in {run.folder}")
    if "flag provided but not defined: -skip" in text:
        raise DwchError("an old panic stops the other tests, and this Go cannot skip it", hint="use Go 1.20 or newer")
    packages: dict[str, list[_Event]] = defaultdict(list)
    for event in events:
        packages[event.package or event.import_path].append(event)
    if ran.code and not ran.timed_out and not any(event.package for event in events):
        return SuiteResult(empty=True) if "matched no packages" in text else SuiteResult(failed={"(build)": text})
    outcomes = Outcomes(incomplete=ran.timed_out)
    for package in packages:
        _add_package(outcomes, package, packages)
    for package in re.findall(r"(?m)^FAIL\t(\S+) \[(?:build|setup) failed\]", building):
        outcomes.failed.setdefault(package, building)  # before Go 1.24, the compiler's errors are plain text
    return outcomes.result(0 if ran.timed_out else ran.code, text)


def _add_package(outcomes: Outcomes, package: str, packages: dict[str, list[_Event]]) -> None:
    printed: dict[str, list[str]] = defaultdict(list)
    for event in packages[package]:
        printed[event.test].append(event.output)
    tests = {event.test: event for event in packages[package] if event.action in ("run", *_ENDINGS)}
    whole = tests.pop("", _Event("run"))
    for name, event in tests.items():
        test, why = f"{package}::{name}", "".join(printed[name])
        if event.action in ("pass", "skip"):
            (outcomes.passed if event.action == "pass" else outcomes.skipped).add(test)
        elif "fail" in (event.action, whole.action):
            outcomes.failed[test] = why
            outcomes.incomplete |= event.action == "run" or bool(_CRASH.search(why))
    why = "".join(printed[""])
    crashed = bool(_CRASH.search(why))
    if whole.action == "fail" and (crashed or all(event.action in ("pass", "skip") for event in tests.values())):
        compiling = packages.get(whole.failed_build, []) if whole.failed_build else []
        outcomes.failed[package] = "".join(event.output for event in compiling if not event.package) + why
        outcomes.incomplete |= crashed and bool(tests)


RUNNER = TestRunner(
    "go",
    _detect,
    order=50,
    recognises=_recognises,
    prepare=_prepare,
    parse=_parse,
    related=_related,
    neighbours=_neighbours,
    progress=_progress,
    steered_by=("go.mod", "go.work"),
)
