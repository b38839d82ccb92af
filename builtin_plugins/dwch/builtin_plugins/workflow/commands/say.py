"""`dwch say`."""

from typing import Annotated

import typer

from dwch.builtin_plugins.workflow.commands import inputs
from dwch.hookspecs import Harness, Limits, Outcome, Turns, Workflow

_ONLY_ATTACHED = "Take the attachment into account."


def say(
    harness: Harness,
    text: Annotated[str, typer.Argument(help="Your words, or - to read them from stdin.")] = "",
    paths: inputs.Paths = None,
    task: Annotated[str, typer.Option(metavar="ID", help="The task that they are about.")] = "",
    watch: Annotated[bool, typer.Option("--watch", help="Follow the clipboard until it is done.")] = False,
    diff: inputs.Diff = False,
    since: inputs.Since = "",
    run: inputs.Run = None,
    attach: inputs.Attach = None,
) -> Outcome:
    given = inputs.gather(harness, text, paths, diff=diff, since=since, run=run, attach=attach)
    words = given.words or (_ONLY_ATTACHED if given.attachments else "")
    said = harness.get(Workflow).say(words, task, paths=given.paths, attachments=given.attachments)
    return harness.get(Turns).work(harness.connect(), Limits(), first=said.paste) if watch else said


def attach_files(harness: Harness, files: Annotated[list[str], typer.Argument(metavar="FILE...")]) -> Outcome:
    """The same as `say --attach FILE`, for each file."""
    return say(harness, attach=files)
