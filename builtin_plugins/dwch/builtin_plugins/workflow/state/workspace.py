"""The workspace: its state, its plan, and which task is at hand."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dwch.builtin_plugins.workflow.settings import DEVIATIONS, MODE, PLAN, SPARE_STEPS, STEPS
from dwch.builtin_plugins.workflow.state import migration, paused, tables
from dwch.builtin_plugins.workflow.state.operations import Operation, under_way, visible_operation
from dwch.builtin_plugins.workflow.state.plan import Plan
from dwch.builtin_plugins.workflow.state.tables import FOLLOW_UP, State
from dwch.hookspecs import (
    CONFIG_FILE,
    STATE_FILE,
    Change,
    CommitMode,
    DwchError,
    FileChange,
    FileState,
    Git,
    Harness,
    Origin,
    PhaseKind,
    Task,
    Vault,
    Workflow,
)
from dwch.hookspecs.toml import MAX_TOML_BYTES

PENDING_COMMIT = "pending-commit.json"
# While git is stopped in a merge or a rebase, a change to a tracked `state.toml` would get into its commit or keep it
# from going on. So the state of a task that resolves the conflicts is kept in the store, and ends with that stop.
STATE_DURING_STOP = "resolution.toml"
_IGNORE_ALL = b"# Messages, logs and reports of dwch. Safe to delete.\n*\n"


def exists(project: Path) -> bool:
    return (project / CONFIG_FILE).exists() or (project / STATE_FILE).exists()


def write(harness: Harness, files: Mapping[str, bytes], label: str) -> None:
    """Write files of the harness's own."""
    with harness.lock():
        befores = {path: harness.read(path) for path in files}
        changes = [
            FileChange(path, before, FileState(files[path], before.mode if before and not before.symlink else 0))
            for path, before in befores.items()
        ]
        harness.land(Change(tuple(each for each in changes if each.before != each.after), Origin.HARNESS, label=label))


def _parsed(state: bytes | None) -> State:
    if state and b"\n<<<<<<< " in b"\n" + state:
        hint = f"take either side: git checkout --theirs {STATE_FILE}, then git add {STATE_FILE}"
        with suppress(DwchError):  # a goal may quote such a line
            return tables.load(state)
        raise DwchError(f"{STATE_FILE} is in conflict", hint=hint)
    return State() if state is None else tables.load(state)


def _no_phase(harness: Harness, fault: str, hint: str) -> DwchError:
    """A committed state belongs to its branch, so only the journal knows of a phase that is open on another."""
    from dwch.hookspecs.events import PhaseClosed, PhaseOpened

    events = harness.journal.read(PhaseOpened, PhaseClosed) if harness.in_repository else []
    phase = events[-1] if events else None
    if isinstance(phase, PhaseOpened) and phase.branch and phase.branch != harness.get(Git).branch():
        fault += f" on this branch; {phase.name} was opened on '{phase.branch}'"
        hint = f"git switch {phase.branch}; or, for new work here, {hint}"
    if harness.in_repository and (operation := visible_operation(harness)):
        hint = f'git {operation.name} --continue; or, if conflicts are left, dwch ask "Resolve the conflicts"'
    elif waiting := paused.waiting(harness):
        hint = f"dwch resume goes on with {waiting[-1].label}; or {hint}"
    return DwchError(fault, hint=hint)


