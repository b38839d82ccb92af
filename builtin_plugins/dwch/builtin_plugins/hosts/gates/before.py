"""Before a tool: the path policies, the reviews, approval and a checkpoint."""

from dwch.builtin_plugins.hosts.gates import worktrees
from dwch.builtin_plugins.hosts.gates.paths import admit_read
from dwch.builtin_plugins.hosts.gates.protocol import Verdict
from dwch.builtin_plugins.hosts.gates.session import Session
from dwch.builtin_plugins.hosts.tools.catalogue import PREFIX
from dwch.builtin_plugins.hosts.vault.shelf import STOPPED
from dwch.hookspecs import RefusedError, ToolKind, one_line
from dwch.hookspecs.events import Refused


def before_tool(session: Session) -> Verdict:
    try:
        return Verdict(ask=_admit(session))
    except RefusedError as error:
        from dwch.builtin_plugins.hosts.gates.output import gated

        if session.harness.in_repository:
            name = one_line(session.event.tool_name)
            session.harness.journal.record(Refused("tool", tuple(f"{name}: {each}" for each in error.refusals)))
            session.record_call(f"refused: {error}")
        if session.shelf.has(STOPPED):
            advice = "Stop, and tell the person to run `dwch safe recover`."
            return Verdict(deny=f"{gated(session.harness, str(error))}\n{advice}", notices=[f"{error} ({error.hint})"])
        return Verdict(deny=gated(session.harness, str(error)) or "refused")


def _admit(session: Session) -> str:
    """The question for the person, if there is one."""
    event, tool = session.event, session.tool
    worktrees.refuse_call(session)
    if tool.unseen:
        raise RefusedError(
            f"the output of {event.tool_name} would pass no hook, so dwch could not mask it. {tool.unseen}"
        )
    if tool.kind is not ToolKind.INERT and session.shelf.has(STOPPED):
        from dwch.builtin_plugins.hosts.gates.unfinished import require_decision

        require_decision(session.harness)
    if event.tool_name == "SendMessage" or (tool.kind is ToolKind.INERT and event.arguments.get("resume")):
        from dwch.builtin_plugins.hosts.gates.unmasked import Unmasked

        Unmasked(session.harness, event).refuse_resuming()
    if event.tool_name.startswith(PREFIX):
        from dwch.builtin_plugins.hosts.tools.permits import offer

        return offer(session.harness, event.tool_name.removeprefix(PREFIX), event.arguments)
    if tool.kind is ToolKind.WRITE:
        from dwch.builtin_plugins.hosts.gates import writes

        return writes.begin(session)
    if tool.kind is ToolKind.SHELL:
        from dwch.builtin_plugins.hosts.gates import shells

        return shells.begin(session)
    if not tool.path:
        return ""
    argument = event.argument(tool.path, required=tool.kind is ToolKind.READ)
    question = admit_read(session, argument)
    if question and session.harness.in_repository:
        session.begin_call(argument, question)
    return question
