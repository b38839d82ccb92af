"""`dwch diff`: the task's changes so far."""

import shlex
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import typer

from dwch._support.line_counts import line_counts
from dwch._support.notebooks import shown_change
from dwch._support.paths import exists_locally
from dwch.hookspecs import (
    Actor,
    Change,
    DwchError,
    FileChange,
    FileState,
    Git,
    Harness,
    Origin,
    Outcome,
    Places,
    Workflow,
    name_some,
)
from dwch.hookspecs.events import Committed
from dwch.hookspecs.services.files import Masks


def diff(
    harness: Harness,
    paths: Annotated[list[str] | None, typer.Argument(help="Only these files or folders.", show_default=False)] = None,
    stat: Annotated[bool, typer.Option("--stat", help="Only count the changed lines of each file.")] = False,
) -> Outcome:
    workflow = harness.get(Workflow)
    if paths and _is_a_revision(harness, paths[0]):
        hint = f"dwch git show {shlex.join(paths)}; or dwch git diff {shlex.join(paths)}"
        raise DwchError("`diff` takes only files of the task, and no commit", hint=hint)
    committed = _last_commit(harness) if harness.actor is Actor.PERSON and not workflow.next_step().task else None
    change = committed or workflow.changes(workflow.current())
    changed = harness.readable(file.path for file in change.files)
    places = tuple(f"/{harness.get(Places).path(path, changed)}/".replace("//", "/") for path in paths or ()) or "/"
    shown = {path for path in changed if f"/{path}/".startswith(places)}
    change = replace(change, files=tuple(file for file in change.files if file.path in shown))
    if harness.actor is Actor.MODEL:
        change = shown_change(change)
        if masks := harness.find(Masks):
            change = masks.change(change)  # a hunk can hold a key's lines without the header that marks them
    text = harness.diff(change)
    if paths and changed and not shown:
        harness.ui.note(f"no changes in {name_some(paths)}; the task has changed {name_some(changed, 10)}")
    elif not text:
        harness.ui.note("no changes so far")
    data = {"changed": [file.path for file in change.files], "diff": text}
    step = "" if committed else "dwch verify" if changed else "dwch apply"
    if stat:
        return Outcome("\n".join(f"{file.path} {line_counts(file)}" for file in change.files), data=data, next=step)
    return Outcome(text, data=data, style="diff", next=step)


def _is_a_revision(harness: Harness, word: str) -> bool:
    if word.startswith("-") or exists_locally(harness.cwd, word):
        return False
    with suppress(DwchError):
        return bool(harness.get(Git).run("rev-parse", "--revs-only", word))
    return False


def _last_commit(harness: Harness) -> Change | None:
    phase, git = harness.get(Workflow).phase(), harness.get(Git)
    commits = [each for each in harness.journal.read(Committed, since=phase.opened_at) if each.hash] if phase else []
    if not commits:
        return None
    last = commits[-1]

    def state(path: str, revision: str, digest: str | None) -> FileState | None:
        content = git.content(path, revision) if digest else None
        return None if content is None else FileState(content)

    harness.ui.note(f"no task is open, so this is the last one: {last.hash[:7]} {last.subject}")
    files = (
        FileChange(path, state(path, f"{last.hash}^", file.before), state(path, last.hash, file.after))
        for path, file in last.files.items()
    )
    return Change(tuple(file for file in files if file.before != file.after), Origin.REPLY)
