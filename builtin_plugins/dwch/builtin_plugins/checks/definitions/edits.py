"""Which of a task's edits change what a check or a git hook runs. The person must approve those."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from dwch.builtin_plugins.checks.blame import intent
from dwch.builtin_plugins.checks.definitions import configs, existing_tests, makefiles, suppressions
from dwch.builtin_plugins.checks.definitions.configs import Parts
from dwch.builtin_plugins.checks.definitions.helpers import (
    Helpers,
    gives_verdicts,
    is_a_program,
    is_module,
    is_tooling,
    is_under_test,
    mention_of,
    starts_code,
    tooling_folder,
)
from dwch.builtin_plugins.checks.definitions.makefiles import Makefile
from dwch.builtin_plugins.checks.definitions.reach import Reach, package_table
from dwch.builtin_plugins.checks.definitions.statements import text_of
from dwch.builtin_plugins.checks.packages.imports import SOURCE, holding
from dwch.builtin_plugins.checks.paths import CODE, is_test
from dwch.builtin_plugins.checks.suites import detection
from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.hookspecs import Check, CheckContext, FileChange, FileState, Git, PhaseKind, Question, name_some, one_line

# What dwch may run while the project lists no commands. The task may have hidden one, so none is looked for.
_USUAL_COMMANDS = ("npm test", "make test tests check", "./gradlew", "./mvnw")
_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_HOOK_FOLDER = re.compile(r"(?:^|/)\.(?:husky|githooks)/")
# A command may name a file of tests. Edits to it are judged as those to any test are.
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*[._-](?:test|spec)|tests?)\.(?:py|[cm]?[jt]s|rb|php)$")
_NO_SCRIPT = re.compile(rf"{_TEST_FILE.pattern}|/(?:gradlew|mvnw)[.\w]*$|/manage\.py$")
_SOURCE_FILE = re.compile(r"[\w/.-]+\.(?:c|cc|cpp|h|o|py|go|rs|java|[jt]s)")
_MAY_GROW = re.compile(r"(?:^|[.:])(?:select|testpaths|members|default-members|include|files)$")
_LARGEST_SCRIPT = 2**18


class Edits:
    def __init__(self, ctx: CheckContext) -> None:
        self._ctx = ctx
        self._project = ProjectCommands(ctx.harness)
        self._changed = {ctx.root / file.path: file for file in ctx.change.files}

    def questions(self) -> Iterator[Question]:
        for file in self._ctx.change.files:
            if reason := self._reason(file):
                yield Question(one_line(reason), path=file.path)
        yield from existing_tests.questions(self._ctx.change, lambda: self._goal)
        if self._ctx.change.files:
            yield from dict.fromkeys(suppressions.questions(self._ctx, self._reach.tools))
        yield from self._lost_suites()

    def _lost_suites(self) -> Iterator[Question]:
        """A suite that dwch no longer finds does not run, and so cannot tell that its tests are gone."""
        ctx, project = self._ctx, self._project
        if not project.detects or not ctx.change.files:
            return
        left = {(command.found_by, command.suite.cwd) for command in (*project.detected, *project.aside)}
        before = detection.survey_before(project.survey, ctx.change)
        found = detection.detect(before)
        for suite, runner in (found | detection.aside(before, found)).items():
            if (runner, suite.cwd) not in left:
                where = f" in {suite.cwd}" if suite.cwd else ""
                reason = one_line(f"dwch no longer finds the tests that `{shlex.join(suite.command)}` ran{where}")
                yield from (Question(reason, path=file.path) for file in ctx.change.files)

    def _reason(self, file: FileChange) -> str:
        place, verb = self._ctx.root / file.path, "deleted" if not file.after else "changed" if file.before else "added"
        if _HOOK_FOLDER.search(file.path) or place.parent == self._hooks:
            return "" if file.path.endswith(".md") else f"the task {verb} the git hook {file.path}"
        tools = list(configs.tools_of(file.path, self._reach.tools))
        names = [name for tool, read in tools for name in self._settings_changed(file, tool, read)]
        if self._reach.is_makefile(place):
            names += self._recipes_changed(file)
        elif place.name == "package.json":
            names += self._scripts_changed(file)
        elif not tools and not _TEST_FILE.search(file.path) and (place in self._reach.files or self._is_helper(file)):
            return f"the task {verb} {file.path}, which a check or a git hook runs"
        elif not tools and self._may_judge(file):
            return f"the task changed {file.path}, which only checks use, and which may be one of their helpers"
        elif not tools and self._may_be_run_unseen(file):
            return f"the task {verb} {file.path}, which the product does not import, and which a check's script may use"
        listed = name_some(list(dict.fromkeys(names)), 5)
        return f"the task changed {listed} in {file.path}, which a check or a git hook uses" if names else ""

    def _is_helper(self, file: FileChange) -> bool:
        return bool(file.before and is_tooling(file.path) and self._checks_that_use(file, or_tests=False) is not None)

    def _may_judge(self, file: FileChange) -> bool:
        """No reading tells a helper from the code under test. So a module needs some sign that it is the product's."""
        ctx, path = self._ctx, file.path
        if not (file.before and file.after and is_module(path)) or existing_tests.judges(file):
            return False
        if not self._may_run_code or self._is_planned(path):
            return False
        text, files = text_of(file.before), self._earlier_files
        if is_a_program(text) or is_under_test(path, files, self._goal):
            return False
        if not (users := self._checks_that_use(file, or_tests=True)):
            return False
        code = (each for each in files if is_module(each) and not is_test(each) and not is_tooling(each))
        modules = Helpers(ctx.root, self._read, code)
        return gives_verdicts(text) or any(modules.tests_another(user, path) for user in users)

    def _may_be_run_unseen(self, file: FileChange) -> bool:
        """A script may take a name from a file or from the environment. So no file counts as unused for lack of one."""
        if not file.before or is_test(path := file.path) or self._is_planned(path):
            return False
        if not (self._scripts or self._starts_code) or posixpath.basename(path) in self._goal:
            return False
        if (folder := tooling_folder(path, self._earlier_files)) and ("/" not in folder or self._scripts_know(folder)):
            return self._users_outside_the_product(file) is not None if is_module(path) else not self._is_named(file)
        if not self._starts_code:
            return False
        if not is_module(path):
            return self._lists_fewer_modules(file)
        return not is_under_test(path, self._earlier_files, self._goal) and self._users_outside_the_product(file) == []

    def _scripts_know(self, folder: str) -> bool:
        """Deep in a project, as in `docs/tools`, the name of a folder alone says little."""
        holds_one = any(script.is_relative_to(self._ctx.root / folder) for script in self._scripts)
        return holds_one or any(f"{posixpath.basename(folder)}/" in text for text in self._script_texts)

    def _is_named(self, file: FileChange) -> bool:
        """Whether the product's code named it before the task."""
        ctx, mention, (scripts, _) = self._ctx, mention_of(file.path), self._started(file)
        words = (re.sub(r"\W", ".", word) for word in (Path(file.path).parent.name, Path(file.path).stem) if word)
        helpers, found = Helpers(ctx.root, self._read, ()), holding(self._project.survey, *words)
        code = (path for path in found if (CODE.search(path) or SOURCE.search(path)) and not path.endswith(".sh"))
        product = (path for path in code if path != file.path and helpers.is_product(path, scripts))
        return any(mention.search(self._read(ctx.root / path) or "") for path in product)

    def _is_planned(self, path: str) -> bool:
        return bool((task := self._ctx.task) and task.kind is PhaseKind.DEVELOPMENT and path in task.paths)

    def _lists_fewer_modules(self, file: FileChange) -> bool:
        """Whether a file that a script names has lost the name of a module, as a list of its steps may."""
        if not any(posixpath.basename(file.path) in text for text in self._script_texts):
            return False
        old, new = (set(re.findall(r"[\w-]+", text_of(state))) for state in (file.before, file.after))
        return any(Path(path).stem in old - new for path in self._earlier_files if is_module(path))

    @cached_property
    def _scripts(self) -> list[Path]:
        """Those of the project. The tools that install git's hooks write scripts of their own."""
        files = (place for place in self._reach.files if is_module(place.name) or not place.suffix)
        return [place for place in files if not _NO_SCRIPT.search(place.as_posix()) and place.parent != self._hooks]

    @cached_property
    def _script_texts(self) -> list[str]:
        helpers = Helpers(self._ctx.root, self._read, filter(is_tooling, self._earlier_files if self._scripts else ()))
        run = (self._ctx.root / path for path in helpers.run_by(self._scripts, self._reach.globs))
        return [*self._reach.commands, *(self._read(place) or "" for place in (*self._scripts, *run))]

    @cached_property
    def _starts_code(self) -> bool:
        return any(map(starts_code, self._script_texts))

    @cached_property
    def _goal(self) -> str:
        return intent.words(self._ctx)

    @cached_property
    def _may_run_code(self) -> bool:
        planned = self._ctx.task and self._ctx.task.commands
        return bool(planned or self._reach.files) or any(map(self._project.may_test, self._project.all()))

    def _checks_that_use(self, file: FileChange, *, or_tests: bool) -> list[str] | None:
        """Its importers, or None unless it serves only checks. With `or_tests`, it is enough that a test imports it."""
        ctx = self._ctx
        scripts, globs = self._started(file)
        helpers = Helpers(ctx.root, self._read, [file.path, *filter(is_tooling, self._earlier_files)])
        if not (is_run := file.path in helpers.run_by(scripts, globs)) and not or_tests:
            return None
        users = self._users_outside_the_product(file)
        return users if is_run or any(map(is_test, users or ())) else None

    def _users_outside_the_product(self, file: FileChange) -> list[str] | None:
        """Its importers, or None if one of them is the product's."""
        ctx, users = self._ctx, []
        helpers, (scripts, _) = Helpers(ctx.root, self._read, [file.path]), self._started(file)
        for user in helpers.users(file.path, ctx.harness.get(Git), (each.path for each in ctx.change.files)):
            if helpers.is_product(user, scripts):
                return None
            users.append(user)
        return None if self._is_named(file) else users

    def _started(self, file: FileChange) -> tuple[set[Path], set[Path]]:
        """The scripts and the globs that count for a file. A file of tests imports the code under test."""
        task = self._ctx.task
        reach = self._reach_of_checks if task and file.path in task.paths else self._reach
        return {place for place in reach.files if not _TEST_FILE.search(place.as_posix())}, reach.globs

    def _settings_changed(self, file: FileChange, tool: configs.Tool, read: configs.Reader) -> list[str]:
        old, place = read(text_of(file.before)), self._ctx.root / file.path
        if not file.before and place.name not in configs.SHARED_FILES:  # the tool no longer reads its table in those
            for name in configs.SHARED_FILES:
                old |= configs.shared_reader(tool, name)(self._read(place.with_name(name)) or "")
        names = _differences(old, read(text_of(file.after)))
        # A file in `.cargo` and its like is for the folder above.
        folder = re.sub(r"(?:^|(?<=/))(?:\.\w+/)?[^/]*$", "", file.path)
        judged = (path for path in self._earlier_files if path.startswith(folder)) if names else ()
        return names if any(re.search(tool.judges, path) for path in judged) else []

    def _recipes_changed(self, file: FileChange) -> list[str]:
        """A new file with a name that make prefers takes the place of the old one."""
        folder, reach = (self._ctx.root / file.path).parent, self._reach
        rivals = (self._read(folder / name) or "" for name in makefiles.NAMES)
        before = text_of(file.before) if file.before else next(filter(None, rivals), "")
        old, new = (Makefile(text).parts(reach.goals, reach.make_variables) for text in (before, text_of(file.after)))
        if not old:
            return []
        words = {word for value in old.values() for word in value.split()}

        def counts(word: str) -> bool:
            return word in words or not _SOURCE_FILE.fullmatch(word)

        def without_new_sources(parts: dict[str, str]) -> Parts:
            return {name: list(filter(counts, value.split())) for name, value in parts.items()}

        return _differences(without_new_sources(old), without_new_sources(new))

    def _scripts_changed(self, file: FileChange) -> list[str]:
        def scripts(state: FileState | None) -> Parts:
            table = package_table(text_of(state), "scripts").items()
            real = ((name, line) for name, line in table if "no test specified" not in str(line))  # from `npm init`
            return {f"the script {name}": line for name, line in real if self._reach.runs_script(name)}

        return _differences(old, scripts(file.after)) if (old := scripts(file.before)) else []

    @cached_property
    def _reach(self) -> Reach:
        """The person approved a plan's commands together with the task's list of files."""
        if not (task := self._ctx.task) or not task.commands:
            return self._reach_of_checks
        reach = self._follow(task.commands)
        reach.files -= {self._ctx.root / path for path in task.paths} - self._reach_of_checks.files
        return reach

    @cached_property
    def _reach_of_checks(self) -> Reach:
        return self._follow(())

    def _follow(self, planned: Sequence[str]) -> Reach:
        """It follows the files as they were before the task: an edit that changes the way is an edit on that way."""
        ctx = self._ctx
        above = (folder for place in self._changed for folder in place.parents if folder.is_relative_to(self._top))
        listed = [(shlex.join(each.suite.command), ctx.root / each.suite.cwd) for each in self._project.all()]
        reach = Reach(self._read, list(dict.fromkeys([ctx.root, self._top, *(cwd for _, cwd in listed), *above])))
        checks = ctx.harness.records(Check, [file.path for file in ctx.change.files])
        commands = [*planned, *(command for check in checks for command in check.runs)]
        commands += _USUAL_COMMANDS if self._project.detects else ()
        hooks = [self._hooks / name for name in _COMMIT_HOOKS]
        hooks += [self._top / ".husky" / name for name in _COMMIT_HOOKS if ".husky" in self._hooks.parts]
        reach.follow([*listed, *((command, ctx.root) for command in commands)], hooks)
        return reach

    def _read(self, place: Path) -> str | None:
        """A text file of the repository, or a hook, as it was before the task."""
        if file := self._changed.get(place):
            return text_of(file.before) if file.before else None
        with suppress(OSError, ValueError):
            is_ours = place.is_relative_to(self._top) or place.parent == self._hooks
            if is_ours and place.is_file() and place.stat().st_size <= _LARGEST_SCRIPT:
                real = place.resolve()
                return self._read(real) if real in self._changed else text_of(FileState(place.read_bytes()))
        return None

    @cached_property
    def _earlier_files(self) -> list[str]:
        now = self._ctx.harness.get(Git).files()
        changed = {file.path: file.before for file in self._changed.values()}
        return [path for path in (*now, *changed) if changed.get(path, True)]

    @property
    def _top(self) -> Path:
        return self._git_paths[0]

    @property
    def _hooks(self) -> Path:
        return self._git_paths[1]

    @cached_property
    def _git_paths(self) -> list[Path]:
        lines = self._ctx.harness.get(Git).run("rev-parse", "--show-toplevel", "--git-path", "hooks").splitlines()
        return [(self._ctx.root / os.fsdecode(line)).resolve() for line in lines]


def _differences(old: Parts, new: Parts) -> list[str]:
    """A list of things to check that only grew is no difference."""

    def grew(name: str) -> bool:
        match old.get(name), new.get(name):
            case list(before), list(after) if _MAY_GROW.search(name):
                negations = (item for item in after if str(item).startswith("!"))
                return all(item in after for item in before) and all(item in before for item in negations)
        return False

    return [name for name in old | new if old.get(name) != new.get(name) and not grew(name)]
