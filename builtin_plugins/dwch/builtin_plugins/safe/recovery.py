"""`safe checkpoint` and `safe restore`: other names for two commands of `dwch checkpoint`."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

import typer

from dwch.hookspecs import Category, Checkpoints, Command, Harness, Outcome


def checkpoint(
    harness: Harness, label: Annotated[str, typer.Argument(metavar="[LABEL]", help="A name for it.")] = "manual"
) -> Outcome:
    """The same as `dwch checkpoint create`."""
    return _delegate(harness, "checkpoint create", label)


def restore(
    harness: Harness, name: Annotated[str, typer.Argument(metavar="ID", help="A checkpoint's id or label.")]
) -> Outcome:
    """The same as `dwch checkpoint restore`."""
    return _delegate(harness, "checkpoint restore", name)


def _delegate(harness: Harness, name: str, argument: str) -> Outcome:
    harness.get(Checkpoints)  # it says what is missing, if that plugin is disabled
    # A model's call has been approved under this name, and need not be again under the other.
    asking = [each for each in harness.records(Command) if each.name == name and each.category is Category.SUGGEST]
    free = [replace(command, category=Category.REQUEST) for command in asking]
    return harness.derive(add=free, hide=asking.__contains__).invoke(*name.split(), "--", argument)
