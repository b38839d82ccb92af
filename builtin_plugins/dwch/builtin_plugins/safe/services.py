"""The `Contracts` and `Scripts` services."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dwch.builtin_plugins.safe.contract.storage import current
from dwch.builtin_plugins.safe.settings import APPROVAL_MODE, Mode
from dwch.hookspecs import Actor, Contracts, FileChange, Git, Harness, Outcome, Ran, RefusedError, Scripts, one_line

if TYPE_CHECKING:
    from dwch.builtin_plugins.safe.scripts.monitor import ScriptMonitor

_BY_SCRIPT = frozenset({"RUN", "DELETE", "MOVE"})  # in a host, only a shell can delete or move


class ContractService(Contracts):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    @property
    def is_open(self) -> bool:
        return current(self._harness) is not None

    def verify(self) -> Outcome:
        from dwch.builtin_plugins.safe.commands.verify import verify
        from dwch.builtin_plugins.safe.contract.evidence import PASSED, command_states

        contract = current(self._harness)
        if not contract or set(command_states(self._harness, contract).values()) <= {PASSED}:
            return Outcome()
        outcome = verify(self._harness.derive(actor=Actor.PERSON))
        return Outcome() if set(outcome.data["commands"].values()) == {PASSED} else outcome

    def after_checks(self, checkpoint: str, files: Sequence[FileChange], *, since: str) -> Mapping[str, str]:
        if not self.is_open:
            return {}
        from dwch.builtin_plugins.safe.contract.after_checks import after_checks

        return after_checks(self._harness, checkpoint, files, since)


class ScriptService(Scripts):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def question(self, script: str) -> str:
        from dwch.builtin_plugins.safe.contract.approval import DENIED
        from dwch.builtin_plugins.safe.scripts.running import is_approved_in_advance, numbered

        contract, mode = current(self._harness), self._harness.setting(APPROVAL_MODE)
        if contract and mode is Mode.DENY:
            raise RefusedError(DENIED)
        if not contract or mode is Mode.ALLOW or (contract.approve and _BY_SCRIPT.isdisjoint(contract.approve)):
            return ""
        if is_approved_in_advance(self._harness, script):
            return ""
        return f"the contract '{one_line(contract.title)}' asks for approval to run:\n{numbered(script)}"

    def watch(self) -> Mapping[str, Any]:
        from dwch.builtin_plugins.safe.scripts.arrivals import merging
        from dwch.builtin_plugins.safe.scripts.commits import with_tips

        return with_tips(self._harness, self._monitor(None, {}).start) | {"merging": merging(self._harness.get(Git))}

    def finish(
        self,
        start: Mapping[str, Any],
        script: str,
        ran: Ran | None,
        *,
        known: Mapping[str, str | None],
        goes_on: bool = False,
    ) -> Outcome:
        from dwch.builtin_plugins.safe.scripts.arrivals import Arrivals
        from dwch.builtin_plugins.safe.scripts.commits import forbidden_commits

        arrivals = Arrivals(self._harness, start)
        changes = self._monitor(start, {**known, **arrivals.protected}, goes_on=goes_on).finish()
        if ran:
            self._harness.journal.record(changes.event(script, ran))
        commits = forbidden_commits(self._harness.refreshed(), start, arrivals.paths) or arrivals.objection()
        return Outcome("\n".join(changes.notes()), code=1 if changes.refused else 0, error=commits)

    def forbidden(self, start: Mapping[str, Any], *, known: Mapping[str, str | None]) -> tuple[str, list[str]]:
        return self._monitor(start, known, goes_on=True).forbidden()

    def trace(self, start: Mapping[str, Any], *, known: Mapping[str, str | None]) -> None:
        monitor = self._monitor(start, known, goes_on=True)
        monitor.tell_masks(monitor.changed())

    def arrived(self, start: Mapping[str, Any]) -> list[str]:
        from dwch.builtin_plugins.safe.scripts.arrivals import Arrivals

        return list(Arrivals(self._harness, start).protected)

    def require_recovery(self) -> None:
        from dwch.builtin_plugins.safe.scripts.killed import require_recovery

        require_recovery(self._harness)

    def _monitor(
        self, start: Mapping[str, Any] | None, known: Mapping[str, str | None], *, goes_on: bool = False
    ) -> ScriptMonitor:
        from dwch.builtin_plugins.safe.scripts.monitor import ScriptMonitor

        return ScriptMonitor(self._harness, start, known, goes_on=goes_on)