class Workspace:
    """A view that is read once: make a new one for each operation."""

    def __init__(self, harness: Harness) -> None:
        if not exists(harness.project):
            raise _no_phase(harness, f"{harness.project} has no dwch workspace", 'dwch ask "GOAL", or dwch init')
        harness.get(Workflow)  # if that plugin is switched off, this raises and says so
        self.harness = harness.derive(root=harness.project) if harness.in_worktree else harness
        self.plan_path = harness.setting(PLAN)
        self._state_content: bytes | None = None
        self._during_stop = False
        self._read_state()

    @property
    def git(self) -> Git:
        return self.harness.get(Git)

    @property
    def open(self) -> bool:
        return self.state.phase.status == "open"

    @property
    def commits(self) -> bool:
        """False if the person makes all commits."""
        return self.harness.setting(MODE) is not CommitMode.NEVER

    @cached_property
    def plan_content(self) -> bytes | None:
        return self.harness.load(self.harness.project / self.plan_path, limit=MAX_TOML_BYTES)

    @cached_property
    def plan(self) -> Plan | None:
        """The plan file as it stands."""
        try:
            return None if self.plan_content is None else Plan(self.plan_content, self.plan_path)
        except DwchError as error:
            raise DwchError(str(error), hint=f"correct {self.plan_path}, or: git restore {self.plan_path}") from None

    @property
    def plan_is_new(self) -> bool:
        """Whether there is a plan file, and it is not the one that was last frozen."""
        return self.plan_content is not None and not self.state.plan.is_of(self.plan_content)

    @property
    def plan_is_frozen(self) -> bool:
        return self.state.plan.frozen and self.plan_content is not None and not self.plan_is_new

    def frozen_plan(self) -> Plan:
        if not self.plan or not self.plan_is_frozen:
            fault = "is missing"
            if self.plan:
                fault = "was edited after it was frozen" if self.state.plan.frozen else "is not frozen"
            raise DwchError(
                f"the plan, {self.plan_path}, {fault}",
                hint=f"dwch replan adopts an edited plan; git restore {self.plan_path} brings back the frozen one",
            )
        return self.plan

    def planned_tasks(self, plan: Plan) -> list[Task]:
        """The plan's tasks, then a follow-up for each that was blocked."""
        tasks = list(plan.tasks)
        for task in (task for task in plan.tasks if task.id in self.state.follow_ups):
            goal = f"{task.goal}\nThe first attempt was blocked: {self.state.follow_ups[task.id]}".strip()
            tasks.append(replace(task, id=task.id + FOLLOW_UP, title=f"Follow up: {task.title}", goal=goal))
        return tasks

    def pending(self, plan: Plan) -> list[Task]:
        return [task for task in self.planned_tasks(plan) if task.id not in self.state.outcomes]

    def tasks(self) -> list[Task]:
        phase = self.state.phase
        if phase.kind == "development":
            return self.planned_tasks(self.frozen_plan())
        if phase.kind == "unset":
            return []
        title = phase.goal.strip().partition("\n")[0] if phase.kind == "ask" else "Write the plan"
        files = tuple(dict.fromkeys([*phase.conflicts, *phase.paths]))
        return [Task(id=phase.kind, title=title, kind=PhaseKind(phase.kind), goal=phase.goal, files=files)]

    @property
    def blocks_a_new_phase(self) -> bool:
        return self.open and not self._is_replayed()

    def require_none_open(self) -> None:
        if self.blocks_a_new_phase:
            hint = "finish it (dwch watch), set it aside (dwch pause), or give it up (dwch abandon --yes)"
            raise DwchError(f"the phase {self.state.phase.name} is still open", hint=hint)

    def _is_replayed(self) -> bool:
        """Whether the state is only that of an old commit of planned work, which a rebase is making again."""
        operation = under_way(self.harness) if self.state.phase.kind != "ask" else None
        return bool(operation and operation.name == "rebase" and self.git.run("ls-files", "--", STATE_FILE))

    def keep_state_during(self, operation: Operation) -> None:
        """From now until git goes on, `state.toml` stays as it is. Call it with the lock held."""
        self.state.phase.status, self.state.phase.stop = "closed", operation.stop
        self.harness.get(Vault).save(self.harness.store / STATE_DURING_STOP, tables.dump(self.state))

    def require_open(self, hint: str = 'dwch ask "GOAL" for a small change, or dwch start "GOAL"') -> None:
        if not self.open:
            raise _no_phase(self.harness, "no phase is open", hint)

    def current(self) -> Task:
        self.require_open()
        tasks, phase = self.tasks(), self.state.phase
        if phase.kind == "development":
            tasks = [task for task in tasks if task.id == phase.reopened] or self.pending(self.frozen_plan())
        if not tasks:
            raise DwchError("every task of the plan is closed", hint="dwch done closes the phase")
        return tasks[0]

    def deviation_path(self, task_id: str) -> str:
        return f"{self.harness.setting(DEVIATIONS)}/{task_id}.toml"

    def folder(self, task: Task | None = None) -> Path:
        steps = self._steps()
        top = self.harness.project / steps
        folder = top / self.state.phase.name / task.id if task else top
        if ".." in folder.parts[len(top.parts) :] or not folder.is_relative_to(top):
            raise DwchError(f"{folder} is outside {steps}/", hint=f"correct the phase's name in {STATE_FILE}")
        self.harness.make_folder(folder)
        return folder

    @contextmanager
    def editing(self) -> Iterator[State]:
        """Change the state as it is now on disk, under the lock."""
        with self.harness.lock():
            self._read_state()
            if (self.harness.store / PENDING_COMMIT).exists():
                from dwch.builtin_plugins.workflow.commits.attempt import refuse_if_another_commits

                refuse_if_another_commits(self.harness)
            yield self.state
            self.state.plan.position = self._position()
            content = tables.dump(self.state)
            if self._during_stop:
                self.harness.get(Vault).save(self.harness.store / STATE_DURING_STOP, content)
            else:
                if (kept := self.harness.store / STATE_DURING_STOP).exists():
                    self.harness.get(Vault).save(kept, None)
                write(self.harness, {STATE_FILE: content}, "state")
            self._state_content = content

    def unchanged_state(self) -> bytes:
        """The state file, if it is still what this view read or wrote, and so what its caller has decided on."""
        content, seen = self._load_state(), self._state_content
        if content != seen and _parsed(content) != _parsed(seen):  # a git hook may have reformatted it
            raise DwchError("another dwch has just moved the work on", hint="dwch status")
        return content or b""

    def _steps(self) -> str:
        """A folder that git ignores. In any other, each report would count as a change to the project."""
        harness, steps = self.harness, self.harness.setting(STEPS)
        rules = harness.project / steps / ".gitignore"
        harness.make_folder(rules.parent)
        if not rules.exists() and not self.git.run("ls-files", "--", steps):
            harness.save(rules, _IGNORE_ALL, shared=True)
        if harness.load(rules) == _IGNORE_ALL or self._is_ignored(f"{steps}/phase/task/report-1.txt"):
            return steps
        spare_rules = harness.project / SPARE_STEPS / ".gitignore"
        if harness.load(spare_rules) != _IGNORE_ALL:
            harness.save(spare_rules, _IGNORE_ALL, shared=True)
        return SPARE_STEPS

    def _is_ignored(self, path: str) -> bool:
        return bool(self.git.run("check-ignore", f"./{path}", env={"GIT_LITERAL_PATHSPECS": "0"}, ok=(0, 1)))

    def _position(self) -> int:
        state = self.state
        if not state.plan.frozen:
            return 0
        if not state.outcomes:  # the migration may still find the plan that this position is in
            return state.plan.position
        if state.phase.kind != "development" or not self.plan_is_frozen:
            return min(state.plan.position, len(state.outcomes))
        tasks = self.planned_tasks(self.frozen_plan())
        return next((index for index, task in enumerate(tasks) if task.id not in state.outcomes), len(tasks))

    def _read_state(self) -> None:
        if self.harness.in_repository and (self.harness.store / PENDING_COMMIT).exists():
            from dwch.builtin_plugins.workflow.commits.attempt import recover

            recover(self.harness)
        self._state_content = self._load_state()
        self.state = _parsed(self._state_content)
        migration.upgrade(self.state, self)

    def _load_state(self) -> bytes | None:
        harness, limit = self.harness, tables.MAX_STATE_BYTES
        is_kept = harness.in_repository and (harness.store / STATE_DURING_STOP).exists()
        kept = harness.get(Vault).load(harness.store / STATE_DURING_STOP, limit=limit) if is_kept else None
        operation = under_way(harness) if kept else None
        self._during_stop = bool(operation and operation.stop == _parsed(kept).phase.stop)
        return kept if self._during_stop else harness.load(harness.project / STATE_FILE, limit=limit)
