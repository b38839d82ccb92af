"""Changes that stand in a reply's prose, where dwch does not take them."""

import re
from collections.abc import Iterator

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.guards.whole_reply import snippets, wording
from dwch.builtin_plugins.replies.guards.whole_reply.prose import Prose
from dwch.builtin_plugins.replies.text.file_types import LANGUAGE_LABELS
from dwch.builtin_plugins.replies.text.mentions import LONGEST_LINE, Mention, is_heading
from dwch.hookspecs import Refusal

# The markup of other tools: a tag, a JSON key or a banner that names a file, and the rules of two patch formats.
_NAMING_MARKUP = lazy_regex(
    r"""\s*(?:<(?:path|file_?path|file_?name)>
    |<(?!(?:script|link|img|source|include|import)\b)[\w:]++[^<>]*?\b(?i:path|file_?path|file_?name)=
    |<(?i:file)\b[^<>]*?\bname=
    |.*"(?:path|file_?path|filePath|target_file)":(?=.*"(?:content|old_str|new_str|code_edit))
    |(?:={3,}+|-{3,}+|\*{3,}+|\[)\s*+(?i:(?:begin|start|new)\b.{0,10})?(?i:file:?\s)?\S++\s*+[=*\]-]*\s*$)""",
    re.VERBOSE,
)
_PATCH_RULE = lazy_regex(r"\s*(?:-{3,} SEARCH|\+{3,} REPLACE|\*{3} \d+(?:,\d+)? \*{4}|\d+(?:,\d+)?[acd]\d+,\d+)\s*")
_ARROW = lazy_regex("[-=]>|→|⟶|➜|⇒")
_MARKED_BRANCH = lazy_regex(r"[\s│]*+[├└]─++ ?\S++ ++\W*+\w++\W*$")  # a file in a tree, with one word beside it
_CODE = lazy_regex(r" {4}|\t|<\w|[\w.]+(?: ?=|\()|(?:import|package|def|class|const|let) |.*[;{] *$")
_LONGEST_LIST = 20


def changes_left_out(prose: Prose) -> Iterator[Refusal]:
    explained: set[int] = set()  # the lines that are code, or that introduce code
    for snippet in snippets.read_snippets(prose):
        explained.update(range(snippet.start, snippet.code.end + 1))
        if what := snippets.change_in(prose, snippet):
            yield _left_out(prose, snippet.code.opener.index, what)
    only_asks = prose.blocks and not prose.touched  # then its sentences tell of plans
    for index, line in enumerate(prose.lines):
        is_code = index in explained and not _MARKED_BRANCH.match(line)
        what = _markup(prose, index)
        if not (what or only_asks or is_code):
            what = _instruction(prose, index)
        if what:
            yield _left_out(prose, index, f"{what}: {line.strip()[:120]}")


def _left_out(prose: Prose, index: int, what: str) -> Refusal:
    return Refusal(f"line {prose.numbers[index]} is outside the blocks, but {what}; if it is a change, send a block")


def _markup(prose: Prose, index: int) -> str:
    line = prose.lines[index][:LONGEST_LINE]
    if _PATCH_RULE.fullmatch(line):
        return "looks like a patch in another format"
    if _NAMING_MARKUP.match(line) and line.strip() not in prose.sent_lines:
        names = prose.mentions(re.sub(r"[=\[\]]|--+|</\w+>", " ", line))
        if any(each.path not in prose.touched for each in names):
            return "looks like a file in another format"
    return ""


def _instruction(prose: Prose, index: int) -> str:
    """What a line does to a file that no block names."""
    line = prose.lines[index][:LONGEST_LINE]
    heading, above_code = is_heading(line), _stands_above_code(prose, index)
    commands = re.findall("`([^`]+)`", line)
    if (path := next(snippets.altered_by_commands(prose, commands), "")) and not wording.is_hedged(line):
        return f"holds a command that changes {path}"
    listed = _is_listed_for_removal(prose, index)
    has_verb = wording.REMOVES.search(line) or _ARROW.search(line) or wording.orders_one_more_change(line)
    if not (heading or above_code or listed or has_verb or commands):  # most lines need no look at the disk
        return ""
    for sentence in [line] if heading else wording.sentences(line):
        names = prose.mentions(sentence)
        brief = wording.is_brief(sentence, names)
        for name in (name for name in names if name.path not in prose.touched):
            is_list_item = listed and name is names[0] and name.starts_line
            is_renamed = brief and name.exists and _has_arrow_to_new_name(name, names)
            if (is_list_item or is_renamed or wording.removes(sentence, name, names)) and prose.is_real(name):
                return f"seems to delete or rename {name.path}"
            if not prose.touched:  # then a heading only structures an answer
                continue
            names_code = above_code and (name.is_title or (name.ends_line and not name.exists))
            if brief and (names_code or (heading and not _is_a_topic(prose, index, name))):
                return f"is a heading for {name.path}, which no block changes"
            # A list after the blocks holds suggestions, and one before them a plan, which `cut_off` judges.
            by_hand = not wording.LIST_ITEM.match(line) and wording.orders_one_more_change(sentence)
            by_hand = by_hand or (wording.dictates_code(sentence, names) and not _retells(prose, sentence, name))
            if by_hand and name.path in prose.project_files and prose.touched.isdisjoint(each.path for each in names):
                return f"asks for a change to {name.path}"
    return ""


def _retells(prose: Prose, sentence: str, name: Mention) -> bool:
    """Whether it quotes only code of the blocks, and does not begin with a piece of the named file."""
    quoted = [code for code in re.findall("`([^`]+)`", sentence) if not prose.mentions(code)]
    is_sent = all(any(code in line for line in prose.sent_lines) for code in quoted[:2])
    return len(quoted) > 1 and is_sent and not any(quoted[0] in line for line in prose.lines_of_file(name.path))


def _is_a_topic(prose: Prose, index: int, name: Mention) -> bool:
    """Whether a heading opens a remark on a file that stays as it is."""
    needs_nothing = wording.NEEDS_NOTHING.match(prose.line_after(index)[:LONGEST_LINE])
    return name.exists and bool(wording.is_a_place(name) or needs_nothing)


def _is_listed_for_removal(prose: Prose, index: int) -> bool:
    above = reversed(prose.lines[max(0, index - _LONGEST_LIST) : index])
    if not wording.LIST_ITEM.match(prose.lines[index]):
        return False
    lead = next((line for line in above if not wording.LIST_ITEM.match(line)), "")
    return wording.leads_removals(lead[:LONGEST_LINE])


def _has_arrow_to_new_name(name: Mention, names: list[Mention]) -> bool:
    return bool(_ARROW.match(name.after.lstrip("`* ").replace("-->", "->"))) and not names[-1].exists


def _stands_above_code(prose: Prose, index: int) -> bool:
    """Whether a line is followed by code that has no fence."""
    following = prose.line_after(index)
    listed = wording.LIST_ITEM.match(prose.lines[index])
    return not listed and bool(_CODE.match(following) or following.strip() in LANGUAGE_LABELS)
