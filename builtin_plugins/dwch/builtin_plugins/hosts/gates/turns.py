"""The two ends of a turn: what a prompt gains, and whether the model may stop."""

import time
from dataclasses import replace

from dwch.builtin_plugins.hosts.gates import shells, typed, unfinished, writes
from dwch.builtin_plugins.hosts.gates.after import record_answer
from dwch.builtin_plugins.hosts.gates.output import gated
from dwch.builtin_plugins.hosts.gates.protocol import Verdict
from dwch.builtin_plugins.hosts.gates.session import CALLS, Call, LastSeen, Session
from dwch.builtin_plugins.hosts.gates.unmasked import Unmasked
from dwch.builtin_plugins.hosts.settings import MAX_CONTINUATIONS
from dwch.builtin_plugins.hosts.tools import permits
from dwch.builtin_plugins.hosts.vault.restoring import take_reports
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import LATE_WATCH, Shelf, key
from dwch.hookspecs import (
    Brief,
    Checkpoints,
    Contracts,
    DwchError,
    Harness,
    Layer,
    Masks,
    Origin,
    Position,
    Prompt,
    RefusedError,
    Scripts,
    Section,
    SectionKind,
    ToolKind,
    Verifier,
    convert,
)
from dwch.hookspecs.events import Changed, Refused, ReplyReceived, Sent, TurnEnded, Usage

_WORDS = "said"
_LOST_AFTER_SECONDS = 30 * 60
_NO_REPOSITORY = "this folder is not in a git repository, so there is no contract, no checkpoint and no journal"
_CALL_VERIFY = "the contract's commands have not passed. The person must approve them: call the tool safe_verify."
_MOST_FEEDBACK = 6000  # Claude Code cuts an answer at 10,000 characters


def begin(session: Session) -> Verdict:
    event = session.event
    if event.from_person and (objection := Unmasked(session.harness, event).before_prompt()):
        return Verdict(objection=objection)
    if not session.harness.in_repository:
        return Verdict(notices=[_NO_REPOSITORY])
    harness, verdict = session.working, Verdict()
    if event.from_person:
        with harness.lock():
            HomeVault(harness).repair()
            _close_calls(session, at_prompt=True)
            if harness.find(Scripts):
                unfinished.hand_over(harness)  # the person has had time for edits, even if a shell still runs
                unfinished.require_decision(harness)
            verdict.notices += take_reports(harness)
        session.record.continuations = 0
        session.save()
        session.shelf.write(f"seen-{key(session.host_name)}", LastSeen(time.time()))
        if checkpoints := harness.find(Checkpoints):  # the checkpoint before a write holds only its file
            checkpoints.before_program("before-prompt")
        typed.screen(session, verdict)
    if not verdict.objection:
        verdict.context = _context(harness, session)
    return verdict


def _context(harness: Harness, session: Session) -> str:
    """What dwch adds to every prompt, less the ticket. The other layers teach the reply grammar, or show files."""
    said = session.event.prompt
    layers = (layer for layer in harness.records(Layer) if layer.every_turn)
    built = (section for layer in layers for section in layer.build(Brief(said=said)))
    sections = [section for section in built if section.text and section.layer != Position.TICKET]
    sections += [Section(_WORDS, said, kind=SectionKind.WORDS)] if said else []
    if not sections:
        return ""
    message = harness.compose(Prompt(tuple(sections)))
    harness.journal.record(Sent.of_message(replace(message, model=session.host_name)))
    return "\n\n".join(section.text for section in message.sections if section.key != _WORDS)


