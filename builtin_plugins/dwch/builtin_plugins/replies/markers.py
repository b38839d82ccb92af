"""The reply filter that reads dwch's own markers."""

from __future__ import annotations

from dwch.hookspecs import BlockKind, Harness, ReplyFilter, hookimpl


@hookimpl
def dwch_reply_filters(harness: Harness) -> list[ReplyFilter]:
    from dwch.builtin_plugins.replies.scanner import scan

    return [ReplyFilter("markers", lambda reply: scan(reply, {kind.name for kind in harness.records(BlockKind)}))]
