"""`safe checkpoint` and `safe restore`: other names for what `dwch checkpoint` does."""

from __future__ import annotations

from typing import Annotated

import typer

from dwch.hookspecs import Checkpoints, Harness, Outcome


def checkpoint(harness: Harness, label: Annotated[str, typer.Argument(help="A name for it.")] = "manual") -> Outcome:
    made = harness.get(Checkpoints).create(label)
    return Outcome(f"saved checkpoint {made} ({label})", data={"id": made, "label": label}, next="dwch safe status")


def restore(
    harness: Harness, name: Annotated[str, typer.Argument(metavar="ID", help="A checkpoint's id or label.")]
) -> Outcome:
    change = harness.get(Checkpoints).restore(name)
    data = {"checkpoint": name, "files": [file.path for file in change.files]}
    return Outcome(change.summary() or "there was nothing to put back", data=data, next="dwch safe status")
