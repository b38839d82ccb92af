"""The guard against a FILE block that holds only a part of its file. An EDIT needs none, since it quotes what goes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial

from dwch._support.lazy_regex import lazy_regex
from dwch._support.mentions import is_named
from dwch.builtin_plugins.replies.guards.content_loss import added_lines, versions
from dwch.builtin_plugins.replies.guards.placeholders.layout import Layout
from dwch.builtin_plugins.replies.guards.placeholders.plain_text import has_line_for_a_run
from dwch.builtin_plugins.replies.guards.placeholders.rewrite import Rewrite
from dwch.builtin_plugins.replies.guards.placeholders.words import unmatched
from dwch.builtin_plugins.replies.guards.seen_files import SeenFiles
from dwch.builtin_plugins.replies.guards.unsure import question_or_refusal
from dwch.builtin_plugins.replies.guards.whole_reply import wording
from dwch.builtin_plugins.replies.text.file_types import is_markdown, is_program
from dwch.builtin_plugins.replies.text.syntax import bound, defined, used
from dwch.hookspecs import Change, Harness, Question, Refusal, Workflow
from dwch.hookspecs.events import Said

# tests/benchmarks/replay.py measures what these figures cost real commits.
_LONG_LINES, _LONG_TEXT = 40, 4000
_MANY_DEFINITIONS = 6
_LONGEST_STUB = 60  # in lines, with its documentation
_REMARKS = lazy_regex(r'''(?s:""".*?"""|/\*.*?\*/)|(?:#|//) .*''')
_STUB = lazy_regex(
    r"\W*+(?:pass|return(?: None| null| nil)?"
    r"|(?:raise|throw|panic)\b.*(?i:implemented|todo).*|(?:todo|unimplemented)!.*)?\W*"
)
_HEADING = lazy_regex(r"#{2,6} +(.+)")
_UNINDENTED_PART = lazy_regex(r"[{})\]].*|end")  # of a definition
_ABOVE_A_HEAD = ("@", "#", "/", "*")  # a decorator or a comment
_CONFLICT = lazy_regex(r"^<{7,} .*?^>{7,} [^\n]*", re.MULTILINE | re.DOTALL)
_REMEDY = (
    "a FILE block replaces the whole file, so send all of it, or use EDIT. "
    "If the removal is meant, send the block again with no other text"
)


def judge(harness: Harness, change: Change) -> Iterator[Refusal | Question]:
    paths = [file.path for file in change.files if file.replaced and file.before and file.after]
    if not paths:
        return
    old, new = versions(harness, change)
    added, prose = added_lines(old, new), change.reply.prose if change.reply else ""
    goal = cache(partial(_words_of_removal, harness))
    for path in (path for path in paths if path in new):
        loss = _Loss(path, old[path], new[path], added, goal)
        if meant := loss.meant_lines():
            loss = _Loss(path, _without(old[path], meant), new[path], added, goal)
        if not loss.gone:
            continue
        sizes, verdicts = f"{len(old[path])} lines become {len(new[path])}", list[Refusal | Question]()
        if wording.shows_only_a_part(prose, path) and loss.is_more_than_told(prose):
            verdicts.append(Refusal(f"the reply says that it shows a part of {path}: {sizes}; {_REMEDY}", path=path))
        if what := loss.describe(prose):
            verdicts.append(question_or_refusal(harness, path, f"{path} would lose {what}: {sizes}", _REMEDY))
        for verdict in verdicts:
            may_confirm = isinstance(verdict, Refusal) and harness.in_repository  # elsewhere dwch keeps no journal
            if not (may_confirm and SeenFiles(harness, change.reply).was_told(verdict.reason)):
                yield verdict
                break


class _Loss:
    """What a file's new version lacks. Lines and definitions that move to another file are not lost."""

    def __init__(
        self, path: str, old: list[str], new: list[str], added: Mapping[str, str], goal: Callable[[], str]
    ) -> None:
        self._path, self._added, self._goal = path, added, goal
        self._rewrite = Rewrite(path, old, new, added)
        self._old, self._new = self._rewrite.old, self._rewrite.new
        was, now = Counter(self._old.texts), Counter(self._new.texts)
        self.gone = [text for text in (was - now).elements() if text not in added]
        self._come = list((now - was).elements())
        self._net_lines = len(self.gone) - len(self._come)

    def meant_lines(self) -> list[int]:
        """The old lines that go and are meant to: those of a conflict, and of a definition that the goal names."""
        old, asked = self._old, self._lost_names - self._unasked(self._lost_names)
        free = set(self._lines_of(asked)) if asked else set()
        for conflict in _CONFLICT.finditer(text := "\n".join(old.texts)):
            first = text.count("\n", 0, conflict.start())
            free.update(range(first, first + conflict[0].count("\n") + 1))
        gone, found = Counter(self.gone), []
        for index in sorted(free):
            if gone[old.texts[index]]:
                gone[old.texts[index]] -= 1
                found.append(old.places[index])
        return found

    def _lines_of(self, names: set[str]) -> Iterator[int]:
        """Each ends at the next definition, since a class that the goal names may be only the place of the work."""
        old, is_code = self._old, is_program(self._path)
        for head in (index for index, text in enumerate(old.texts) if names & self._names([text])):
            start, stop = head, head + 1
            while is_code and old.text(start - 1).startswith(_ABOVE_A_HEAD):
                start -= 1
            while (text := old.text(stop)) and not self._names([text]):
                if is_code and old.depth(stop) <= old.depth(head) and not _UNINDENTED_PART.fullmatch(text):
                    break
                stop += 1
            yield from range(start, stop)

    def describe(self, prose: str) -> str:
        """It names nothing that is lost, which the chat may not be allowed to read."""
        lost = self._unasked(self._lost_names)
        if self._is_most():
            return "most of its content"
        if lost and (self._are_too_many(lost) or (wording.denies_a_removal(prose) and self.is_more_than_told(prose))):
            return f"{len(lost)} of its {'sections' if is_markdown(self._path) else 'definitions'}"
        if emptied := self._unasked(self._emptied()):
            return f"the body of {len(emptied)} of its definitions"
        if len(self.gone) > len(self._come) and has_line_for_a_run(self._rewrite):
            return "many lines at one short new line, which may be a placeholder"
        return ""

    def is_more_than_told(self, prose: str) -> bool:
        """A sound reply also says that the rest is unchanged, but it names what it removes, or removes little."""
        lines = len(self._old.texts)
        if self._lost_names:
            return len(_not_in(prose, self._unasked(self._lost_names))) > len(self._new_names)
        if len(self.gone) == lines > 1:  # as when the block holds only the lines to append
            return len(unmatched(self.gone, self._come)) == lines
        return 5 * self._net_lines > lines > 5 and self._net_lines > len(self._come) and not self._goal()

    def _is_most(self) -> bool:
        lines, size = len(self._old.texts), sum(map(len, self._old.texts))
        net_size = sum(map(len, self.gone)) - sum(map(len, self._come))
        is_long = lines >= _LONG_LINES or size >= _LONG_TEXT
        return (is_long and 2 * net_size > size) or (lines > 2 and 2 * self._net_lines > lines and 4 * net_size > size)

    def _are_too_many(self, lost: set[str]) -> bool:
        """Real commits often remove a few definitions. One new definition may do the work of two."""
        net = len(lost) - 2 * len(self._new_names)
        is_a_third = 3 * net >= len(self._old_names) and (net > 1 or 3 * self._net_lines >= len(self._old.texts))
        if is_a_third or net >= _MANY_DEFINITIONS:
            return True
        # A method that is still called may be inherited now.
        calls = used(re.sub(r"\b(?:self|this)\.|::", ".", text) for text in self._new.texts)
        return is_program(self._path) and bool(lost & calls - bound(self._new.texts))

    def _emptied(self) -> set[str]:
        """The definitions that had a body, and now have none or a stub."""
        may_be = is_program(self._path) and (self._net_lines > 0 or any(map(_STUB.fullmatch, self._come)))
        now = _bodies(self._new) if may_be else Counter()
        if not (stubs := [name for name, is_stub in now if is_stub]):
            return set()
        was = _bodies(self._old)
        lost, gained = was - now, now - was
        moved = defined(text for text, path in self._added.items() if path != self._path)
        return {name for name in stubs if lost[name, False] and gained[name, True] and name not in moved}

    def _unasked(self, names: set[str]) -> set[str]:
        return names and _not_in(self._goal(), names)

    @cached_property
    def _old_names(self) -> set[str]:
        return self._names(self._old.texts)

    @cached_property
    def _new_names(self) -> set[str]:
        names = self._names(self._come)
        return names and names - self._old_names

    @cached_property
    def _lost_names(self) -> set[str]:
        names = self._names(self.gone)
        return names and names - self._names([*self._new.texts, *self._added])

    def _names(self, texts: list[str]) -> set[str]:
        if is_markdown(self._path):
            return {match[1] for text in texts if (match := _HEADING.fullmatch(text))}
        return set(defined(texts)) if is_program(self._path) else set()


