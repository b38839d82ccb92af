"""Telling the code blocks in a reply's prose that change a file from those that only illustrate."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.guards.placeholders.words import assigned
from dwch.builtin_plugins.replies.guards.whole_reply import wording
from dwch.builtin_plugins.replies.guards.whole_reply.prose import Prose
from dwch.builtin_plugins.replies.text.fences import PLAIN_LABELS, CodeBlock
from dwch.builtin_plugins.replies.text.file_types import is_code, is_labelled_as, language_of
from dwch.builtin_plugins.replies.text.mentions import LONGEST_LINE, Mention, is_heading
from dwch.builtin_plugins.replies.text.syntax import defined
from dwch.hookspecs import normalise

_TERMINAL_LABEL = lazy_regex(r"(?:ba|z|fi)?sh|shell\S*|console|terminal|powershell|pwsh|ps1|cmd|bat|output|log|pycon")
_COMMAND = lazy_regex(
    r"\s*(?:[$%] |>>> |Traceback |\./|(?:pip3?|python3?|pytest|uv|npm|npx|pnpm|yarn|node|cargo|go|make|git|dwch|cd) \S)"
)
_WRITES_FILE = lazy_regex(r"\s*(?:\$ )?(?:cat\b(?=.*<<).*?>|tee\b(?=.*<<))[>\s]*+(?:-a )?[\"']?(\w[\w./-]*+)")
_REDIRECTS = lazy_regex(r"\s*(?:\$ )?(?:echo|printf) .*>\s*+[\"']?([\w.][\w./-]*+)")
_REMOVES_FOLDERS = lazy_regex(r"\s*(?:\$ )?(?:git )?rm -\w*[rR]")
_TOUCHES = lazy_regex(r"\s*(?:\$ )?touch ")
_REMARK = lazy_regex(r"(?:^|\s)(?:#|//) .*")
_ALTERS_FILES = lazy_regex(r"\s*(?:\$ )?(?:(?:git )?(?:rm|mv)|sed -i\S*|del|ren|(?:Remove|Rename|Move)-Item) ")
_COMMENT = lazy_regex(r"\s*(?:#|//|--|;|/\*|<!--|\{#)\s*(.*?)[\s*/>#}-]*")
_FARTHEST_HEADING = 4
_LONGEST_LINK = 4


class Snippet(Struct, frozen=True):
    code: CodeBlock
    start: int
    """The index of the first line that introduces it."""
    lines: list[str]
    titles: list[Mention]
    """The files that its fence, its first line or a line of its own above it names."""
    others: list[Mention]
    """The files that a sentence beside it names."""


def read_snippets(prose: Prose) -> Iterator[Snippet]:
    previous: Snippet | None = None
    for number, code in enumerate(prose.snippets):
        first_free = previous.code.end + 1 if previous else 0
        snippet = _with_names(prose, code, first_free)
        if not snippet.titles and not snippet.others:
            following = prose.snippets[number + 1 : number + 2]
            owns_next_line = not following or following[0].opener.index > code.end + 2
            others = _names_of_previous(prose, previous, code)
            others = others or (_names_below(prose, code) if owns_next_line else [])
            snippet = replace(snippet, others=others or _owners(prose, snippet))
        yield snippet
        previous = snippet


def change_in(prose: Prose, snippet: Snippet) -> str:
    """What a snippet seems to change, or nothing if it illustrates."""
    label = snippet.code.opener.label
    in_terminal = bool(_TERMINAL_LABEL.fullmatch(label))
    if label in PLAIN_LABELS and snippet.lines and not snippet.titles:
        in_terminal = bool(_COMMAND.match(snippet.lines[0]) or _ALTERS_FILES.match(snippet.lines[0]))
    if in_terminal and (path := next(altered_by_commands(prose, snippet.lines), "")):
        return f"holds a command that changes {path}"
    if label in ("diff", "patch"):
        added = {line[1:].strip() for line in snippet.lines if line.startswith(("+", "-"))} - {""}
        is_new = prose.blocks or snippet.titles or snippet.others
        return "opens a diff that dwch cannot read" if is_new and not added <= prose.sent_lines else ""
    for name in (*snippet.titles, *snippet.others):
        fits = is_labelled_as(name.path, label) or not in_terminal or _is_dotfile_text(snippet, name)
        if fits and not _quotes(prose, snippet, name.path) and _is_content(prose, snippet, name):
            return f"opens a code fence for {name.path}"
    return ""


def _with_names(prose: Prose, code: CodeBlock, first_free: int) -> Snippet:
    opener, lines = code.opener, prose.lines[code.opener.index + 1 : code.end]
    titles = prose.mentions(re.sub("[:=]", " ", opener.info), opener.label)
    titles = [each for each in titles if each.path.lower() != opener.label or "." in each.path]
    if comment := _COMMENT.fullmatch(lines[0][:LONGEST_LINE]) if lines else None:
        in_comment = [each for each in prose.mentions(comment[1], opener.label) if each.is_title]
        if in_comment:
            titles, lines = titles + in_comment, lines[1:]
    for index in reversed(range(max(first_free, opener.index - _FARTHEST_HEADING), opener.index)):
        line, adjacent = prose.lines[index], index + 1 == opener.index
        if prose.has_block_between(index, opener.index):
            break
        names = prose.mentions(line, opener.label)
        is_title = is_heading(line) or any(each.is_title for each in names)
        if names and (adjacent or is_title):
            # A heading and a name on the line below it outweigh a sentence.
            strong = [each for each in names if adjacent and (each.is_title or is_heading(line))]
            return Snippet(code, index, lines, titles + strong, [] if strong or titles else names)
        if is_title:
            break
    return Snippet(code, opener.index, lines, titles, [])


def _names_of_previous(prose: Prose, previous: Snippet | None, code: CodeBlock) -> list[Mention]:
    """In "replace this ... with this", only the first snippet has the name."""
    if not previous or previous.code.opener.label != code.opener.label:
        return []
    link = " ".join(prose.lines[previous.code.end + 1 : code.opener.index])
    return [*previous.titles, *previous.others] if len(link.split()) <= _LONGEST_LINK else []


def _names_below(prose: Prose, code: CodeBlock) -> list[Mention]:
    """A file that the next line names, as in "save this as". One that exists may be named for other reasons."""
    line = prose.line_after(code.end)[:LONGEST_LINE]
    names = prose.mentions(line, code.opener.label)
    if wording.PLACES_CODE.search(line) and not wording.is_hedged(line):
        return names
    new = (each for each in names if not each.exists and each.path not in prose.touched)
    return [each for each in new if is_labelled_as(each.path, code.opener.label)]


def _owners(prose: Prose, snippet: Snippet) -> list[Mention]:
    """The files with a function, class or constant that it defines anew, if the line above orders a change."""
    opener, texts = snippet.code.opener, [line.strip() for line in snippet.lines]
    lead = prose.lines[opener.index - 1][:LONGEST_LINE] if opener.index and prose.touched else ""
    if not wording.orders_a_change(lead) or wording.is_about_use(lead) or prose.sent_lines.issuperset(texts):
        return []
    names = _definitions(texts)
    return [
        Mention(path, True, lead, "")
        for path in (prose.seen_files if names else ())
        if (opener.label in PLAIN_LABELS or is_labelled_as(path, opener.label))
        and not names.isdisjoint(_definitions(prose.lines_of_file(path)))
    ]


def _definitions(lines: Collection[str]) -> set[str]:
    return {*defined(lines), *filter(str.isupper, assigned(lines))}


def altered_by_commands(prose: Prose, lines: list[str]) -> Iterator[str]:
    for command in (part for line in lines for part in re.split("&&|;", line[:LONGEST_LINE])):
        if (written := _WRITES_FILE.match(command)) and written[1] not in prose.touched:
            yield written[1]
        elif _TOUCHES.match(command):
            created = (each.path for each in prose.mentions(command) if not each.exists and language_of(each.path))
            yield from (path for path in created if path not in prose.touched)
        elif redirected := _REDIRECTS.match(command):
            if redirected[1] in prose.project_files and redirected[1] not in prose.touched:
                yield redirected[1]
        elif _ALTERS_FILES.match(command):
            names = (each.path for each in prose.mentions(command) if each.exists)
            yield from (path for path in names if path not in prose.touched and path in prose.project_files)
            if _REMOVES_FOLDERS.match(command):
                yield from (word for word in command.split() if normalise(word) in prose.untouched_folders)


def _quotes(prose: Prose, snippet: Snippet, path: str) -> bool:
    """Whether it only repeats lines of the file or of the blocks."""
    if not snippet.lines:
        return path in prose.touched or bool(prose.lines_of_file(path))
    return not _new_lines(prose, snippet, path)


def _new_lines(prose: Prose, snippet: Snippet, path: str) -> list[str]:
    sent = prose.sent_lines if path in prose.touched else set()
    lines = (line.strip() for line in snippet.lines if not re.fullmatch(r"\W*(?:\.\.\.|…).*", line[:LONGEST_LINE]))
    held = prose.lines_of_file(path)
    new = [line for line in lines if line not in sent and line not in held]
    if not is_code(path):
        return new
    # A model annotates the code that it quotes. Comments with no code beside them quote nothing.
    bare = {line: _REMARK.sub("", line[:LONGEST_LINE]).strip() for line in new}
    if len(new) == len(snippet.lines) and not any(bare.values()):
        return new
    return [line for line in new if bare[line] and bare[line] not in sent and bare[line] not in held]


def _is_content(prose: Prose, snippet: Snippet, name: Mention) -> bool:
    """Whether code that is new to a file is meant for it, and is not its output or an example of its use."""
    label, known = snippet.code.opener.label, name.exists or name.path in prose.touched
    fresh = _new_lines(prose, snippet, name.path)
    if wording.EXAMPLE.match(name.before) and known:
        return False
    if wording.SAMPLE.search(name.before) and not known and any(name.path in line for line in prose.sent_lines):
        return False
    if name in snippet.titles and (name.is_title or not known):
        return not (name.path in prose.touched and _uses(fresh, name.path))
    if not is_labelled_as(name.path, label) and len(fresh) == len(snippet.lines):
        if label not in PLAIN_LABELS:
            return name.ends_line and (not known or _is_dotfile_text(snippet, name))
        if known and language_of(name.path):
            return bool(defined(fresh))
    if known and _uses(fresh, name.path):
        return False
    if name.path in prose.touched:
        ordered = wording.orders_a_change(name.before + name.after)
        return name.ends_line or ordered or bool(defined(fresh))
    return True


def _is_dotfile_text(snippet: Snippet, name: Mention) -> bool:
    """Models label files such as `.gitignore` as shell, because their comments look alike."""
    is_dotfile = PurePosixPath(name.path).name.startswith(".")
    has_command = any(_COMMAND.match(line) or name.path in line for line in snippet.lines)
    return is_dotfile and name.ends_line and not has_command


def _uses(lines: list[str], path: str) -> bool:
    """Whether some code imports or runs a file."""
    name, stem = (re.escape(part) for part in (PurePosixPath(path).name, PurePosixPath(path).stem))
    use = re.compile(rf"^>>> |\b{name}\b|\b{stem}\.\w+\(|\b(?:import|from|require|use|using|include)\b.*\b{stem}\b")
    return any(use.search(line[:LONGEST_LINE]) for line in lines)
