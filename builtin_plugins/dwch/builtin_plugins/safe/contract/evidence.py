"""Running a contract's commands, and tying each result to the files that it judged."""

from functools import partial

from msgspec.structs import replace

from dwch.builtin_plugins.safe.contract.approval import DENIED
from dwch.builtin_plugins.safe.contract.storage import current
from dwch.builtin_plugins.safe.events import CommandRan, Contract
from dwch.builtin_plugins.safe.scripts import running
from dwch.builtin_plugins.safe.settings import APPROVAL_MODE, Mode
from dwch.hookspecs import (
    Actor,
    Check,
    CheckContext,
    CheckResult,
    Git,
    Harness,
    Masks,
    PhaseKind,
    Processes,
    RefusedError,
    one_line,
)
from dwch.hookspecs.constants import BASELINE_LABEL
from dwch.hookspecs.events import Refused

PASSED = "passed"


def command_states(harness: Harness, contract: Contract) -> dict[str, str]:
    """Whether each command has passed. Its latest run on the present files decides."""
    runs = harness.journal.read(CommandRan, since=contract.created_at)
    present = harness.get(Git).fingerprint() if runs else ""
    found = {run.command: "stale, as files have changed" if run.ok else "failed" for run in runs}
    found |= {run.command: PASSED if run.ok else "failed" for run in runs if run.fingerprint == present}
    return {command: found.get(command, "not run") for command in contract.accept}


def checks(harness: Harness) -> list[Check]:
    """They judge the whole work, so not a plan, a baseline or an executor's slice."""

    def applies(context: CheckContext) -> bool:
        planning = context.task is not None and context.task.kind is PhaseKind.PLANNING
        return not planning and context.change.label != BASELINE_LABEL and context.root == harness.project

    def run(contract: Contract, command: str, context: CheckContext) -> CheckResult:
        result = run_and_record(context.harness, contract, command)
        return CheckResult(result.ok, f"$ {command}\n{result.output}", code=result.code)

    contract = current(harness)
    if contract is None:
        return []
    return [
        Check(f"contract-{number}", partial(run, contract, command), when=applies, order=200 + number, runs=(command,))
        for number, command in enumerate(contract.accept, 1)
    ]


def run_and_record(harness: Harness, contract: Contract, command: str) -> CommandRan:
    author = contract.author if command in contract.accept else harness.actor
    if author == Actor.MODEL:
        _require_approval(harness, command, seen=command not in contract.accept and not harness.yes)
    fingerprint = harness.get(Git).fingerprint()
    if author == Actor.MODEL:
        ran, changes = running.run(harness, command)
        ok, notes = ran.code == 0 and not changes.refused, changes.notes()
    else:
        runner = harness.get(Processes).confined() if command in contract.accept else harness  # as in `dwch verify`
        ran = runner.get(Processes).run(command, label=one_line(command))
        ok, notes = ran.code == 0, []
    output = "\n".join(filter(None, [ran.output.rstrip("\n"), *notes]))
    masks = harness.find(Masks) if output else None  # now, as a withheld file that it quotes may be gone at an audit
    run = harness.journal.record(
        CommandRan(command, ok, ran.code, masks.output(output) if masks else output, fingerprint)
    )
    return replace(run, output=output) if harness.actor is Actor.PERSON and command not in contract.accept else run


def _require_approval(harness: Harness, command: str, *, seen: bool) -> None:
    """`seen` means that the person has just approved a call that spells this command out."""
    if harness.setting(APPROVAL_MODE) is Mode.DENY:
        harness.journal.record(Refused("safe verify", (str(DENIED),)))
        raise RefusedError(DENIED)
    if not seen and not running.approved(harness, command):
        reason = f"a model wrote this command, and it was not approved: {one_line(command)}"
        raise RefusedError(reason, hint="approve it at a terminal, or with --yes")
