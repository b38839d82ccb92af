"""What the runners of Node share: finding the program behind a package's script, and passing it arguments."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.packages.folders import inside
from dwch.builtin_plugins.checks.packages.imports import SOURCE, holding
from dwch.builtin_plugins.checks.packages.node import MANAGERS, node_suites, scripts, table
from dwch.builtin_plugins.checks.packages.node_modules import lend_modules
from dwch.builtin_plugins.checks.paths import COLLECTED
from dwch.builtin_plugins.checks.runners.related import by_name
from dwch.hookspecs import Suite, SuiteRun, Survey, decode

related = partial(by_name, re.compile(r"(?:[./_-](?:test|spec)|__tests__/.*|(?:^|/)test/[^/]*)\.[cm]?[jt]sx?$"))
_MOST_HOPS = 4
_COVERAGE = lazy_regex(
    r"(?im)^(?:Jest: .*coverage.*|ERROR: Coverage for .*|.{0,20}Error: [\d.]+% \w+ coverage does not meet .*)"
)
_SETTINGS = lazy_regex(r"(?:^|/)(?:package\.json|vite(?:st)?\.[\w.]+)$")
_SHARED_PROCESS = lazy_regex(r"(?i)isolat|vmThreads|vmForks|single(?:Thread|Fork)")
_BEFORE_THE_PROGRAM = lazy_regex(r"\w+=.*|cross-env|npx|bunx|env|exec|c8|nyc")


def detect(runs: Callable[[Sequence[str]], bool], survey: Survey) -> Iterator[Suite]:
    return (suite for suite in node_suites(survey) if recognises(runs, survey, suite))


def recognises(runs: Callable[[Sequence[str]], bool], survey: Survey, suite: Suite) -> bool:
    return runs(_follow(suite.command, scripts(survey, suite.cwd))[0])


def neighbours(survey: Survey, suite: Suite, paths: Sequence[str]) -> list[str] | None:
    """Vitest and Node give each file of tests a process of its own, unless a setting or an import joins them."""
    if not all(SOURCE.search(path) and COLLECTED.search(path) for path in paths):
        return None
    settings = map(survey.text, filter(_SETTINGS.search, survey.files))
    if any(map(_SHARED_PROCESS.search, [*suite.command, *settings])):
        return None
    stems = (re.sub(r"[^\w-]", ".", PurePath(path).stem) for path in paths)
    importers = holding(survey, *(f"(import|from|require)[ (]+.[^ ]*/{stem}" for stem in stems))
    return None if any(map(SOURCE.search, importers)) else [path for path in paths if path in survey.files]


def program(words: Sequence[str]) -> str:
    """The tool's name, also in `node --some-option node_modules/.bin/jest`."""
    script = next((word for word in words[1:] if not word.startswith("-")), "")
    name = script if words[:1] == ["node"] and "node_modules" in script else "".join(words[:1])
    return PurePath(name).stem


def with_arguments(run: SuiteRun, arguments: Sequence[str]) -> Sequence[str]:
    """The command, such that the arguments reach the last program of its script."""
    lend_modules(run)
    command = list(run.suite.command)
    if command[:2] == ["pnpm", "test"]:  # without `run`, pnpm takes `--reporter` for its own option
        command.insert(1, "run")
    return (*command, *["--"] * _follow(command, _scripts(run))[1], *arguments)


def has_option(run: SuiteRun, option: str) -> bool:
    """Whether the command, or the script behind it, already gives that option."""
    words = (*run.suite.command, *_follow(run.suite.command, _scripts(run))[0])
    return any(word.partition("=")[0] == option for word in words)


def has_posttest(run: SuiteRun) -> bool:
    """A manager runs that script only after the tests have passed, so an old failure would hide its result."""
    return run.suite.command[0] in MANAGERS and "test" in run.suite.command and "posttest" in _scripts(run)


def missed_coverage(output: str) -> list[str]:
    """Such a goal fails a run although no report names it."""
    return _COVERAGE.findall(output)


def selected_files(run: SuiteRun) -> list[str]:
    """A test is selected by its file. The paths are relative to the suite's folder."""
    paths = [*run.selection.files, *(test.partition("::")[0] for test in run.selection.tests)]
    return list(dict.fromkeys(inside(paths, run.suite.cwd)))


def file_id(run: SuiteRun, path: str) -> str:
    real, root = Path(path).resolve(), run.harness.root.resolve()
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else path


def _scripts(run: SuiteRun) -> dict[str, str]:
    return table(decode(run.harness.load(run.folder / "package.json") or b"", "package.json"), "scripts")


def _follow(command: Sequence[str], known: dict[str, str]) -> tuple[list[str], int]:
    """The last program that a command runs, and how many `--` npm will take away before arguments reach it."""
    words, dashes = list(command), 0
    for _ in range(_MOST_HOPS):
        while words and _BEFORE_THE_PROGRAM.fullmatch(words[0]):
            words.pop(0)
        if not words or words[0] not in MANAGERS:
            return words, dashes
        manager, *rest = words
        name, *arguments = (rest[1:] if rest[:1] in (["run"], ["run-script"]) else rest) or [""]
        if name not in known:
            words = rest if manager != "npm" else []  # the other managers also start an installed program
            continue
        last = known[name].rpartition("&&")[2]
        if re.search(r"[;|&<>`]|\$\(", last):
            break
        words, dashes = last.split(), dashes + (manager == "npm" and "--" not in arguments)
    return [], 0
