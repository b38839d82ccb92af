"""Whether a new comment perhaps stands for lost lines, which is a question.

A real comment tells of the new code, and a placeholder does not. So the less a comment tells, the less may go there.
"""

from dwch.builtin_plugins.replies.guards.placeholders.layout import Placement
from dwch.builtin_plugins.replies.guards.placeholders.rewrite import Comment, Rewrite
from dwch.builtin_plugins.replies.guards.placeholders.verdicts import SPARE_COMMENTS
from dwch.builtin_plugins.replies.guards.placeholders.wording import says_left_out, speaks_of_old_code
from dwch.builtin_plugins.replies.guards.placeholders.words import WORD, assigned, long_stems, stems, variables

_DESCRIBED = 6  # the lines below a comment that it may be about
_SCOPE = 40  # the lines on each side in which a variable is looked for
_TELLING = 0.5
_SPARE_IF_TELLING = 2
_SPARE_AT_A_REMARK = 10


def possible_placeholder(rewrite: Rewrite) -> str:
    """The first comment that may be a placeholder among other changes, or only an unusual remark."""
    comments = (each for each in rewrite.comments if each.has_its_own_line and len(WORD.findall(each.text)) > 1)
    return next((rewrite.new.texts[each.index] for each in comments if _is_suspect(rewrite, each)), "")


def _is_suspect(rewrite: Rewrite, comment: Comment) -> bool:
    here, is_remark = rewrite.changes[comment.place], comment.placement is Placement.REMARK
    if len(here.lost) > 3 * here.gained + (_SPARE_AT_A_REMARK if is_remark else _SPARE_IF_TELLING):
        return True
    if _admits_a_loss(rewrite, comment):
        return True
    told = _share_told(rewrite, comment)
    if told < _TELLING and not is_remark and _is_unaccounted_for(rewrite, comment):
        return True
    return not told and (_breaks_the_code(rewrite, comment) or _displaces_code(rewrite, comment))


def _admits_a_loss(rewrite: Rewrite, comment: Comment) -> bool:
    """The plainer its words, the further away the loss may be."""
    is_plain = says_left_out(comment.text)
    if not (is_plain or speaks_of_old_code(comment.text)):
        return False
    in_place = rewrite.gap(comment) or rewrite.changes[comment.place].vacated
    return bool(in_place) or (is_plain and any(change.lost for change in rewrite.changes))


def _share_told(rewrite: Rewrite, comment: Comment) -> float:
    """The share of its words that the new code or an old comment has.

    A word that the old code had too does not count, since a placeholder may name what it stands for.
    """
    here, below = rewrite.changes[comment.place], comment.run[-1] + 1
    own = long_stems([comment.text])
    named = own & stems(rewrite.new_code(range(below, below + _DESCRIBED)))
    if comment.placement <= Placement.ABOVE_NEW:
        named |= own & here.new_stems
    named = named - here.old_stems - stems(rewrite.gap(comment))
    return len(named | (own & here.known_stems)) / max(len(own), 1)


def _is_unaccounted_for(rewrite: Rewrite, comment: Comment) -> bool:
    """Whether code has gone whose work the new code does not do."""
    here = rewrite.changes[comment.place]
    if comment.placement is Placement.ELLIPSIS and (here.vacated or rewrite.gap(comment)):
        return True
    return here.is_unexplained or _lacks_a_variable(rewrite, comment)


def _breaks_the_code(rewrite: Rewrite, comment: Comment) -> bool:
    """Whether the code below it needs a line that has gone: the one that opened its block, or an assignment."""
    new, below = rewrite.new, comment.run[-1] + 1
    is_indented = new.depth(below) > new.depth(comment.index) and not new.text(below).startswith("*")
    return (is_indented and bool(rewrite.places[comment.place].old)) or _lacks_a_variable(rewrite, comment)


def _displaces_code(rewrite: Rewrite, comment: Comment) -> bool:
    """Whether it stands just where code stood, even if that looks changed or moved."""
    here = rewrite.changes[comment.place]
    if comment.placement >= Placement.ABOVE_OLD:
        # A line that has moved can stand between the comment and the loss.
        nearby = () if here.gained else rewrite.changes[max(comment.place - 1, 0) : comment.place + 2]
        if here.lost or here.lost_comments > SPARE_COMMENTS or any(change.net_loss > 0 for change in nearby):
            return True
    elif comment.follows_new_code:
        return False
    if comment.placement is Placement.REMARK:
        return here.is_unexplained and len(here.lost) > 1
    return (here.vacated > 1 and here.vanished_words > 1) or len(rewrite.gap(comment)) > 1


def _lacks_a_variable(rewrite: Rewrite, comment: Comment) -> bool:
    """Whether the rest of its block reads a variable that only the old lines assigned."""
    names = rewrite.changes[comment.place].vacated_names, assigned(rewrite.gap(comment))
    if not any(names):
        return False
    scope = rewrite.new.around(comment.index, _SCOPE)
    bound = assigned(rewrite.new_code(scope)) | variables(rewrite.new.signature(comment.index))
    read = variables(rewrite.new_code(range(comment.run[-1] + 1, scope.stop))) - bound
    return any(read & each for each in names)
