"""The `Processes` service that checks get."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from dwch.builtin_plugins.processes.confinement import data, git_hooks, means, refs
from dwch.builtin_plugins.processes.confinement.denials import denial, denied_data
from dwch.builtin_plugins.processes.confinement.killed import on_record
from dwch.builtin_plugins.processes.confinement.places import Places, Rules
from dwch.builtin_plugins.processes.confinement.put_back import OTHERWISE, Watch
from dwch.builtin_plugins.processes.confinement.records import keeping_records
from dwch.builtin_plugins.processes.plugin import CONFINE, WRITABLE
from dwch.builtin_plugins.processes.runner import SCRIPT, Runner
from dwch.hookspecs import DwchError, Harness, Ran, TryAgainError, name_some, one_line

_MOST_MOUNTS = 500
_MOST_QUESTIONS = 5


class DeniedError(DwchError):
    """A program has failed because of the confinement."""

    def __init__(self, message: str, ran: Ran, *, hint: str) -> None:
        super().__init__(message, hint=hint)
        self.ran = ran


class ConfinedRunner(Runner):
    def __init__(self, harness: Harness) -> None:
        super().__init__(harness)
        self._places = Places(harness)

    def confined(self) -> Harness:
        return self._harness

    def run_script(self, script: str, env: Mapping[str, str]) -> Ran:
        """Here it is one of the checks."""
        return self.run(script, label=SCRIPT, env=env)

    @contextmanager
    def sparing(self, unsaved: data.Data, *, neighbours: bool = True) -> Iterator[None]:
        harness, chosen = self._harness, means.choose(self._harness)
        complete = bool(chosen and chosen.complete)
        unsaved = {**unsaved, **self._places.neighbours()} if complete and neighbours else unsaved
        guarded = self._to_close(unsaved, complete=complete)
        records = nullcontext() if complete or harness.in_worktree else keeping_records(harness)
        with self._telling_all(), data.closing(harness, guarded), records:
            yield

    def with_confined_hook(self, commit: Callable[..., Ran], hooks: Path, index_folder: Path) -> Ran:
        """`commit` takes options for git. A hook may stash the unstaged changes of the whole repository."""
        with git_hooks.saving_data(self._harness) as unsaved, self.sparing(unsaved, neighbours=False):
            while True:
                with suppress(TryAgainError):
                    return self._try_commit(commit, hooks, index_folder)

    def _try_commit(self, commit: Callable[..., Ran], hooks: Path, index_folder: Path) -> Ran:
        if not (chosen := means.choose(self._harness)):
            return commit(*git_hooks.stand_ins(hooks, index_folder, [], self.environment()))
        rules = self._places.rules_of_a_hook(index_folder)
        options = git_hooks.stand_ins(hooks, index_folder, chosen.wrapper(rules), self.environment())
        ran = commit(*options)
        if options and ran.code == 1:  # a signer's fault gives 128
            self._blame_the_confinement(chosen, rules, ran, self._harness.root)
        return ran

    def _to_close(self, unsaved: data.Data, *, complete: bool) -> data.Data:
        harness = self._harness
        guarded = data.not_allowed(harness, unsaved, self._places.widened)
        if complete and sum(map(len, guarded.values())) <= _MOST_MOUNTS:
            return guarded
        if not self.may_change(guarded):
            message = f"the model's code did not run, as it could destroy {one_line(name_some(list(guarded)))}"
            raise DwchError(message, hint=f"move that out of the project, or {data.how_to_allow(harness)}")
        return {}

    def run(self, command: Sequence[str] | str, **options: Any) -> Ran:
        ran = super().run(command, **options)
        if ran.code and (chosen := means.choose(self._harness)):
            cwd = self._harness.root / (options.get("cwd") or "")
            rules = self._rules("", complete=chosen.complete, read_only=bool(options.get("read_only")))
            self._blame_the_confinement(chosen, rules, ran, cwd)
        return ran

    @contextmanager
    def _guard(self) -> Iterator[Mapping[str, str]]:
        harness, chosen = self._harness, means.choose(self._harness)
        complete = bool(chosen and chosen.complete)
        watch = self._watch(complete=complete)
        # Also after Ctrl-C, or the next run would take the change for granted.
        records = nullcontext() if complete else keeping_records(harness)
        with self._telling_all(), on_record(harness, watch) as variables, records:
            yield variables

    def _rules(self, program: str, *, complete: bool, read_only: bool) -> Rules:
        return self._places.rules(program, complete=complete, read_only=read_only)

    def _watch(self, *, complete: bool) -> Watch:
        harness = self._harness
        is_open = not complete and harness.in_repository and not harness.in_worktree  # dwch commits beside an executor
        before = refs.look(harness, self._places.shared_git_folder) if is_open else None
        return Watch.begin(harness, self._places.watched(complete=complete), refs=before)

    @contextmanager
    def _telling_all(self) -> Iterator[None]:
        """Each guard may raise as it ends, and only the last error would reach the person."""
        try:
            yield
        except DwchError as last:
            error = last
            while not error.__suppress_context__ and isinstance(earlier := error.__context__, DwchError):
                self._harness.ui.warn("; ".join(filter(None, [str(earlier), earlier.hint])))
                error = earlier
            last.__suppress_context__ = True
            raise

    def _command_line(self, argv: Sequence[str], *, read_only: bool) -> Sequence[str]:
        if not (chosen := means.choose(self._harness)):
            return argv
        return [*chosen.wrapper(self._rules(argv[0], complete=chosen.complete, read_only=read_only)), *argv]

    def _blame_the_confinement(self, chosen: means.Means, rules: Rules, ran: Ran, cwd: Path) -> None:
        """It raises if the failure is the confinement's doing, which no model can mend."""
        if ran.output.startswith(chosen.complaint) and "\n" not in ran.output.strip():
            raise DwchError(f"cannot start: {one_line(ran.output.strip())}", hint="check the command and its #! line")
        closed = data.closed()
        if stopped := denied_data(ran.output, closed, cwd):
            raise self._about_data(stopped[0], sorted({closed[path] for path in stopped[1]}))
        if not (found := denial(ran.output, rules, cwd, chosen.code)):
            return
        line, path = found
        own = self._harness.home / "config.toml"
        if path:
            allow = f"add its folder to {WRITABLE.name} in {own}"
        else:
            allow = f"set {WRITABLE.name}, or {CONFINE.name} = false, in {own}"
        raise DeniedError(
            f"the confinement stopped {f'a write to {one_line(path)}' if path else 'the program'}: {one_line(line)}",
            ran,
            hint=f"if the check should do that, {allow}; {OTHERWISE}",
        )

    def _about_data(self, line: str, places: list[str]) -> DwchError:
        """If the output does not tell which place it was, one yes must not open them all."""
        harness, which = self._harness, "" if len(places) == 1 else "one of "
        message = f"the confinement stopped a write to {which}{one_line(name_some(places))}, which dwch cannot restore"
        for place in places[:_MOST_QUESTIONS] if harness.ui.interactive and data.is_answered_by_hand(harness) else ():
            if data.ask(harness, [place], f"A check was stopped with this error: {one_line(line)}"):
                data.reopen(place)
                return TryAgainError(f"{message}; you have now allowed {one_line(place)}", hint="run that again")
        hint = f"if the check should do that, {data.how_to_allow(harness)}; {OTHERWISE}"
        return DwchError(f"{message}: {one_line(line)}", hint=hint)
