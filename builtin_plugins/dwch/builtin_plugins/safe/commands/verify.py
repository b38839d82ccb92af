"""`dwch safe verify`."""

from contextlib import nullcontext
from typing import Annotated

import typer
from msgspec.structs import replace

from dwch.builtin_plugins.safe.contract import storage
from dwch.builtin_plugins.safe.contract.evidence import PASSED, command_states, run_and_record
from dwch.hookspecs import Actor, Checkpoints, DwchError, Harness, Outcome, Verifier, one_line


def verify(
    harness: Harness,
    command: Annotated[
        str | None, typer.Argument(metavar="[COMMAND]", help="A shell command; by default all of the contract's.")
    ] = None,
) -> Outcome:
    """Run commands, and record each result with its output and the files that it judged."""
    contract = storage.required(harness)
    if command is not None and (not command.strip() or "\0" in command):
        raise DwchError("the command is blank, or is not text", hint="dwch safe verify")
    commands = contract.accept if command is None else (command,)
    if not commands:
        raise DwchError("the contract has no --accept command", hint="dwch safe verify COMMAND, or dwch safe close")
    are_checks = contract.author != Actor.MODEL and commands[0] in contract.accept
    if not are_checks and (checkpoints := harness.find(Checkpoints)):
        checkpoints.before_program("before-verify")
    with harness.get(Verifier).undoable() if are_checks else nullcontext(()) as breach:
        runs = [run_and_record(harness, contract, each) for each in commands]
    runs, lines = [replace(run, ok=False) for run in runs] if breach else runs, []
    for run in runs:
        verdict = "passed" if run.ok else f"FAILED (exit code {run.code})"
        lines.append(f"{verdict}: {one_line(run.command)}")
        if command is not None or not run.ok:
            lines += [f"  {line}" for line in run.output.splitlines()]
    lines += breach
    now = command_states(harness, contract)
    if any(run.ok and now.get(run.command, PASSED) != PASSED for run in runs):
        lines.append("The commands changed files, so not every pass counts. Have git ignore what they leave behind.")
    failed = [one_line(run.command) for run in runs if not run.ok]
    return Outcome(
        "\n".join(lines),
        data={"ok": not failed, "verifications": [run.data() for run in runs], "commands": now},
        code=1 if failed else 0,
        error=f"failed: {'; '.join(failed)}" if failed else "",
        next="dwch safe close" if set(now.values()) <= {PASSED} else "dwch safe verify",
    )
