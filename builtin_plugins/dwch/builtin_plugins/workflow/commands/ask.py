"""`dwch ask`."""

from typing import Annotated

from typer import Argument, Option

from dwch.builtin_plugins.workflow.commands import inputs
from dwch.builtin_plugins.workflow.state.workspace import Workspace, exists
from dwch.hookspecs import AskRequest, Harness, Limits, Outcome, Tokens, Turns, Workflow


def ask(
    harness: Harness,
    goal: Annotated[str, Argument(help="What you want, in any language, or - to read it from stdin.")] = "",
    paths: inputs.Paths = None,
    watch: Annotated[bool, Option("--watch", help="Follow the clipboard until it is done.")] = False,
    question: Annotated[bool, Option("--question", "-q", help="Only ask: open no phase, change nothing.")] = False,
    same_chat: Annotated[bool, Option("--continue", help="Stay in the current chat, if it has room.")] = False,
    review: Annotated[bool, Option("--review", help="Watch, and wait for you before the commit.")] = False,
    only: Annotated[bool, Option("--only", help="Show only the files that you name.")] = False,
    budget: Annotated[int | None, Option(min=1, metavar="TOKENS", help="The size of the prompt.")] = None,
    diff: inputs.Diff = False,
    since: inputs.Since = "",
    run: inputs.Run = None,
    attach: inputs.Attach = None,
) -> Outcome:
    workflow = harness.get(Workflow)
    if goal.startswith(("?", "？")):  # as in `watch`
        question = True
    plain = not (paths or question or same_chat or only or budget or diff or since or run or attach)
    if not goal and plain and harness.ui.interactive:
        return harness.get(Turns).work(harness.connect(), Limits(), review=review, goals=True)
    if harness.in_repository and (tokens := harness.find(Tokens)):
        tokens.preload()  # it takes 0.6 s, which then pass while git and the ranking work
    if run and not (question or harness.ui.interactive) and exists(harness.project):
        Workspace(harness).require_none_open()  # say so before a slow command, and not after it
    given = inputs.gather(harness, goal, paths, diff=diff, since=since, run=run, attach=attach)
    request = AskRequest(
        given.words.lstrip("?？ ") if question else given.words,
        given.paths,
        only=only,
        budget=budget or 0,
        attachments=given.attachments,
        same_chat=same_chat,
        review=review,
    )
    asked = workflow.question(request) if question else workflow.ask(request)
    if not (watch or (review and harness.ui.interactive)):
        return asked
    harness = harness.refreshed()  # the workspace, and so the settings, may be new
    return harness.get(Turns).work(harness.connect(), Limits(), first=asked.paste)
