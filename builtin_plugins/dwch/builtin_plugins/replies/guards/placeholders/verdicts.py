"""Whether a new comment surely stands for lost lines, which is a refusal. `suspicion.py` has the doubtful cases."""

from dwch.builtin_plugins.replies.guards.placeholders.layout import Placement
from dwch.builtin_plugins.replies.guards.placeholders.rewrite import Comment, NetChange, Rewrite

# How many lines may go before a comment is taken to stand for them. tests/benchmarks/replay.py measures what these
# figures cost real commits, and what they let through.
SPARE_COMMENTS = 3
_SPARE_ABOVE_NEW = 3
_SPARE_APART = 5


def placeholder(rewrite: Rewrite, least: Placement = Placement.ABOVE_NEW) -> tuple[str, int] | None:
    """The first comment that stands for lost lines, and how many those are."""
    comments = [each for each in rewrite.comments if each.placement >= least]
    if not comments:
        return None
    largest = max(rewrite.changes, key=lambda change: change.net_loss)
    for comment in sorted(comments, key=lambda each: (each.place, -each.placement)):
        loss = _loss(rewrite, comment, largest)
        if loss and (len(loss.lost) > loss.gained + 1 or comment.index not in rewrite.in_strings):
            return rewrite.new.texts[comment.index], len(loss.lost or loss.lost_bindings) or loss.lost_comments
    return None


def _loss(rewrite: Rewrite, comment: Comment, largest: NetChange) -> NetChange | None:
    """The loss that a comment stands for. The more there is that it could describe, the larger that must be."""
    here = rewrite.changes[comment.place]
    lost, gained, definitions = len(here.lost), here.gained, here.lost_definitions
    is_shorter = lost >= len(comment.run)
    match comment.placement:
        case Placement.ELLIPSIS:
            stands_in = lost + here.lost_comments > 0
        case Placement.EMPTY_BODY:
            stands_in = is_shorter
        case Placement.ALONE:
            only_comments = here.lost_comments > SPARE_COMMENTS and not gained
            stands_in = (is_shorter and lost > gained) or bool(definitions) or only_comments
        case Placement.ABOVE_OLD:
            stands_in = (is_shorter and here.net_loss > 0) or bool(definitions)
        case _:
            stands_in = (here.is_shorter and lost > 3 * gained + _SPARE_ABOVE_NEW) or len(definitions) > gained
    if stands_in or here.lost_bindings:
        return here
    # The comment may have been put a little way from the loss, as at the end of a class.
    if comment.placement is Placement.ELLIPSIS:
        return largest if largest.net_loss > 1 else None
    is_alone = comment.placement is Placement.ALONE and not gained
    return largest if is_alone and largest.net_loss > _SPARE_APART else None
