"""What the person wants of a task: to mend a failure that was already there, or to remove something."""

import re
from collections.abc import Iterable
from typing import TypeVar

from dwch.hookspecs import CheckContext, Git, Workflow
from dwch.hookspecs.events import Attached, Committed, Event, Said

E = TypeVar("E", bound=Event)

_ABOUT_FAILURES = re.compile(
    r"\b(?:failing|failed|broken|red) (?:\w+ )?tests?\b|\btests? (?:\w+ ){0,2}(?:fail|broke)"
    r"|\b(?:fix|mend|repair) (?:the |all |my |these |this )*(?:unit )?tests?\b|\bmake (?:the |all |my )*tests? pass"
    r"|测试.{0,4}(?:失败|不通过|没通过|报错)|失败的.{0,2}测试|修复.{0,2}测试",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"^test_?", re.IGNORECASE)
_DENIED = re.compile(r"(?:\b(?:not|never|cannot|dont)\b|n['’]t\b|不(?!再支持)|[别勿禁])[^.;\n。；，]*", re.IGNORECASE)
_REMOVAL = re.compile(
    r"(?:\b(?:remove|drop|delete) |删除|删掉|移除|去掉|不再支持)"
    r"(?>the |support |for |对| )*+((?:[!-~]+(?:, | and | or |、| ?和 ?))*[!-~]+)",
    re.IGNORECASE,
)


def task_events(ctx: CheckContext, kind: type[E]) -> list[E]:
    """The task's own, since it was last committed."""
    harness, task = ctx.harness, ctx.task
    workflow = harness.find(Workflow) if task else None
    if not task or not workflow or not (phase := workflow.phase()):
        return []
    events: list[E] = []
    for event in harness.journal.read(Committed, kind, since=phase.opened_at):
        if isinstance(event, kind):
            events += [event] if event.task in (task.id, "") else []
        elif event.task == task.id:
            events.clear()
    return events


def words(ctx: CheckContext) -> str:
    """What the person has asked for, or has approved in a plan."""
    said = (event.text for event in task_events(ctx, Said))
    return "\n".join([task.title, task.goal, *task.acceptance, *said]) if (task := ctx.task) else ""


def to_remove(ctx: CheckContext) -> set[str]:
    """The words that directly follow "remove" and its like, in a clause that says no "not" before them."""
    return plain_words(" ".join(_REMOVAL.findall(_DENIED.sub("\n", words(ctx))))) - {"and", "or"}


def plain_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def to_mend(ctx: CheckContext, old: Iterable[str]) -> dict[str, str]:
    """By id, what suggests that the task is about that test."""
    if not (goal := words(ctx)):
        return {}
    shown = "\n".join([goal, *(event.text for event in task_events(ctx, Attached))])
    code = "\n".join(file.after.content.decode(errors="replace") for file in ctx.change.files if file.after)
    uncommitted = ctx.harness.get(Git).dirty().keys() - {file.path for file in ctx.change.files}
    in_words, in_shown, in_code = (set(re.findall(r"\w+", text, re.ASCII)) for text in (goal, shown, code))
    general = _ABOUT_FAILURES.search(goal)
    found = {}
    for test in old:
        file, name = test.partition("::")[0], _last_name(test)
        subject = _PREFIX.sub("", name)
        named = name in in_shown if name.isidentifier() else name in shown
        if named or ("." in file and file in goal) or (subject in in_words and subject in in_code):
            found[test] = "failed before the task too, but the task mentions it"
        elif file in uncommitted:
            found[test] = "failed before the task too, but its file has uncommitted edits of yours"
        elif general:
            found[test] = "failed before the task too, but the task speaks of failing tests"
    return found


def _last_name(test: str) -> str:
    return re.sub(r"\[.*\]$", "", test, flags=re.DOTALL).rpartition("::")[2] or test
