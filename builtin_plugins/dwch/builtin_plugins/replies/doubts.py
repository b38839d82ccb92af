"""The doubt guards. They judge a model's reply, can be wrong, and so give way to `apply --force`."""

from __future__ import annotations

from functools import partial

from dwch.hookspecs import ChangeReview, Harness, Origin, hookimpl


@hookimpl
def dwch_change_reviews(harness: Harness) -> list[ChangeReview]:
    from dwch.builtin_plugins.replies import losses, repeats, sight

    doubt = partial(ChangeReview, origins=frozenset({Origin.REPLY}), doubt=True)
    return [
        doubt("repeat", partial(repeats.judge, harness), order=10),
        doubt("unseen-content", partial(sight.judge, harness), order=20),
        doubt("placeholder", losses.judge_placeholders, order=30),
        doubt("edit-as-file", losses.judge_patches, order=40),
        doubt("shrinking", losses.judge_shrinking, order=50),
    ]
