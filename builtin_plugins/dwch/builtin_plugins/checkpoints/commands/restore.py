"""`dwch checkpoint restore`."""

from typing import Annotated

import typer

from dwch.builtin_plugins.checkpoints.commands.common import Name
from dwch.hookspecs import Checkpoints, Harness, Outcome

Paths = Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help="Only these files or folders.")]


def restore(harness: Harness, name: Name, paths: Paths = None) -> Outcome:
    """Put the files back as they were, and remove those made since. It shows the change and asks first."""
    return harness.get(Checkpoints).restore_and_report(name, [harness.relative(path) for path in paths or ()])
