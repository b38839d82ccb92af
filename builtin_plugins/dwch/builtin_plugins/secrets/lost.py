"""A program has destroyed withheld data that no checkpoint holds. With nothing to compare, all it wrote is suspect."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress

from dwch._support.clock import seconds
from dwch._support.git_paths import joined, split
from dwch._support.ignored_files import is_built_file
from dwch._support.listings import program_ended
from dwch.builtin_plugins.secrets.candidates import Candidates, is_built
from dwch.builtin_plugins.secrets.lines import distinctive_lines, every_line
from dwch.builtin_plugins.secrets.logs import data_in_log
from dwch.builtin_plugins.secrets.masks import WITHHELD_LINE, Found, readings_of
from dwch.builtin_plugins.secrets.memory import noting
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.settings import SPREAD
from dwch.builtin_plugins.secrets.withheld import Kind, withheld_in
from dwch.hookspecs import OWN_FOLDER, Change, FileState, Git, Harness, Vault, name_some
from dwch.hookspecs.constants import WITHHELD_COPIES
from dwch.hookspecs.events import CheckpointTaken

_LARGE = 2**20
LOSS = "a program has destroyed a withheld file and these may hold its data"


def withheld_data(harness: Harness, paths: Sequence[str]) -> list[str]:
    """Without logs, build results and media. A folder is judged by a table that it could hold."""
    names = {f"{path}rows.csv" if path.endswith("/") else path: path for path in paths}
    files = Candidates(
        other_files=[name for name in names if not is_built(name)], built_files=list(filter(is_built, names))
    )
    kinds = withheld_in(harness, files, harness.get(Git).tracked(harness.root))
    return sorted({names[name] for name, kind in kinds if kind is not Kind.LOG})


def in_output(harness: Harness, lost: Sequence[str], text: str, *, by_checks: bool) -> list[Found]:
    """Each line that is not public. They are noted for `recall`, except a failure that the next checks may repeat."""
    places = every_line(text)
    data = every_line("\n".join(data_in_log("", text, has_rows=True))) if by_checks else places
    unknown = PublicText(harness).lacks({line for _, _, line in (*places, *data)}, lambda path, content: True)
    _note(harness, lost, distinctive_lines("\n".join(line for _, _, line in data if line in unknown)))
    return [Found(start, end, WITHHELD_LINE) for start, end, line in places if line in unknown]


def hold_products(harness: Harness, lost: Sequence[str], change: Change, checkpoint: str, base: str | None) -> None:
    """Withhold the files that it made, and note the lines that it added to others. `base` is for one that committed."""

    def lines_of(path: str, state: FileState | None) -> set[str]:
        return distinctive_lines("\n".join(readings_of(harness, path, state.content))) if state else set()

    files = {file.path: file for file in change.files if file.after}
    began = min(
        (seconds(each.at) for each in harness.journal.read(CheckpointTaken) if each.id == checkpoint), default=0
    )
    written = {path for path in harness.get(Git).dirty() if _is_large_and_new(harness, path, began)}
    paths = [path for path in harness.readable(written.union(files)) if not path.startswith(f"{OWN_FOLDER}/")]
    edited = [files[path] for path in paths if path in files and files[path].before and path not in written]
    added = (lines_of(file.path, file.after) - lines_of(file.path, file.before) for file in edited)
    _note(harness, lost, set[str]().union(*added), {} if base is None else {file.path: base for file in edited})
    harness.ui.warn(
        f"a program has deleted or rewritten {name_some(lost)}, of which dwch has no copy to compare. So the lines"
        f" that it printed or added to a file are masked. To release them, delete {harness.store / SPREAD}"
    )
    made = {path for path in paths if not is_built_file(path)}.difference(file.path for file in edited)
    withhold(harness, made, LOSS)


def withhold(harness: Harness, paths: Collection[str], cause: str) -> None:
    if paths:
        with harness.lock():
            vault, file = harness.get(Vault), harness.store / WITHHELD_COPIES
            vault.save(file, joined(sorted({*split(vault.load(file) or b""), *paths})))
        program_ended()  # so that the policy looks again
        names = name_some(sorted(paths))
        harness.ui.warn(f"now withheld, as {cause}: {names}. To release one, name it, or list it in safe.public_paths")


def _is_large_and_new(harness: Harness, path: str, began: float) -> bool:
    """A checkpoint may report no change of such a file."""
    with suppress(OSError):
        status = os.stat(harness.root / path)
        return status.st_mtime >= began and status.st_size > _LARGE
    return False


def _note(harness: Harness, lost: Sequence[str], lines: set[str], bases: dict[str, str] | None = None) -> None:
    if lines:
        with noting(harness) as spread:
            spread.lines.setdefault(f"the lost {lost[0].rstrip('/')}", set()).update(lines)
            spread.bases = (bases or {}) | spread.bases