def _bodies(file: Layout) -> Counter[tuple[str, bool]]:
    """The name of each definition, and whether its body does nothing."""
    found: Counter[tuple[str, bool]] = Counter()
    for index, text in enumerate(file.texts):
        head = index + (file.text(index + 1) == "{")  # the brace may have a line of its own
        if file.texts[head].endswith((":", "{", "{}")):
            for name in defined([text.removesuffix("}") + " {" * (head - index)]):
                body = "\n".join(file.texts[each] for each in file.body(head)[:_LONGEST_STUB])
                found[name, bool(_STUB.fullmatch(_REMARKS.sub("", body)))] += 1
    return found


def _not_in(text: str, names: set[str]) -> set[str]:
    return {name for name in names if not is_named(name, text)}


def _without(lines: list[str], indexes: list[int]) -> list[str]:
    left_out = set(indexes)
    return [line for index, line in enumerate(lines) if index not in left_out]


def _words_of_removal(harness: Harness) -> str:
    """What the person or the plan has said about the task, if that speaks of removing something."""
    workflow = harness.find(Workflow)
    phase = workflow.phase() if workflow else None
    if not phase or not (task := next((each for each in phase.tasks if each.id == harness.task), None)):
        return ""
    said = (event.text for event in harness.journal.read(Said, since=phase.opened_at) if event.task in (task.id, ""))
    text = "\n".join([task.title, task.goal, *task.acceptance, *said])
    return text if wording.REMOVES.search(text) or re.search(r"(?i)\b(?:drop|inline)\b", text) else ""
