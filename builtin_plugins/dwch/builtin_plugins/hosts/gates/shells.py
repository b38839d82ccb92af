"""A shell, or a tool that dwch does not know. What it changes can be judged only afterwards."""

from msgspec.structs import replace

from dwch._support.listings import shared_listings
from dwch.builtin_plugins.hosts.gates import leftovers, shell_lines, unfinished
from dwch.builtin_plugins.hosts.gates.paths import admit_read
from dwch.builtin_plugins.hosts.gates.session import LONGEST_SUBJECT, Session, shell_is_running
from dwch.builtin_plugins.hosts.gates.watch import Watch
from dwch.builtin_plugins.hosts.vault.restoring import take_reports
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import LATE_WATCH, WATCH, Shelf
from dwch.hookspecs import (
    Block,
    Change,
    Checkpoints,
    DwchError,
    Harness,
    Origin,
    Processes,
    Ran,
    Refusal,
    RefusedError,
    Reply,
    Scripts,
    name_some,
    one_line,
)
from dwch.hookspecs.events import Refused

_PATH_ARGUMENTS = ("file_path", "filePath", "path", "file", "filename")
_OPEN_DATA = "Let the model's code change or delete this data, now and later?"
_HEADLESS = "For a host that cannot ask, the person can add it to processes.writable in their own settings."


def begin(session: Session) -> str:
    """The question for the person, if there is one."""
    event, harness, shelf = session.event, session.working, session.shelf
    if session.tool.script:
        script = event.argument(session.tool.script, required=True)
        shell_lines.judge(session, script)
        questions = []
    else:
        script = f"{event.tool_name} {session.subject}"
        named = (event.arguments.get(name) for name in _PATH_ARGUMENTS)
        questions = [admit_read(session, path) for path in named if isinstance(path, str)]
    if not harness.in_repository:
        return "\n".join(filter(None, questions))
    scripts = harness.get(Scripts)
    question = "\n".join(filter(None, [*questions, scripts.question(script), *_review(harness, script)]))
    with harness.lock(), shared_listings():
        unsaved = harness.get(Processes).not_allowed(harness.get(Checkpoints).unsaved())
        names = one_line(name_some(unsaved, 20)) if unsaved else ""
        if unsaved and question:  # as for a RUN block, that approval is for this script alone
            question, unsaved = f"{question}\ndwch cannot restore this data if the script changes it: {names}", []
        elif unsaved:
            question = f"{_OPEN_DATA}\ndwch cannot restore this data: {names}\n{_HEADLESS}"
        session.begin_call(script[:LONGEST_SUBJECT], question, unsaved=unsaved)
        try:
            unfinished.begin_watch(harness)
        except BaseException:
            shelf.remove(session.call_name)
            raise
    return question


def examine(harness: Harness, script: str = "", ran: Ran | None = None, *, ended: str = "") -> list[str]:
    """Put back what is forbidden, give the rest to the task, and say what was wrong. Call it with the lock held.

    `ended` names a call that is over, although its record is still there.
    """
    shelf = Shelf(harness)
    if not (watch := shelf.read(WATCH, Watch)):
        return []
    HomeVault(harness).repair()
    notes = take_reports(harness)
    goes_on = shell_is_running(shelf, ended) or bool(leftovers.still_running(harness.project, watch))
    try:
        known = unfinished.known(harness, watch)
        outcome = harness.get(Scripts).finish(watch.start, script, ran, known=known, goes_on=goes_on)
        notes += [outcome.text] if outcome.code else []
        fault = outcome.error
    except (DwchError, OSError) as error:
        fault = f"dwch cannot tell what a shell has changed: {error}"
    if fault:
        unfinished.hand_over(harness)
        harness.journal.record(Refused("tool", (fault,)))
        notes.append(f"{fault}\nStop, and tell the person to run `dwch safe recover`.")
    return notes


def release(harness: Harness) -> None:
    """End the watch if no shell is running. Call it with the lock held."""
    shelf = Shelf(harness)
    if (watch := shelf.read(WATCH, Watch)) and not shell_is_running(shelf):
        if left := leftovers.still_running(harness.project, watch):
            shelf.write(LATE_WATCH, replace(watch, processes=None, left=left))
        shelf.remove(WATCH)


def _review(harness: Harness, script: str) -> list[str]:
    """The reviews see it as a RUN block. It returns their questions."""
    reply = Reply(script, blocks=(Block("RUN", body=script),))
    verdicts = harness.review(Change((), Origin.EXECUTOR, reply=reply, force=True))
    if refusals := [verdict for verdict in verdicts if isinstance(verdict, Refusal)]:
        raise RefusedError(*refusals)
    return [verdict.reason for verdict in verdicts]
