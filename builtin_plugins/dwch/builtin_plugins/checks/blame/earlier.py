"""Running a command on the content from before the task."""

import re
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from dwch.builtin_plugins.checks.blame import earlier_copy
from dwch.builtin_plugins.checks.blame.intent import task_events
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
                run = program.run(self._harness, selection, stage=self._stage)
            except DwchError as error:
                raise UnknownError(str(error)) from error
            self._runs[selection] = run and self._relocated(run)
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

    def _relocated(self, run: Finished) -> Finished:
        """As if it had run in the project, so that its messages can be compared."""
        copy, root = self._harness.root, self._ctx.root

        def moved(text: str) -> str:
            return text.replace(str(copy), str(root)).replace(copy.as_posix(), root.as_posix())

        failed = {test: moved(why) for test, why in run.tests.failed.items()}
        causes = {test: moved(cause) for test, cause in run.tests.causes.items()}
        return replace(run, output=moved(run.output), tests=replace(run.tests, failed=failed, causes=causes))