def end(session: Session) -> Verdict:
    if not session.harness.in_repository:
        return Verdict()
    harness, event, record = session.working, session.event, session.record
    with harness.lock():
        had_shells = _close_calls(session)
        HomeVault(harness).repair()
        notes = [*take_reports(harness), *(shells.examine(harness) if had_shells else [])]
        shells.release(harness)
        undecided = _undecided(harness)
    changed = _record_reply(session)
    verdict = Verdict(notices=[*notes, *undecided])
    # The model is not sent back if it can do nothing, or if the next request would give it unmasked output.
    if undecided or Unmasked(harness, event).held():
        harness.journal.record(TurnEnded(ok=False, error="the person must decide", changed=changed))
        return verdict
    failure = "" if event.agent_id else _failure(session, verdict)
    harness.journal.record(TurnEnded(ok=not failure, error=failure.partition("\n")[0], changed=changed))
    if not failure and not notes:
        record.continuations = 0
    elif record.continuations < harness.setting(MAX_CONTINUATIONS):
        record.continuations += 1
        verdict.objection = gated(harness.refreshed(), "\n".join(filter(None, [*notes, failure])))
    elif failure:
        notice = f"the contract is NOT met, and the model stops after {record.continuations} further attempts"
        harness.journal.record(Refused("stop", (notice,)))
        verdict.notices.append(f"{notice}; see `dwch safe verify`")
    session.save()
    return verdict


def _undecided(harness: Harness) -> list[str]:
    try:
        if Shelf(harness).has(LATE_WATCH):
            unfinished.require_decision(harness)
    except RefusedError as error:
        harness.journal.record(Refused("stop", (str(error),)))
        return [f"the work is not verified: {error} ({error.hint})"]
    return []


def _close_calls(session: Session, *, at_prompt: bool = False) -> bool:
    """Deal with calls that were declined, interrupted or left in the background. True if one of them is a shell."""
    harness, had_shells = session.working, False
    for name, call in session.shelf.all(CALLS, Call).items():
        if call.chat == harness.chat or (at_prompt and _is_lost(call)):
            had_shells |= call.kind is ToolKind.SHELL
            record_answer(harness, call, granted=False, host=session.host_name)
            # Before a prompt, or after a no, a change to the file may well be the person's.
            if call.kind is ToolKind.WRITE and not at_prompt and not call.question:
                writes.finish(harness, call)
            session.shelf.remove(name)
    permits.withdraw_all(harness)
    return had_shells


def _is_lost(call: Call) -> bool:
    """Whether a call of another agent has ended without an event, as when its host was killed."""
    import psutil

    return time.time() - call.began > _LOST_AFTER_SECONDS or bool(call.process and not psutil.pid_exists(call.process))


def _record_reply(session: Session) -> tuple[str, ...]:
    """It returns the files that the turn has changed."""
    journal, event, paths = session.working.journal, session.event, list[str]()
    history: list[Changed | TurnEnded] = journal.read(Changed, TurnEnded, chat=session.record.chat)
    for each in history:
        if isinstance(each, TurnEnded):
            paths.clear()
        elif each.origin is Origin.REPLY:
            paths += (file.path for file in each.files)
    if event.usage:
        journal.record(convert({**event.usage, "model": session.host_name}, Usage, "the event's usage"))
    journal.record(ReplyReceived(event.last_assistant_message or ""))
    return tuple(dict.fromkeys(paths))


def _failure(session: Session, verdict: Verdict) -> str:
    """What the model must mend, if the contract's commands fail."""
    harness = session.working.refreshed()
    if not (contracts := harness.find(Contracts)):
        return ""
    try:
        outcome = contracts.verify()
    except DwchError as error:
        if isinstance(error, RefusedError) and not session.event.stop_hook_active:  # a hook cannot ask at this point
            return _CALL_VERIFY
        notice = f"the work is not verified: {error}"
        harness.journal.record(Refused("stop", (notice,)))
        verdict.notices.append(f"{notice}; run `dwch safe verify`")
        return ""
    if not outcome.code:
        verdict.notices += filter(None, [outcome.text])
        return ""
    masks, verifier = harness.find(Masks), harness.find(Verifier)
    output = masks.output(outcome.text) if masks else outcome.text  # before a cut can take a key's first line away
    if len(output) > _MOST_FEEDBACK and verifier:
        output = verifier.explain(output)
    heading = f"the work is not finished, as the contract's commands {outcome.error}"
    return f"{heading}\n{output[-_MOST_FEEDBACK:]}\nCorrect the cause, and then finish your reply again."
