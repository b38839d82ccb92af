"""A shell, or a tool that dwch does not know. What it changes can be judged only afterwards."""

from msgspec.structs import replace

from dwch.builtin_plugins.hosts.gates import leftovers, settings_files, shell_lines
from dwch.builtin_plugins.hosts.gates.paths import admit_read
from dwch.builtin_plugins.hosts.gates.session import CALLS, LONGEST_SUBJECT, Call, Session
from dwch.builtin_plugins.hosts.gates.watch import Program, Watch, require_no_fault
from dwch.builtin_plugins.hosts.vault.accounted import ACCOUNTED, accounted
from dwch.builtin_plugins.hosts.vault.restoring import keep_reports, take_reports
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import LATE_WATCH, WATCH, Shelf
from dwch.hookspecs import (
    Block,
    Change,
    DwchError,
    Harness,
    Origin,
    Ran,
    Refusal,
    RefusedError,
    Reply,
    Scripts,
    ToolKind,
    name_some,
    one_line,
)
from dwch.hookspecs.events import Refused

_PATH_ARGUMENTS = ("file_path", "filePath", "path", "file", "filename")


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
    require_no_fault(shelf)
    scripts = harness.get(Scripts)
    question = "\n".join(filter(None, [*questions, scripts.question(script), *_review(harness, script)]))
    with harness.lock():
        if not shelf.has(WATCH):
            keep_reports(harness, start_afresh(harness, for_shell=True))
        session.begin_call(script[:LONGEST_SUBJECT], question)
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
    goes_on = _running(shelf, ended) or bool(leftovers.still_running(harness.project, watch))
    try:
        outcome = harness.get(Scripts).finish(watch.start, script, ran, known=_known(harness, watch), goes_on=goes_on)
        notes += [outcome.text] if outcome.code else []
    except (DwchError, OSError) as error:
        watch.fault = f"dwch cannot tell what a shell has changed: {error}"
        harness.journal.record(Refused("tool", (watch.fault,)))
        notes.append(f"{watch.fault}\nStop, and tell the person.")
        shelf.write(WATCH, watch)
    return notes


def release(harness: Harness) -> None:
    """End the watch if no shell is running. Call it with the lock held."""
    shelf = Shelf(harness)
    if (watch := shelf.read(WATCH, Watch)) and not watch.fault and not _running(shelf):
        if left := leftovers.still_running(harness.project, watch):
            shelf.write(LATE_WATCH, replace(watch, processes=None, left=left))
        shelf.remove(WATCH)


def late_changes(harness: Harness) -> list[str]:
    """Report what has changed since the last shell ended, if it left a program running. Call it with the lock held."""
    shelf = Shelf(harness)
    return start_afresh(harness) if shelf.has(LATE_WATCH) and not shelf.has(WATCH) else []


def start_afresh(harness: Harness, *, for_shell: bool = False) -> list[str]:
    """Report the work of programs that outlived their call, and watch anew. Call it with the lock held.

    Nothing is put back: the person has had time for edits of their own, which look just the same.
    """
    shelf = Shelf(harness)
    old = shelf.read(WATCH, Watch) or shelf.read(LATE_WATCH, Watch)
    left = leftovers.still_running(harness.project, old) if old else []
    running = for_shell or _running(shelf)
    new = _watch(harness, left) if left or running else None  # first, so that no change falls between the two
    notes = _protected_changes(harness, old) if old else []
    if notes:
        harness.journal.record(Refused("tool", tuple(notes)))
    for name in (WATCH, LATE_WATCH, ACCOUNTED):
        shelf.remove(name)
    if new and running:
        shelf.write(WATCH, replace(new, processes=leftovers.process_ids()))
    elif new:
        shelf.write(LATE_WATCH, new)
    return notes


def _watch(harness: Harness, left: list[Program]) -> Watch:
    HomeVault(harness).activate()
    start, git = dict(harness.get(Scripts).watch()), settings_files.git_directory(harness)
    return Watch(start, str(git), settings_files.saved(harness, git), left=left)


def _protected_changes(harness: Harness, watch: Watch) -> list[str]:
    names = name_some([f"{one_line(program.name)} (process {program.id})" for program in watch.left])
    cause = f"a shell left {names} running" if watch.processes is None else "a call did not end"
    notes = [watch.fault] if watch.fault else []
    try:
        checkpoint, paths = harness.get(Scripts).forbidden(watch.start, known=_known(harness, watch))
        if paths := list(dict.fromkeys([*paths, *settings_files.changed(harness, watch)])):
            notes.append(
                f"{cause}, and these protected files have changed: {one_line(name_some(paths, 20))}. "
                f"They stay as they are, as the person may have edited them; see `dwch checkpoint diff {checkpoint}`"
            )
    except (DwchError, OSError) as error:
        notes += [] if watch.fault else [f"{cause}, and dwch cannot tell what has changed: {error}"]
    return notes


def _known(harness: Harness, watch: Watch) -> dict[str, str | None]:
    return accounted(harness) | settings_files.changed_by_host(harness, watch)


def _running(shelf: Shelf, ended: str = "") -> bool:
    return any(call.kind is ToolKind.SHELL and name != ended for name, call in shelf.all(CALLS, Call).items())


def _review(harness: Harness, script: str) -> list[str]:
    """The reviews see it as a RUN block. It returns their questions."""
    reply = Reply(script, blocks=(Block("RUN", body=script),))
    verdicts = harness.review(Change((), Origin.EXECUTOR, reply=reply, force=True))
    if refusals := [verdict for verdict in verdicts if isinstance(verdict, Refusal)]:
        raise RefusedError(*refusals)
    return [verdict.reason for verdict in verdicts]
