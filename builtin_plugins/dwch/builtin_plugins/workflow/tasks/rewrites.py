"""Changes to a task's files while a check or a git hook ran.

No system says who wrote a file, so dwch cannot tell a formatter from the person's editor. It judges by the change:
one that only tidies the layout and the imports is taken, and any other waits for the person's approval. A change
that brings new words looks most like typing, so in a loop `--yes` does not approve it.
"""

import re
from collections.abc import Mapping

from dwch.builtin_plugins.workflow.events import WorkRewritten
from dwch.builtin_plugins.workflow.tasks import nesting
from dwch.hookspecs import FileState, Harness, digest

Files = Mapping[str, FileState | None]

_LAYOUT = b" \t\r\n\f\"'(),;\\"
_IMPORT = re.compile(rb"^[ \t]*(?:from \S+ )?import (?:[^\n({]*[({][^)}]{0,4000}[)}])?.*", re.MULTILINE)
_WORD = re.compile(rb"[\w\x80-\xff]+")


def digest_without_layout(file: FileState | None) -> str:
    """A digest that leaves out what formatters change: white space, quotes, commas, semicolons and parentheses."""
    return digest(file.content.translate(None, _LAYOUT)) if file else ""


def beyond_tidying(harness: Harness, before: Files) -> list[str]:
    return [path for path, file in before.items() if not _is_tidying(path, file, harness.read(path))]


def record(harness: Harness, task_id: str, before: Files) -> None:
    """Note such changes in the journal, so that a later run asks too."""
    if paths := beyond_tidying(harness, before):
        files = {path: _digest_to_return_to(before[path], harness.read(path)) for path in paths}
        typed = [path for path in paths if _words(harness.read(path)) - _words(before[path])]
        harness.derive(task=task_id).journal.record(WorkRewritten(files, tuple(typed)))


def _digest_to_return_to(before: FileState | None, after: FileState | None) -> str:
    """A file that has this digest again needs no approval. If only indentation changed, none may match."""
    old = digest_without_layout(before)
    return "reindented" if old == digest_without_layout(after) else old


def _is_tidying(path: str, before: FileState | None, after: FileState | None) -> bool:
    """Whether only the layout differs, or imports were sorted or dropped too."""
    if before and after and nesting.has_moved(path, before.content, after.content):
        return False
    if digest_without_layout(before) == digest_without_layout(after):
        return True
    if not before or not after or _words(after) - _words(before):
        return False
    old, new = (_IMPORT.sub(b"", file.content).translate(None, _LAYOUT) for file in (before, after))
    return old == new


def _words(file: FileState | None) -> set[bytes]:
    return set(_WORD.findall(file.content.lower())) if file else set()
