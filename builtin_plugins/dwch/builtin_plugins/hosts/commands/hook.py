"""`dwch hook`: one event in, one answer out, and a refusal whatever goes wrong."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated, Any

from dwch._support.failures import describe_failure
from dwch.builtin_plugins.hosts.gates import dispatch, protocol
from dwch.builtin_plugins.hosts.gates.protocol import STOPS, HostEvent, Moment, Verdict
from dwch.builtin_plugins.hosts.settings import HOST_STOP_TIMEOUT, MARGIN, TIMEOUT
from dwch.builtin_plugins.hosts.setup.launching import host_named
from dwch.hookspecs import MAX_REPLY_BYTES, Actor, DwchError, Harness, Host, Outcome, RefusedError

if TYPE_CHECKING:
    import typer

_REFUSE = 2  # every host takes this exit code for a refusal, and some take no other
_WITHHELD = "[dwch could not examine this result, so it is withheld]"


def hook(
    harness: Harness,
    name: Annotated[str, typer.Argument(metavar="[HOST]", help="The agent that sends the event.")] = "",
) -> Outcome:
    """Read one event as JSON on stdin, and print the answer. A host runs this after `dwch connect`."""
    if harness.ui.stdin.isatty():
        raise DwchError("a host runs this command, and gives it an event on stdin", hint="dwch connect HOST")
    with _stdout_diverted(harness):
        return _answer(harness, name)


@contextmanager
def _stdout_diverted(harness: Harness) -> Iterator[None]:
    """Send what plugins print to stderr, with all that is still buffered. A host ignores an answer that is not pure."""
    if harness.ui.stdin is not sys.__stdin__:  # it runs inside another program, such as a test
        yield
        return
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def _answer(harness: Harness, name: str) -> Outcome:
    host = event = None
    try:
        host = host_named(harness, name) if name else None
        content = harness.ui.stdin.buffer.read(MAX_REPLY_BYTES + 1)
        event = protocol.parse(content, host.read_event if host else dict)
        return _outcome(host, _in_time(harness, host, event))
    except BaseException as error:  # a signal too: it would otherwise end with a code that lets the call pass
        cause = describe_failure(error, harness.env)
        if event and event.from_person and isinstance(error, RefusedError):
            return Outcome(code=_REFUSE, error=f"this prompt was not sent: {cause}")
        return _failure(host, event, cause) if event else Outcome(code=_REFUSE, error=f"dwch refuses: {cause}")


def _in_time(harness: Harness, host: Host | None, event: HostEvent) -> dict[str, Any]:
    """A plugin or a lock can hang, so the work is done in a thread that the process need not wait for."""
    seconds = TIMEOUT.default
    with suppress(DwchError):  # the settings may be about to be put back
        seconds = harness.setting(TIMEOUT)
    if event.hook_event_name is Moment.STOP:
        seconds = HOST_STOP_TIMEOUT - MARGIN
    actor = Actor.PERSON if event.from_person else Actor.MODEL
    worker = harness.derive(actor=actor, deadline=time.monotonic() + seconds, cancellation=threading.Event())
    results: list[dict[str, Any] | BaseException] = []

    def work() -> None:
        try:
            results.append(dispatch.answer(worker, host, event))
        except BaseException as error:
            results.append(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        thread.join(seconds)
    finally:
        worker.cancel()
        thread.join(1)  # time to end its programs
    if not results:
        raise DwchError(f"there was no answer within {seconds:g} seconds", hint=f"try again, or raise {TIMEOUT.name}")
    if isinstance(results[0], BaseException):
        raise results[0]
    return results[0]


def _failure(host: Host | None, event: HostEvent, cause: str) -> Outcome:
    moment = event.hook_event_name
    if moment in STOPS and event.stop_hook_active:  # to refuse again would keep the model at work for ever
        return _outcome(host, Verdict(notices=[f"the work is not verified: {cause}"]).answer(moment))
    verdict = Verdict(output=protocol.map_texts(event.tool_response, lambda text: text and _WITHHELD))
    return _outcome(host, verdict.answer(moment), f"dwch refuses, because it could not do its checks: {cause}")


def _outcome(host: Host | None, answer: dict[str, Any], error: str = "") -> Outcome:
    data = host.write_answer(answer) if host else answer
    return Outcome(json.dumps(data) if data else "", data=data, code=_REFUSE if error else 0, error=error)
