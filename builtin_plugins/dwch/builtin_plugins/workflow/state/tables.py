"""`state.toml`: the tables of dwch 0.4.0, with keys added that an old file may lack."""

from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct, field, to_builtins

from dwch.hookspecs import STATE_FILE, DwchError, convert, digest, parse_toml
from dwch.hookspecs.toml import MAX_TOML_BYTES

FORMAT = "0.4.0"
FOLLOW_UP = "-follow-up"
UNMERGED = "unmerged"  # conflicts that no operation waits on, as after `git stash pop`
MAX_STATE_BYTES = 10 * 2**20  # it lists every file of a folder that was given to `ask`


class PhaseTable(Struct):
    name: str = "unset"
    kind: Literal["unset", "planning", "development", "ask"] = "unset"
    status: Literal["open", "closed", "abandoned", "paused"] = "closed"
    opened_at: str = ""
    closed_at: str = ""
    goal: str = ""
    branch: str = ""
    paths: list[str] = field(default_factory=list)
    """The files given to `ask`."""
    reopened: str = ""
    """A committed task that the person has more to say about."""
    conflicts: list[str] = field(default_factory=list)
    """The files that were in conflict when the phase was opened or resumed."""
    resolving: str = ""
    """The git command whose conflicts the task resolves, or `UNMERGED`. Such a task is staged, not committed."""
    stop: str = ""
    """Which stop of that command."""
    outcome: str = ""
    """That of the only task of an `ask` or a planning phase."""


class PlanTable(Struct):
    version: int = 0
    sha256: str = ""
    position: int = 0
    """Derived from the outcomes, for `status`. In a state of dwch 0.4.0 it is the only record of progress."""
    frozen: bool = False
    goal: str = ""
    revising: bool = False
    """The next plan amends this one, so finished tasks stay finished."""
    carried: list[str] = field(default_factory=list)
    """Uncommitted work that a replanning left for a later task."""

    def is_of(self, content: bytes) -> bool:
        """A checkout or an editor may change the line endings or add a BOM; that is still the same plan."""
        plain = content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        return self.sha256 in map(digest, (content, plain, plain.replace(b"\n", b"\r\n")))


class VerifyTable(Struct):
    ok: bool = False
    task_id: str = ""
    at: str = ""
    fingerprint: str = ""
    caveats: list[str] = field(default_factory=list)


class FailureTable(Struct):
    task_id: str = ""
    check_name: str = ""
    excerpt: str = ""
    count: int = 0


class RollbackTable(Struct):
    count: int = 0


class SessionTable(Struct):
    last_commit: str = ""
    last_commit_date: str = ""


class State(Struct):
    harness: dict[str, str] = field(default_factory=lambda: {"version": FORMAT})
    phase: PhaseTable = field(default_factory=PhaseTable)
    plan: PlanTable = field(default_factory=PlanTable)
    rollback: RollbackTable = field(default_factory=RollbackTable)
    session: SessionTable = field(default_factory=SessionTable)
    outcomes: dict[str, str] = field(default_factory=dict)
    """By task id."""
    follow_ups: dict[str, str] = field(default_factory=dict)
    """Why a task was blocked, by its id."""
    verifications: dict[str, VerifyTable] = field(default_factory=dict)
    failures: dict[str, FailureTable] = field(default_factory=dict)
    """Both by task id, with the latest last. In the file, the latest stand apart as `[verify]` and `[failure]`."""

    @property
    def latest_verification(self) -> VerifyTable:
        return next(reversed(self.verifications.values()), VerifyTable())

    @property
    def latest_failure(self) -> FailureTable:
        return next(reversed(self.failures.values()), FailureTable())

    def is_follow_up(self, task_id: str) -> bool:
        return task_id.endswith(FOLLOW_UP) and task_id.removesuffix(FOLLOW_UP) in self.follow_ups

    def forget_verification(self) -> None:
        self.verifications, self.failures = {}, {}


class _Latest(Struct):
    verify: VerifyTable = field(default_factory=VerifyTable)
    failure: FailureTable = field(default_factory=FailureTable)


@lru_cache(maxsize=1)  # one turn loads the same state some twenty times
def _parsed(content: bytes) -> dict[str, Any]:
    return parse_toml(content, STATE_FILE, limit=MAX_STATE_BYTES)


def load(content: bytes) -> State:
    try:
        tables = _parsed(content)
        header = tables.get("harness")
        version = header.get("version") if isinstance(header, dict) else None
        if version and version != FORMAT:
            raise DwchError(f"{STATE_FILE} has format {version}, and this dwch reads {FORMAT}", hint="upgrade dwch")
        if not version:
            raise DwchError(f"{STATE_FILE} lacks harness.version")
        state, latest = convert(tables, State, STATE_FILE), convert(tables, _Latest, STATE_FILE)
        if state.phase.opened_at:
            datetime.fromisoformat(state.phase.opened_at)
    except (DwchError, ValueError) as error:
        hint = getattr(error, "hint", "") or f"correct the file, or take the last good one: git restore {STATE_FILE}"
        raise DwchError(str(error) if isinstance(error, DwchError) else f"{STATE_FILE}: {error}", hint=hint) from None
    if latest.verify.task_id:
        state.verifications[latest.verify.task_id] = latest.verify
    if latest.failure.task_id:
        state.failures[latest.failure.task_id] = latest.failure
    return state


def as_dict(state: State) -> dict[str, Any]:
    """The tables as the file has them."""
    tables: dict[str, Any] = to_builtins(state) | to_builtins(_Latest(state.latest_verification, state.latest_failure))
    tables["verifications"].pop(state.latest_verification.task_id, None)
    tables["failures"].pop(state.latest_failure.task_id, None)
    return tables


def dump(state: State) -> bytes:
    """It refuses a state that `load` would refuse."""
    import tomlkit

    tables = {name: table for name, table in as_dict(state).items() if table}
    texts = (state.phase.goal, state.plan.goal, *state.follow_ups.values())
    if sum(map(len, texts)) > MAX_TOML_BYTES:  # tomlkit is slow on long values
        raise DwchError(f"the goal is over the limit of {MAX_TOML_BYTES >> 20} MiB", hint="give a shorter goal")
    content = tomlkit.dumps(tables).encode(errors="replace")
    if len(content) > MAX_STATE_BYTES:
        raise DwchError(f"{STATE_FILE} would be over the limit of {MAX_STATE_BYTES >> 20} MiB", hint="name fewer files")
    return content
