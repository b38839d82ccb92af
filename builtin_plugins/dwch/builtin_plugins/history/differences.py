"""From the files that differ to a diff that a model may read."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dwch._support.conventions import ProjectConventions
from dwch._support.line_counts import line_counts
from dwch._support.notebooks import shown_change
from dwch.builtin_plugins.history.repository import LARGEST_BLOB, Difference, Repository
from dwch.builtin_plugins.history.visibility import visible
from dwch.hookspecs import Change, FileChange, FileState, Harness, Masks, Origin, name_some, one_line

_MOST_FILES = 200
_SUBMODULE = 0o160000


@dataclass(frozen=True)
class Comparison:
    harness: Harness
    change: Change
    """Both sides of each file, with their secrets masked."""
    notes: tuple[str, ...]

    def diff(self) -> str:
        pieces = []
        for file in self.change.files:
            pieces += [f"renamed {one_line(file.moved_from)} to {one_line(file.path)}\n"] if file.moved_from else []
            pieces += [self.harness.diff(replace(self.change, files=(file,)))] if file.before != file.after else []
        return "".join([*pieces, *(f"[{note}]\n" for note in self.notes)])

    def summary(self) -> str:
        lines = [f"{replace(self.change, files=(file,)).summary()} {line_counts(file)}" for file in self.change.files]
        return "\n".join([*lines, *(f"[{note}]" for note in self.notes)])


def compare(harness: Harness, differences: Sequence[Difference], under: Sequence[str] = ()) -> Comparison:
    """Paths are chosen only after git has paired the renames, or a private file could appear as a new one."""
    chosen = [each for each in differences if _is_under(each.path, under) or _is_under(each.old_path, under)]
    listed, beyond = chosen[:_MOST_FILES], len(chosen) - _MOST_FILES
    allowed = visible(harness, {path for each in listed for path in (each.path, each.old_path)})
    shown = [each for each in listed if {each.path, each.old_path} <= allowed]
    blobs = Repository(harness).blobs(blob for each in shown for blob in (each.old_blob, each.new_blob) if blob)
    files, skipped = [], []
    for each in shown:
        try:
            before = _state(harness, each.old_path, each.old_blob, each.old_mode, blobs)
            after = _state(harness, each.path, each.new_blob, each.new_mode, blobs)
        except LookupError:
            skipped.append(one_line(each.path))
            continue
        moved_from = each.old_path if each.old_path != each.path else ""
        if before != after or moved_from:
            files.append(FileChange(each.path, before, after, moved_from=moved_from))
    notes = [f"not shown, being too large, a submodule or not in this clone: {name_some(skipped)}"] if skipped else []
    notes += [f"files left out, as no model may read them: {len(listed) - len(shown)}"] if shown != listed else []
    notes += [f"and {beyond:,} more files; name a folder to see them"] if beyond > 0 else []
    change, masks = shown_change(Change(tuple(files), Origin.HARNESS)), harness.find(Masks)
    rerun = [one_line(file.path) for file in change.files if file.before == file.after and not file.moved_from]
    notes += [f"only the outputs or the metadata of a notebook changed: {name_some(rerun)}"] if rerun else []
    return Comparison(harness, masks.change(change) if masks else change, tuple(notes))


def _is_under(path: str, places: Sequence[str]) -> bool:
    return not places or any(not place or f"{path}/".startswith(f"{place}/") for place in places)


def _state(harness: Harness, path: str, blob: str, mode: int, blobs: dict[str, bytes]) -> FileState | None:
    """It raises `LookupError` for content that cannot be shown."""
    if not blob:
        return None
    if blob.strip("0") or mode == _SUBMODULE:
        content = blobs[blob]
    elif (place := harness.root / path).is_file() and os.lstat(place).st_size > LARGEST_BLOB:
        raise LookupError(path)
    elif state := harness.read(path):
        content = ProjectConventions(harness, [path]).as_committed(path, state.content)
        mode = state.mode if state.symlink else mode
    else:
        return None
    # Git may keep LF where the disk has CRLF. In UTF-16, these two bytes can be parts of other characters.
    content = content if b"\0" in content else content.replace(b"\r\n", b"\n")
    return FileState(content, stat.S_IFLNK if stat.S_ISLNK(mode) else mode)
