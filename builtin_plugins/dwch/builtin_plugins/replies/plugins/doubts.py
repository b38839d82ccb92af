"""The reviews of a model's reply. The doubt guards can be wrong, and so give way to `apply --force`."""

from functools import partial

from dwch.hookspecs import ChangeReview, Harness, Origin, hookimpl


@hookimpl
def dwch_change_reviews(harness: Harness) -> list[ChangeReview]:
    from dwch.builtin_plugins.replies.guards import (
        content_loss,
        guessed_encoding,
        lost_folder,
        repeated_reply,
        shrinking,
        unseen_content,
    )

    review = partial(ChangeReview, origins=frozenset({Origin.REPLY}))
    doubt = partial(review, doubt=True)
    return [
        doubt("repeat", partial(repeated_reply.judge, harness), order=10),
        doubt("unseen-content", partial(unseen_content.judge, harness), order=20),
        doubt("lost-folder", partial(lost_folder.judge, harness), order=25),
        doubt("placeholder", partial(content_loss.judge_placeholders, harness), order=30),
        doubt("edit-as-file", content_loss.judge_edit_as_file, order=40),
        doubt("shrinking", partial(shrinking.judge, harness), order=50),
        review("guessed-encoding", partial(guessed_encoding.judge, harness), order=60),
    ]
