"""From an event to the module that answers it. Each is imported on demand, as a host waits for every answer."""

from pathlib import Path
from typing import Any

from dwch._support.paths import find_project
from dwch.builtin_plugins.hosts.gates.protocol import AFTER, STOPS, HostEvent, Moment, Verdict
from dwch.builtin_plugins.hosts.gates.session import Session, record_name
from dwch.builtin_plugins.hosts.gates.warnings import HookTerminal
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import WATCH, Shelf, folder_of
from dwch.hookspecs import DwchError, Harness, Host, Plugins


def answer(harness: Harness, host: Host | None, event: HostEvent) -> dict[str, Any]:
    terminal = HookTerminal(harness.ui)
    moment, harness = event.hook_event_name, _in_project(harness, event).derive(ui=terminal)
    if event.is_final or moment is Moment.SESSION_START:
        from dwch.builtin_plugins.hosts.gates import exit_codes
        from dwch.builtin_plugins.hosts.gates.unmasked import Unmasked

        if event.is_final:
            Unmasked(harness, event).hold()
        else:
            if event.source in ("resume", "fork"):
                Unmasked(harness, event).inherit()
            exit_codes.install(harness)
            if event.source in ("startup", "clear", "resume", "fork"):  # a prompt follows, and brings the rules
                return {}
    shelf = Shelf(harness)
    # At any other moment, a working repository may be one that the person has made.
    if not harness.in_repository or (moment in (Moment.AFTER_TOOL, Moment.AFTER_FAILURE) and shelf.has(WATCH)):
        from dwch.builtin_plugins.hosts.gates.unfinished import put_back_history

        put_back_history(harness)
    # Before a person's prompt, it may be they who changed the settings.
    after_shell = not event.from_person and moment is not Moment.PROBE and shelf.has(WATCH) and harness.in_repository
    if after_shell and _put_back_settings(harness, moment):
        from dwch.builtin_plugins.hosts.gates.settings_files import answer_afresh

        return answer_afresh(harness, event)
    if problems := harness.get(Plugins).problems():
        raise DwchError("\n".join(problems))
    if HomeVault(harness).active and not harness.in_repository:
        hint = f"the person can put it back, or run `git init`; or, to work without the guards, delete {shelf.folder}"
        raise DwchError(f"{harness.project} has lost its git directory, which held the guards", hint=hint)
    if moment is Moment.PROBE:
        return {"ready": True}
    session = Session(harness, host, event)
    verdict = _verdict(session)
    verdict.notices += [text for text in terminal.news(session) if text not in verdict.notices]
    return verdict.answer(moment)


def _put_back_settings(harness: Harness, moment: Moment) -> bool:
    """What a shell has done to the settings. True if this process has loaded altered ones."""
    from dwch.builtin_plugins.hosts.gates import settings_files, unfinished

    if not settings_files.have_arrived(harness):
        return settings_files.put_back(harness)
    if moment not in AFTER:  # the end of a shell does this itself, once it has dealt with the other files
        with harness.lock():
            unfinished.hand_over(harness)
    return False


def _verdict(session: Session) -> Verdict:
    moment = session.event.hook_event_name
    if moment is Moment.BEFORE_TOOL:
        from dwch.builtin_plugins.hosts.gates.before import before_tool

        return before_tool(session)
    if moment in AFTER:
        from dwch.builtin_plugins.hosts.gates.after import after_tool

        return after_tool(session)
    if moment in (Moment.BEFORE_REQUEST, Moment.BEFORE_SUMMARY):
        from dwch.builtin_plugins.hosts.gates.unmasked import Unmasked

        unmasked = Unmasked(session.harness, session.event)
        return unmasked.before_summary() if moment is Moment.BEFORE_SUMMARY else unmasked.before_request()
    from dwch.builtin_plugins.hosts.gates import turns

    return turns.end(session) if moment in STOPS else turns.begin(session)


def _in_project(harness: Harness, event: HostEvent) -> Harness:
    """A session stays in its first project, although the model can change folders and make a repository in one."""
    start = Path(harness.cwd, harness.env.get("CLAUDE_PROJECT_DIR") or event.cwd).resolve()
    name = record_name(event.session_id, "")
    known = (folder for folder in (start, *start.parents) if Shelf(harness, folder_of(harness, folder)).has(name))
    project = next(known, None) or find_project(start)
    return harness if project == harness.project else harness.derive(project=project)
