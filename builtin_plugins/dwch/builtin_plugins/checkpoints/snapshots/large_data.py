"""Keeping large untracked data out of checkpoints, and telling the person what is copied and what is not."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from dwch.builtin_plugins.checkpoints.settings import MAX_UNTRACKED
from dwch.builtin_plugins.checkpoints.snapshots.listing import Statuses, files_among
from dwch.hookspecs import Harness, digest, name_some

MIB = 2**20
WORTH_TELLING = 10 * MIB


def limit(harness: Harness) -> int:
    return harness.setting(MAX_UNTRACKED) * MIB


def excess(files: Statuses, allowed: int) -> Statuses:
    """The files to leave out, heaviest group first, so that the rest fit."""
    total, left_out = _size(files), {}
    if total > allowed:
        for group in _groups(files).values():
            if total <= allowed:
                break
            left_out.update(group)
            total -= _size(group)
    return left_out


def stamp(file: os.stat_result) -> str:
    """It is stored, and must still match after the project is copied, so it has no inode and no ctime."""
    return f"{file.st_size}:{file.st_mtime_ns}"


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[0])


def changed(root: Path, stamps: Mapping[str, str]) -> list[str]:
    """Those of the stamped files that have been changed or deleted."""
    now = files_among(root, stamps)
    return sorted(path for path, then in stamps.items() if path not in now or stamp(now[path]) != then)


def tell(harness: Harness, copied: Statuses, left_out: Statuses, *, again: bool) -> None:
    """Unless `again` is set, the person hears only what is new, such as a large file that is copied once more."""
    lines, record = [], harness.store / "checkpoints" / "told"
    if _size(copied) > WORTH_TELLING:
        lines.append(f"checkpoints copy {_describe(copied)}; have git ignore what needs no copy")
    if left_out:
        remedy = f"have git ignore it, or raise {MAX_UNTRACKED.name}"
        lines.append(f"checkpoints leave out {_describe(left_out)}; {remedy}")
    if not lines:
        return
    versions = sorted((path, stamp(file)) for path, file in copied.items() if file.st_size > MIB)
    news = digest(repr((lines, versions))).encode()
    if again or harness.load(record) != news:
        for line in lines:
            harness.ui.warn(line)
        harness.save(record, news)


def batches(files: Statuses, size: int) -> Iterable[list[str]]:
    """The paths, in lists that each take about that many bytes."""
    lists, total = defaultdict(list), 0
    for path, file in files.items():
        total += file.st_size
        lists[total // size].append(path)
    return lists.values()


def _groups(files: Statuses) -> dict[str, Statuses]:
    """Heaviest first. A large file stands alone; small ones count together, by their folder and their suffix."""
    groups: dict[str, Statuses] = defaultdict(dict)
    for path, file in files.items():
        name = PurePosixPath(path)
        groups[path if file.st_size > MIB else str(name.parent / f"*{name.suffix}")][path] = file
    return dict(sorted(groups.items(), key=lambda item: (-_size(item[1]), item[0])))


def _describe(files: Statuses) -> str:
    return f"{_size(files) / MIB:,.0f} MiB that this repository does not track ({name_some(list(_groups(files)))})"


def _size(files: Statuses) -> int:
    return sum(file.st_size for file in files.values())
