"""After a tool: its changes are recorded or put back, and its result passes the gates."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from dwch.builtin_plugins.hosts.gates import exit_codes
from dwch.builtin_plugins.hosts.gates.output import WITHHELD, gated, screened
from dwch.builtin_plugins.hosts.gates.paths import locate
from dwch.builtin_plugins.hosts.gates.protocol import Moment, Verdict, map_texts, texts_in
from dwch.builtin_plugins.hosts.gates.session import Call, Session
from dwch.builtin_plugins.hosts.tools.catalogue import PREFIX
from dwch.builtin_plugins.hosts.vault.shelf import LATE_WATCH, WATCH
from dwch.hookspecs import Consent, Harness, Masks, Processes, RefusedError, ToolKind
from dwch.hookspecs.events import ApprovalGiven

if TYPE_CHECKING:  # each hook imports this module, and few need these
    from dwch.hookspecs import Ran

_KEPT_OUTPUT = 4000
_EXIT_CODE = re.compile(r"(?im)^\[?exit code:? (\d{1,3})\]?$")


def after_tool(session: Session) -> Verdict:
    verdict = _examine(session)
    verdict.context = exit_codes.reminder(session)
    if session.event.is_final:
        from dwch.builtin_plugins.hosts.gates.unmasked import Unmasked

        if verdict.output is None:
            Unmasked(session.harness, session.event).release()
        verdict.output = None
    return verdict


def _examine(session: Session) -> Verdict:
    event, verdict = session.event, Verdict()
    if event.tool_name.startswith(PREFIX):
        from dwch.builtin_plugins.hosts.tools.permits import withdraw

        withdraw(session.harness, event.tool_name.removeprefix(PREFIX), event.arguments)
        return verdict
    ran = event.hook_event_name is not Moment.DENIED and not event.is_error
    failed = event.hook_event_name is not Moment.AFTER_TOOL or event.is_error
    call = session.shelf.read(session.call_name, Call)
    approved = bool(ran and call and call.question and call.kind is not ToolKind.SHELL)
    notes = _finish(session, call, ran=ran, failed=failed) if call else []
    if call and ran and call.kind in (ToolKind.WRITE, ToolKind.SHELL):
        session.record_call("\n".join(notes))
    if notes:
        verdict.objection = gated(session.harness.refreshed(), "\n".join(notes))
        verdict.notices += notes
    if session.tool.kind is ToolKind.WRITE and not failed:
        _follow(session, call.outline if call else "")
    if session.tool.kind in (ToolKind.WRITE, ToolKind.INERT) or event.hook_event_name is Moment.DENIED:
        return verdict
    if call:  # the shell may have written a secret, and what was forbidden is back
        session.harness = session.harness.refreshed()
    response = event.error if event.tool_response is None else event.tool_response
    try:
        if session.tool.kind is not ToolKind.SHELL and any(map(session.shelf.has, (WATCH, LATE_WATCH))):
            _trace(session)
        shown = screened(session, response, failed=failed, approved=approved)
    except RefusedError as error:
        shown = map_texts(response, lambda text: text and WITHHELD)
        verdict.notices.append(f"a result is withheld: {error}")  # only for the person, as it may quote the result
    if shown != response:
        verdict.output = shown
    if session.tool.kind is ToolKind.READ and not failed:
        _follow(session)
    return verdict


def _follow(session: Session, expected: str = "") -> None:
    if session.host and session.host.sends_changes:
        from dwch.builtin_plugins.hosts.gates.followed import Followed

        with suppress(RefusedError):  # the call was refused for that path
            place = locate(session, session.event.argument(session.tool.path))[0]
            Followed(session.harness, session.event).remember(
                place, expected, written=session.tool.kind is ToolKind.WRITE
            )


def _trace(session: Session) -> None:
    """A file that the model was allowed to read a moment ago may be withheld now."""
    from dwch.builtin_plugins.hosts.gates import unfinished

    unfinished.trace(session.working)
    session.harness = session.harness.refreshed()


def record_answer(harness: Harness, call: Call, *, granted: bool, host: str) -> None:
    """A host does not pass on the person's answer. If the tool ran, it was yes."""
    if call.question:
        question, _, detail = call.question.partition("\n")
        harness.journal.record(ApprovalGiven(question, detail, granted, by=f"person, in {host}"))


def _finish(session: Session, call: Call, *, ran: bool, failed: bool) -> list[str]:
    harness, notes = session.working, []
    with harness.lock():
        record_answer(harness, call, granted=ran, host=session.host_name)
        if call.kind is ToolKind.SHELL:
            from dwch.builtin_plugins.hosts.gates import shells

            if ran and call.unsaved:
                harness.get(Processes).allow(call.unsaved)
            result, goes_on = _result(session, failed=failed) if ran else None, ran and session.event.goes_on
            notes = shells.examine(harness, call.subject, result, ended="" if goes_on else session.call_name)
            if goes_on:  # it stays watched until the turn ends
                call.question = ""
                session.shelf.write(session.call_name, call)
                return notes
            session.shelf.remove(session.call_name)
            shells.release(harness)
            return notes
        if call.kind is ToolKind.WRITE:
            from dwch.builtin_plugins.hosts.gates import writes

            writes.finish(harness, call)
        elif ran and (path := locate(session, call.subject)[1]):
            harness.get(Consent).give([path])
        session.shelf.remove(session.call_name)
    return notes


def _result(session: Session, *, failed: bool) -> Ran:
    """For the audit. Hosts give the exit code only as a line of the text."""
    from dwch.hookspecs import Ran

    output = "\n".join(texts_in(session.event.tool_response or session.event.error))
    code = _EXIT_CODE.search(f"{output[:40]}\n{output[-200:]}")
    if len(output) > _KEPT_OUTPUT and (masks := session.harness.find(Masks)):
        output = masks.output(output)  # before the cut can take away the lines that give a secret away
    return Ran(code=int(code[1]) if code else int(failed), output=output[-_KEPT_OUTPUT:], timed_out=False)
