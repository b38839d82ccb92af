"""The confirmation that `abandon` and `rollback` share."""

from __future__ import annotations

from dwch.hookspecs import Actor, DwchError, Harness, RefusedError


def require(harness: Harness, command: str, question: str) -> None:
    if harness.actor is Actor.MODEL:  # the person has just approved the call
        return
    if not harness.yes and not harness.ui.interactive:  # a usage error, as it was in dwch 0.4.0
        raise DwchError(f"{command} needs --yes", hint=f"dwch {command} --yes")
    if not harness.approve(question):
        raise RefusedError("nothing was changed")
