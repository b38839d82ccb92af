"""The commands that run as checks: those of the settings, or else those that the runners find."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from dwch.builtin_plugins.checks.packages import recipes
from dwch.builtin_plugins.checks.packages.folders import folders_with, is_aside, is_ours, relative, upwards
from dwch.builtin_plugins.checks.packages.imports import MANIFESTS, SOURCE, importers, mentioners
from dwch.builtin_plugins.checks.packages.languages import language_of, tested_by
from dwch.builtin_plugins.checks.paths import TEST_PATH
from dwch.builtin_plugins.checks.settings import COMMANDS, DETECT, PLANNING_COMMANDS, CheckCommand
from dwch.builtin_plugins.checks.suites import detection, static_tools
from dwch.hookspecs import Change, Harness, Suite, Survey, TestRunner, normalise

if TYPE_CHECKING:
    from dwch.builtin_plugins.checks.suites.running import Finished

TESTS = "tests"


@dataclass(frozen=True)
class ProjectCommand:
    entry: CheckCommand
    suite: Suite
    found_by: TestRunner | None = None
    planning: bool = False
    aside: bool = False
    """It is in a folder such as `examples`, and runs only for a change there."""


class ProjectCommands:
    """It looks at the files only when it must, and then only once."""

    def __init__(self, harness: Harness) -> None:
        self.tested: Change | None = None
        """The latest change on which one of the commands passed, and showed that it ran a test."""
        self.runs: dict[str, Finished] = {}
        """By name, the whole runs of the commands that have passed so far, and may have run a test."""
        self._harness = harness
        self._importers: dict[tuple[str, ...], list[str]] = {}

    @cached_property
    def survey(self) -> Survey:
        return detection.survey(self._harness)

    @cached_property
    def detected(self) -> list[ProjectCommand]:
        """The first in the project's top folder is named `tests`."""
        commands: list[ProjectCommand] = []
        for suite, runner in self._found.items():
            name = f"{TESTS}-{suite.cwd.rpartition('/')[2]}" if suite.cwd and len(self._found) > 1 else TESTS
            if any(command.entry.name == name for command in commands):
                name = f"{name}-{runner.name}"
            commands.append(ProjectCommand(CheckCommand(list(suite.command), name, cwd=suite.cwd), suite, runner))
        return commands

    @cached_property
    def aside(self) -> list[ProjectCommand]:
        commands = []
        for suite, runner in detection.aside(self.survey, self._found).items():
            entry = CheckCommand(list(suite.command), f"{TESTS}-{suite.cwd.rpartition('/')[2]}", cwd=suite.cwd)
            commands.append(ProjectCommand(entry, suite, runner, aside=True))
        return commands

    @property
    def detects(self) -> bool:
        return self._harness.setting(DETECT) and not self._harness.setting(COMMANDS)

    def all(self, *, aside: bool = False) -> list[ProjectCommand]:
        """In their order, and each with a name of its own."""
        commands = list(self.detected) if self.detects else list(map(self._configured, self._harness.setting(COMMANDS)))
        commands += self.aside if aside and self.detects else []
        commands += [
            replace(self._configured(entry), planning=True) for entry in self._harness.setting(PLANNING_COMMANDS)
        ]
        names = ["compile"]
        for name in (command.entry.name for command in commands):
            numbered = (f"{name}-{number}" if number > 1 else name for number in count(1))
            names.append(next(each for each in numbered if each not in names))
        return [replace(each, entry=replace(each.entry, name=names[n])) for n, each in enumerate(commands, 1)]

    def runner(self, command: ProjectCommand) -> TestRunner | None:
        return command.found_by or detection.recognise(self.survey, command.suite)

    def may_test(self, command: ProjectCommand) -> bool:
        return not self.runs_no_test(command.suite.command, command.suite.cwd)

    def runs_no_test(self, command: Sequence[str], folder: str = "") -> bool:
        return static_tools.runs_no_test(command, folder, lambda path: self.survey.text(path))

    def touched(self, command: ProjectCommand, change: Change) -> bool:
        """A command of the settings is left out only if a runner finds the very same suite, and knows its reach."""
        if command.aside:
            return detection.changes_code(change, command.suite.cwd)
        if not command.suite.cwd or command.suite not in self._found:
            return True
        if detection.touches(change, command.suite, list(self._found)):
            return True
        paths = tuple(file.path for file in change.files)
        if paths not in self._importers:
            packages = {suite.cwd for suite in self._found}.union(folders_with(self.survey, *MANIFESTS))
            self._importers[paths] = [*importers(self.survey, change), *mentioners(self.survey, change, packages)]
        return any(detection.claims(command.suite, path) for path in self._importers[paths])

    def unlisted(self, change: Change) -> list[str]:
        """The changed packages that are missing from a list of suites, such as `init` writes."""
        listed = [self._configured(entry).suite for entry in self._harness.setting(COMMANDS)]
        if not any((suite.command, suite.cwd) == (each.command, each.cwd) for suite in self._found for each in listed):
            return []
        folders = {each.suite.cwd for each in (*self.detected, *self.aside)} - {"", *(suite.cwd for suite in listed)}
        return sorted(folder for folder in folders if detection.changes_code(change, folder))

    def without_tests(self, change: Change) -> list[str]:
        """The changed packages that have no tests, and that no other package uses."""
        folders = folders_with(replace(self.survey, everywhere=True), *MANIFESTS)
        if not (changed := {folder for folder in folders if folder and detection.changes_code(change, folder)}):
            return []
        changed -= {each for path in self.survey.files if TEST_PATH.search(path) for each in upwards(path)}
        changed -= {each.suite.cwd for each in ((*self.detected, *self.aside) if changed else ())}
        return sorted(folder for folder in changed if is_aside(f"{folder}/") or not self._is_used(folder, change))

    def untested_languages(self, change: Change, suites: Sequence[Suite]) -> list[str]:
        """Those of the changed code that none of these suites can test."""
        everywhere = replace(self.survey, everywhere=True)
        languages = {language_of(file.path) for file in change.files if is_ours(everywhere, file.path)} - {""}
        for suite in suites:
            languages -= tested_by(self.survey, suite.command, suite.cwd) if languages else set()
        return sorted(languages)

    def left_out(self, command: ProjectCommand) -> str:
        """A command that the person has written needs no second opinion."""
        survey = replace(self.survey, found=tuple(self._found))
        return recipes.left_out(survey, command.suite) if command.suite in self._found else ""

    def options_left_out(self, command: ProjectCommand) -> list[str]:
        return recipes.options_left_out(self.survey, command.suite) if command.suite in self._found else []

    def _is_used(self, folder: str, change: Change) -> bool:
        """Code in a third language, such as a crate beside a `package.json`, belongs to an outer build."""
        own = tuple(file for file in change.files if relative(file.path, folder) and SOURCE.search(file.path))
        if not own or any(folder in suite.depends_on for suite in self._found):
            return True
        return any(not relative(path, folder) for path in importers(self.survey, replace(change, files=own)))

    def _configured(self, entry: CheckCommand) -> ProjectCommand:
        folder = normalise(entry.cwd) if entry.cwd else ""
        suite = Suite(tuple(entry.command), "" if folder == "." else folder)
        found = self._found if suite.cwd else ()
        same = (each for each in found if (each.command, each.cwd) == (suite.command, suite.cwd))
        return ProjectCommand(entry, next(same, suite))

    @cached_property
    def _found(self) -> dict[Suite, TestRunner]:
        return detection.detect(self.survey)
