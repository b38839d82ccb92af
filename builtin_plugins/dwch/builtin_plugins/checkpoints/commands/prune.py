"""`dwch checkpoint prune`."""

from pathlib import Path
from typing import Annotated

import typer

from dwch.builtin_plugins.checkpoints.commands.common import table
from dwch.builtin_plugins.checkpoints.retention import drop, surplus
from dwch.builtin_plugins.checkpoints.service import CheckpointService
from dwch.hookspecs import Harness, Outcome


def prune(
    harness: Harness,
    keep: Annotated[int, typer.Option(metavar="N", min=0, help="Keep the newest N named and N automatic ones.")],
    confirm: Annotated[bool, typer.Option("--confirm", help="Really drop them; else this is a dry run.")] = False,
) -> Outcome:
    service = CheckpointService(harness)
    with harness.lock():
        points = service.index.listed()
        unwanted = {*surplus(points, keep, automatic=False), *surplus(points, keep, automatic=True)}
        old = [point for point in points if point in unwanted]
        data = {"dry_run": not confirm, "dropped": [point.facts for point in old], "kept": len(points) - len(old)}
        count = f"{len(old)} of {len(points)} checkpoints"
        rows = f"\n{table(old)}" if old else ""
        if not confirm:
            again = f"dwch checkpoint prune --keep {keep} --confirm" if old else ""
            return Outcome(f"dry run: would drop {count}{rows}", data=data, next=again)
        size = service.store.size()
        of_removed_worktrees = [each for each in service.index.all() if each.root and not Path(each.root).exists()]
        drop(harness, [*old, *of_removed_worktrees], "pruned")
        if not service.store.may_free():
            harness.ui.note("a check is running, so their content stays until the next pruning")
        freed = max(size - service.store.size(), 0)
    return Outcome(f"dropped {count} and freed {freed / 1000:,.0f} kB{rows}", data=data | {"freed_bytes": freed})
