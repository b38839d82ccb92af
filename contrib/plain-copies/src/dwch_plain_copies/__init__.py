"""A checkpoint backend that keeps ordinary copies of files."""

from __future__ import annotations

from dwch.hookspecs import CheckpointBackend, Harness, hookimpl


@hookimpl
def dwch_checkpoint_backends(harness: Harness) -> list[CheckpointBackend]:
    from dwch_plain_copies.copies import Copies

    return [CheckpointBackend("plain-copies", lambda folder: Copies(harness, folder))]
