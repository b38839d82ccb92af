"""Running shell code that a model wrote: approval before, and an account of its effects after."""

import re

from dwch.builtin_plugins.safe.contract.storage import current
from dwch.builtin_plugins.safe.scripts.monitor import ScriptChanges, ScriptMonitor
from dwch.builtin_plugins.safe.settings import APPROVED_COMMANDS
from dwch.hookspecs import Checkpoints, Harness, Processes, Ran, name_some, one_line
from dwch.hookspecs.events import ApprovalGiven

_PLAIN_ARGUMENTS = re.compile(r"( [\w@+=:,./ -]*)?", re.ASCII)


def approved(harness: Harness, script: str) -> bool:
    lines, shown = _lines(script), numbered(script)
    detail = f"The model wants to run this ({harness.get(Processes).shell}):\n{shown}"
    question = "Run this line?" if len(lines) == 1 else f"Run these {len(lines)} lines?"
    unsaved = checkpoints.unsaved() if (checkpoints := harness.find(Checkpoints)) else {}
    if not is_approved_in_advance(harness, script):
        if names := one_line(name_some(list(unsaved), 20)) if unsaved else "":
            detail += f"\ndwch cannot restore this data if the script changes it: {names}"
        if harness.in_repository and not (harness.project / ".git").exists():
            detail += "\nThe script can also change the rest of the repository, of which dwch has no copy."
        return harness.approve(question, detail=detail, risky=True)
    harness.ui.note(detail)
    if not harness.get(Processes).may_change(unsaved):
        return False
    harness.journal.record(ApprovalGiven(question, detail, granted=True, by=APPROVED_COMMANDS.name))
    return True


def numbered(script: str) -> str:
    """The gutter keeps a line of the script from passing for one of dwch's own."""
    return "\n".join(f"{number:>4} | {one_line(line)}" for number, line in enumerate(_lines(script), 1))


def is_approved_in_advance(harness: Harness, script: str) -> bool:
    contract = current(harness)
    allowed = () if contract and "RUN" in contract.approve else harness.setting(APPROVED_COMMANDS)
    commands = filter(None, (line.strip(" \t") for line in _lines(script)))
    return all(any(_covers(entry, command) for entry in allowed) for command in commands)


def run(harness: Harness, script: str) -> tuple[Ran, ScriptChanges]:
    from dwch.builtin_plugins.safe.scripts.killed import on_record  # its lock is slow to import

    monitor = ScriptMonitor(harness)
    with on_record(harness, monitor) as env:
        try:
            ran = harness.get(Processes).run_script(script, env)
        except BaseException as error:  # that must not leave a forbidden change in place, or a script out of the audit
            changes, was_stopped = monitor.finish(), isinstance(error, KeyboardInterrupt)
            unknown = Ran(code=130 if was_stopped else 1, output="", timed_out=False)
            harness.journal.record(changes.event(script, unknown))
            if notes := ["The script was stopped before its end."] * was_stopped + changes.notes():
                harness.ui.note("\n".join(notes))
            raise
        return ran, monitor.finish()


def _lines(script: str) -> list[str]:
    return script.removesuffix("\n").split("\n")


def _covers(entry: str, line: str) -> bool:
    start = entry.removesuffix(" *")
    if start == entry:
        return line == entry
    return line.startswith(start) and bool(_PLAIN_ARGUMENTS.fullmatch(line, len(start)))
