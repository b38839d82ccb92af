"""What the checks add to an ignored JSON or SQLite file is their own output. They may fail on it, and print it.

It stays a secret if another withheld file holds it too. A table in CSV does not count, as a test may unpack real data.
"""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from dwch._support.ignored_files import is_built_file
from dwch._support.project_files import content_of
from dwch._support.sensitive_names import holds_credentials
from dwch.builtin_plugins.secrets.authors import latest_program
from dwch.builtin_plugins.secrets.candidates import is_log
from dwch.builtin_plugins.secrets.memory import noting, spread_of
from dwch.builtin_plugins.secrets.withheld import Kind, ignored_files
from dwch.hookspecs import Checkpoints, DwchError, Harness

_ENDINGS = (".json", ".sqlite", ".sqlite3", ".db")
_MOST_FILES, _MOST_BYTES = 2000, 2**21

Values = dict[str, set[str]]
"""Lines and cells, by the file that holds them."""


class _Run(Struct):
    checkpoint: str
    files: dict[str, str]
    """The ignored files before the checks. Each has its stamp, except for logs and build results."""


_running: dict[Path, _Run] = {}


def checks_begin(harness: Harness, checkpoint: str) -> None:
    _running[harness.root] = _Run(checkpoint, _stamps(harness))


def running_checks(harness: Harness) -> str:
    """The checkpoint before them, if any are running."""
    return run.checkpoint if (run := _running.get(harness.root)) else ""


def checks_end(harness: Harness) -> None:
    if (run := _running.pop(harness.root, None)) and (found := _after(harness, run)):
        with noting(harness) as spread:
            spread.own |= found


def own_values(harness: Harness) -> Values:
    """A check's output is masked before the other checks have ended."""
    run = _running.get(harness.root)
    return spread_of(harness).own | (_after(harness, run) if run else {})


def _after(harness: Harness, run: _Run) -> Values:
    """For each file that the run has changed. There are none if data may have come from a file that it cannot read."""
    now = _stamps(harness)
    changed = [path for path in now if path.endswith(_ENDINGS) and now[path] not in ("", run.files.get(path))]
    if not changed or not (point := latest_program(harness)) or point.id != run.checkpoint:
        return {}
    is_in_use = any(f"{path}-wal" in run.files for path in changed)  # then the file lacked some of its rows
    if is_in_use or _MOST_FILES in (len(run.files), len(now)):
        return {}
    own, old = spread_of(harness).own, [path for path, state in run.files.items() if state not in ("", now.get(path))]
    try:
        before = {path: state.content for path, state in harness.get(Checkpoints).read(run.checkpoint, old).items()}
    except (DwchError, OSError):
        return {}
    if len(before) < len(old) or sum(map(len, before.values())) > _MOST_BYTES:
        return {}
    room, after = _MOST_BYTES, dict[str, bytes]()
    for path in (each for each in changed if not holds_credentials(each, tracked=False)):
        after[path] = content_of(harness.root / path, room)
        room -= len(after[path])
    then = _values(harness, before)
    secret = set[str]().union(*(values - own.get(path, set()) for path, values in then.items()))
    # The overwritten ones stay for one more run, as this run's output is masked after it too.
    found = {path: (held | then.get(path, set())) - secret for path, held in _values(harness, after).items()}
    return {path: values for path, values in found.items() if values != own.get(path)}


def _values(harness: Harness, contents: dict[str, bytes]) -> Values:
    from dwch.builtin_plugins.secrets.scanning import FileSearch

    search = FileSearch(harness, [(path, Kind.IGNORED) for path in contents], former=contents)
    return {each.path: each.lines | each.cells for each in search.whole.files}


def _stamps(harness: Harness) -> dict[str, str]:
    files = dict.fromkeys(islice(ignored_files(harness), _MOST_FILES), "")
    for path in (each for each in files if not is_built_file(each) and (each.endswith(_ENDINGS) or not is_log(each))):
        with suppress(OSError):
            status = os.stat(f"{harness.root}/{path}")
            files[path] = f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"  # a checkpoint's link sets the ctime
    return files
