"""The command line of `dwch apply`."""

from __future__ import annotations

from typing import Annotated

import typer

from dwch.hookspecs import Applier, Clipboard, Harness, Outcome, Workflow, decode


def apply(
    harness: Harness,
    from_file: Annotated[str, typer.Option(metavar="PATH")] = "",
    force: Annotated[bool, typer.Option("--force")] = False,
) -> Outcome:
    raw = (harness.cwd / from_file).read_bytes() if from_file else harness.get(Clipboard).read()
    reply = harness.parse(decode(raw, "the reply"))
    workflow = harness.find(Workflow)
    return (workflow.route(reply) if workflow else harness).get(Applier).apply(reply, force=force).outcome
