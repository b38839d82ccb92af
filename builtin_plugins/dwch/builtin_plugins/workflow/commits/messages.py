"""Commit messages: a task's, and the line that marks dwch's own."""

import re
from collections.abc import Collection

from dwch.builtin_plugins.workflow.commits.model_words import as_message, as_text
from dwch.builtin_plugins.workflow.events import MessageProposed
from dwch.builtin_plugins.workflow.settings import TEMPLATE
from dwch.builtin_plugins.workflow.tasks import deviations
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges
from dwch.hookspecs import PhaseKind, one_line, printable
from dwch.hookspecs.events import Said

_MARK = re.compile(r"^Dwch: *(.*)$", re.MULTILINE | re.IGNORECASE)
_SUBJECTS = {
    "verified": "applied and verified",
    "partial": "applied and partly verified",
    "untested": "applied without tests",
    "accepted": "applied with failing checks",
}


def of_task(work: TaskChanges, accepted: Collection[str] = (), chosen_subject: str = "") -> str:
    """`accepted` names the checks that failed."""
    task, said = work.task, [remark.text for remark in work.events(Said)]
    deviation = deviations.decisive(work.deviations()) if task.kind is PhaseKind.DEVELOPMENT else None
    subject, body, notes = f"task {task.id}: {_SUBJECTS[work.outcome(accepted)]}", "", []
    if caveats := work.caveats():
        if not work.verdict().ran_code and not any("no test" in caveat for caveat in caveats):
            caveats.append("no tests ran")
        notes.append("\n".join(["Not fully verified:", *(f"- {one_line(caveat)}" for caveat in caveats)]))
    if accepted:
        notes.append(f"Accepted while failing: {', '.join(accepted)}")
    title, goal = task.title, task.goal
    if task.kind is PhaseKind.DEVELOPMENT:  # a model wrote these; the others are the person's own words
        title, goal = as_text(title), as_text(goal)
        if said and work.workspace.state.outcomes.get(task.id, "deviated") != "deviated":  # it has its commit already
            subject = said[0].strip().partition("\n")[0]
    if task.kind is PhaseKind.ASK:
        if work.last_commit and said:  # a second commit answers what was said since
            goal = said[0]
        title, _, body = goal.strip().partition("\n")
        subject = title
    if deviation:
        subject = f"task {task.id}: closed as deviated ({deviation.type})"
        notes.append(as_text(str(deviation)))
    # The message of a task that was given up could claim work that is not there.
    if (proposal := proposed(work)) and not deviation and not chosen_subject.strip():
        subject, body = as_message(proposal, "\n".join([goal if task.kind is PhaseKind.ASK else "", *said]))
    fields = {"subject": subject, "id": task.id, "title": title, "goal": goal}
    template = work.workspace.harness.setting(TEMPLATE)
    headline = chosen_subject.strip() or template.format(**fields, phase=work.workspace.state.phase.name)
    return "\n\n".join(filter(None, [headline, body.strip("\n").rstrip(), *notes]))


def proposed(work: TaskChanges) -> str:
    """The model's latest message, unless the change that it came with was undone."""
    undone = work.undone()
    return next((each.text for each in reversed(work.events(MessageProposed)) if each.change not in undone), "")


def marked(message: str, mark: str) -> str:
    """The whole message. No line of the text can pass for the mark."""
    text = printable(message.replace("\r\n", "\n").strip())
    return _MARK.sub(r'"\g<0>"', text) + f"\n\nDwch: {one_line(mark)}\n"


def mark_of(message: str) -> str:
    """It is sought in every line, as a hook may add paragraphs. Several marks mean that commits were squashed."""
    marks = _MARK.findall(message)
    return marks[0].strip() if len(marks) == 1 else ""
