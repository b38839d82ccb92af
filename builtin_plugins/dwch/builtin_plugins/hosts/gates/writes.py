"""A tool that writes one file. It is judged as a reply with one FILE or EDIT block."""

from dataclasses import replace
from datetime import UTC, datetime

from dwch.builtin_plugins.hosts.gates import followed
from dwch.builtin_plugins.hosts.gates.paths import admit_write
from dwch.builtin_plugins.hosts.gates.session import Call, Session
from dwch.hookspecs import (
    Block,
    Change,
    Checkpoints,
    FileChange,
    FileState,
    Harness,
    Origin,
    Refusal,
    RefusedError,
    Reply,
    digest,
)
from dwch.hookspecs.events import Changed

_LABEL = "tool"


def begin(session: Session) -> str:
    """The question for the person, if there is one."""
    argument = session.event.argument(session.tool.path, required=True)
    path, question = admit_write(session, argument)
    harness, checkpoint, outline = session.working, "", ""
    if not harness.in_repository:
        return question
    if path is not None:
        change = _expected(session, path)
        question, outline = _review(harness, change), _outline(session, change.files[0])
        if checkpoints := harness.find(Checkpoints):
            checkpoint = checkpoints.before(replace(change, reply=None), whole=False)
    session.begin_call(path or "", question, checkpoint, outline=outline)
    return question


def finish(harness: Harness, call: Call) -> None:
    """Record what the tool has really written."""
    if not call.checkpoint:
        return
    path = call.subject
    before, after = harness.get(Checkpoints).read(call.checkpoint, [path]).get(path), harness.read(path)
    # A shell that ended meanwhile may have been credited with this write.
    began = datetime.fromtimestamp(call.began, UTC).isoformat(timespec="microseconds")
    recorded = {file.path: file.after for each in harness.journal.read(Changed, since=began) for file in each.files}
    if before != after and recorded.get(path, "") != (digest(after.content) if after else None):
        # With a reply, a new file counts as the model's own, which it may read even if git ignores it.
        change = Change((FileChange(path, before, after),), Origin.REPLY, label=_LABEL, reply=Reply(call.checkpoint))
        harness.adopt(change, call.checkpoint)


def _expected(session: Session, path: str) -> Change:
    """If the edit cannot be worked out, its new text is put at the end, so that the reviews still see it."""
    event, tool, before = session.event, session.tool, session.harness.read(path)
    text = event.argument(tool.content or tool.new)
    new, old = (each.encode(errors="replace") for each in (text, event.argument(tool.old)))
    if before and not tool.content:
        content = before.content
        if old not in content:
            new, old = (each.replace(b"\n", b"\r\n") for each in (new, old))
        count = -1 if event.arguments.get("replace_all") else 1
        new = content.replace(old, new, count) if old and old in content else content + new
    block = Block("FILE" if tool.content else "EDIT", path, text)
    after = FileState(new, before.mode if before else 0)
    file = FileChange(path, before, after, replaced=bool(before and tool.content), blocks=(block,))
    # As an executor's work, it is spared the reviews that look for faults of copying and pasting.
    return Change((file,), Origin.EXECUTOR, label=_LABEL, reply=Reply(text, blocks=(block,)))


def _outline(session: Session, file: FileChange) -> str:
    """A host has ways of its own with a deletion, and with an old text that does not quite match."""
    old, new = (session.event.argument(name).encode(errors="replace") for name in (session.tool.old, session.tool.new))
    is_sure = session.tool.content or (old and new and file.before and old in file.before.content)
    return followed.outline(file.after.content) if is_sure and file.after else ""


def _review(harness: Harness, change: Change) -> str:
    """A host has no `--force`, so the person is asked about a mere doubt."""
    verdicts = harness.review(change)
    if any(isinstance(verdict, Refusal) for verdict in verdicts):
        certain = [each for each in harness.review(replace(change, force=True)) if isinstance(each, Refusal)]
        if certain:
            raise RefusedError(*certain)
    return "\n".join(verdict.reason for verdict in verdicts)
