"""The reply filter that takes copy damage out of FILE bodies."""

from __future__ import annotations

from dwch.hookspecs import ReplyFilter, hookimpl


@hookimpl
def dwch_reply_filters() -> list[ReplyFilter]:
    from dwch.builtin_plugins.replies.mending import mend_files

    return [ReplyFilter("repairs", mend_files, order=300)]
