"""Running a command on the content from before the task."""

import os
import re
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path

from dwch.builtin_plugins.checks.blame import earlier_copy
from dwch.builtin_plugins.checks.blame.intent import task_events
from dwch.builtin_plugins.checks.paths import CODE
from dwch.builtin_plugins.checks.suites.crashes import past_crashes
from dwch.builtin_plugins.checks.suites.running import EVERYTHING, Finished, Program
from dwch.hookspecs import Change, CheckContext, DwchError, Harness, Selection
from dwch.hookspecs.events import Changed

_STAGE = "as it was before the task"


class UnknownError(DwchError):
    """The command could not run on the earlier content."""


class Earlier:
    """It makes its copy when it is first asked, and `cleanup` removes that."""

    def __init__(self, ctx: CheckContext, program: Program, cleanup: ExitStack, stage: str = _STAGE) -> None:
        self._ctx = ctx
        self._stage = stage
        self._program = program
        self._cleanup = cleanup
        self._runs: dict[Selection, Finished | None] = {}
        self._added = {file.path for file in ctx.change.files if not file.before}

    def with_content(self, change: Change, stage: str) -> "Earlier":
        """Another copy, whose files are as they were before another change."""
        return Earlier(replace(self._ctx, change=change), self._program, self._cleanup, stage)

    @cached_property
    def with_the_task(self) -> "Earlier":
        """A copy with the task's content. What goes wrong only in a copy goes wrong there too."""
        change = self._ctx.change
        present = replace(change, files=tuple(replace(file, before=file.after) for file in change.files))
        return self.with_content(present, "the task's content in a copy")

    def lacks(self, test: str) -> bool:
        """Whether a test is in a file that the task added."""
        return test.partition("::")[0] in self._added

    def is_edited(self, test: str) -> bool:
        return test.partition("::")[0] in self._ctx.changed

    def names_an_edit(self, text: str) -> bool:
        """Whether a compiler's message points into a file of the task."""
        prefix = f"{self._program.command.suite.cwd}/"
        paths = (path.removeprefix(prefix) for path in self._ctx.changed)
        return any(re.search(rf"{re.escape(path)}[:(]\[?\d", text.replace("\\", "/")) for path in paths)

    @property
    def lacks_command(self) -> bool:
        suite = self._program.command.suite
        if any((Path(suite.cwd) / word).as_posix() in self._added for word in suite.command[:2]):
            return True
        return bool(suite.cwd) and not (self._harness.root / suite.cwd).is_dir()

    def run(self, selection: Selection = EVERYTHING, *, timeout: float | None = None) -> Finished:
        """It goes on after a crash. If the runner cannot select so, the whole suite runs."""
        if not (run := self._once(selection, timeout) or self._once(EVERYTHING, timeout)):
            raise UnknownError("its runner cannot start it in a copy of the project")
        return past_crashes(run, lambda _, rest: self._once(rest, timeout))

    def run_again(self, selection: Selection) -> Finished:
        """It uses no result of another run."""
        kept, self._runs = self._runs, {}
        try:
            return self.run(selection)
        finally:
            self._runs = kept

    def _once(self, selection: Selection, timeout: float | None) -> Finished | None:
        if selection not in self._runs:
            program, command = self._program, self._program.command
            if timeout:
                program = replace(program, command=replace(command, entry=replace(command.entry, timeout=timeout)))
            try:
                tests, skip = self._in_the_copy(selection.tests), self._in_the_copy(selection.skip)
                run = program.run(self._harness, replace(selection, tests=tests, skip=skip), stage=self._stage)
            except DwchError as error:
                raise UnknownError(str(error)) from error
            self._runs[selection] = run and replace(self._relocated(run), selection=selection)
        return self._runs[selection]

    @cached_property
    def began(self) -> float:
        """When the task first changed a file."""
        times = [
            datetime.fromisoformat(event.at).timestamp() for event in task_events(self._ctx, Changed) if event.task
        ]
        for path in () if times else self._ctx.changed:
            with suppress(OSError):
                times.append((self._ctx.root / path).stat().st_mtime)
        return min(times, default=time.time())

    @cached_property
    def _harness(self) -> Harness:
        ctx = self._ctx
        place = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="dwch-", ignore_cleanup_errors=True))
        try:
            with ctx.harness.ui.progress("copying the project as it was before the task"):
                root = earlier_copy.make(ctx.harness, ctx.change, self.began, Path(place).resolve())
        except DwchError as error:
            raise UnknownError(str(error)) from error
        return ctx.harness.derive(root=root)

    def _in_the_copy(self, tests: tuple[str, ...]) -> tuple[str, ...]:
        """A case's id can hold the project's path. Both forms stay, as a path such as `/app` may be other text."""
        parts = (test.partition("::") for test in tests)
        moved = (place + mark + _moved(name, self._ctx.root, self._harness.root) for place, mark, name in parts)
        return tuple(dict.fromkeys([*tests, *moved]))

    def _relocated(self, run: Finished) -> Finished:
        """As if it had run in the project, so that its ids and messages can be compared."""
        moved, tests = partial(_moved, old=self._harness.root, new=self._ctx.root), run.tests
        failed, causes = (
            {moved(test): moved(text) for test, text in each.items()} for each in (tests.failed, tests.causes)
        )
        passed, skipped, listed = (frozenset(map(moved, ids)) for ids in (tests.passed, tests.skipped, tests.listed))
        tests = replace(tests, failed=failed, causes=causes, passed=passed, skipped=skipped, listed=listed)
        return replace(run, output=moved(run.output), tests=tests)


def is_new(ctx: CheckContext, test: str) -> bool:
    """Whether the task has written the name of a test into a file that did not have it."""
    place, name = test.partition("::")[0], re.split("::| > ", re.sub(r"(?s)\[.*\]$|\(\)$", "", test))[-1]
    word, is_a_file = rb"(?<!\w)%s(?!\w)" % re.escape(name.encode(errors="replace")), os.path.isfile(ctx.root / place)
    for file in ctx.change.files:
        if file.path == place or (not is_a_file and CODE.search(file.path)):
            before, after = (bool(state and re.search(word, state.content)) for state in (file.before, file.after))
            if after and not before:
                return True
    return False


def _moved(text: str, old: Path, new: Path) -> str:
    """In the id of a case, pytest escapes backslashes and all that is not ASCII."""
    spellings = {str(old): str(new), old.as_posix(): new.as_posix()}
    if text.endswith("]") and text.isascii() and "\n" not in text:
        spellings = {_escaped(one): _escaped(other) for one, other in spellings.items()}
    for one, other in spellings.items():
        text = text.replace(one, other)
    return text


def _escaped(text: str) -> str:
    return text.encode("unicode_escape").decode()
