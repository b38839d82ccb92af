"""The person's uncommitted edits that a task's files held when it began."""

from collections import Counter
from collections.abc import Collection

from dwch.builtin_plugins.workflow.conflicts.merging import merge
from dwch.builtin_plugins.workflow.tasks.changes import TaskChanges
from dwch.hookspecs import FileChange, FileState, digest

_MOST_PAIRS = 10_000
_SAME_LINE = 85  # per cent of the shorter line


def remaining(work: TaskChanges, paths: Collection[str]) -> tuple[FileChange, ...]:
    """What the person had changed in those files, unless they have taken it out again."""
    found = []
    for file in (file for file in work.change.files if file.path in paths):
        committed = _committed(work, file)
        is_by_hand = bool(file.after and work.last_written(file.path) not in (None, digest(file.after.content)))
        head, before, after = map(_lines, (committed, file.before, file.after))
        remain = _are_alike(before - head, after - head) or (head - before) & (head - after)
        if remain or before == head or not is_by_hand:
            found.append(FileChange(file.path, committed, file.before))
    return tuple(found)


def without(work: TaskChanges, paths: Collection[str]) -> tuple[FileChange, ...]:
    """The task's own part of those files, as a change of their committed content. Nothing if any part overlaps."""
    parts = []
    for file in (file for file in work.change.files if file.path in paths):
        committed = _committed(work, file)
        merged = merge(work.workspace.harness, file.before, file.after, committed)
        if not (committed and file.after and merged.file) or merged.marked or merged.failed:
            return ()
        head = _lines(committed)
        if any(map(bytes.strip, (_lines(merged.file) - head) & (_lines(file.before) - head))):
            return ()  # the task has moved one of the person's lines
        parts.append(FileChange(file.path, committed, merged.file))
    return tuple(parts)


def _committed(work: TaskChanges, file: FileChange) -> FileState | None:
    content = work.workspace.git.content(file.path)
    return None if content is None else FileState(content, file.before.mode if file.before else 0)


def _lines(state: FileState | None) -> Counter[bytes]:
    return Counter(state.content.splitlines() if state else ())


def _are_alike(earlier: Collection[bytes], present: Collection[bytes]) -> bool:
    """Whether one of those lines is still there, even if it has been edited again."""
    from rapidfuzz.fuzz import partial_ratio

    pairs = ((old, new) for old in earlier for new in present if min(len(old), len(new)) > 3 or old == new)
    return len(earlier) * len(present) > _MOST_PAIRS or any(partial_ratio(*pair) >= _SAME_LINE for pair in pairs)
