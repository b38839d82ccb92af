"""The reply filter that reads SEARCH/REPLACE blocks and unified diffs."""

from __future__ import annotations

from dwch.hookspecs import Harness, ReplyFilter, hookimpl


@hookimpl
def dwch_reply_filters(harness: Harness) -> list[ReplyFilter]:
    from dwch.builtin_plugins.replies.translation import translate

    return [ReplyFilter("dialects", lambda reply: translate(reply, harness.root), order=200)]
