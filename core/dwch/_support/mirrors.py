"""Keeping a copy of a folder. A file is read only if its size or its time differs from the copy's."""

import filecmp
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dwch._support.folders import is_link
from dwch._support.removal import delete, replace_file

Files = dict[str, tuple[int, int]]
"""The size and the time of each regular file, by its relative POSIX path."""
Copying = Callable[[Path, Path], object]


def files_in(folder: Path, wanted: Callable[[str], bool] = bool) -> Files:
    """It follows no link. `wanted` is asked about each folder too."""
    found, pending = {}, [""]
    for prefix in pending:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder / prefix) as entries:
            for entry in (each for each in entries if wanted(prefix + each.name)):
                status = entry.stat(follow_symlinks=False)
                if stat.S_ISREG(status.st_mode):
                    found[prefix + entry.name] = (status.st_size, status.st_mtime_ns)
                elif stat.S_ISDIR(status.st_mode) and not is_link(Path(entry)):
                    pending.append(f"{prefix}{entry.name}/")
    return found


def mirror(source: Path, copy: Path, wanted: Callable[[str], bool] = bool, how: Copying = shutil.copy2) -> None:
    files, copies = files_in(source, wanted), files_in(copy)
    for name in copies.keys() - files.keys():
        delete(copy / name)
    for name, _ in files.items() - copies.items():
        with suppress(FileNotFoundError):  # another program has just deleted it
            copy_file(source, copy, name, how)


def are_equal(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return filecmp.cmp(one, other, shallow=False)
    return False


def copy_file(source: Path, target: Path, name: str, how: Copying = shutil.copy2) -> None:
    """From one folder to the other, in one step. Whatever stands in its way goes."""
    place = target / name
    if not target.is_dir():
        delete(target)
        target.mkdir(parents=True)
    for above in reversed(place.parents[: name.count("/")]):
        if is_link(above) or not above.is_dir():
            delete(above)
            above.mkdir()
    if place.is_dir():
        delete(place)
    delete(unfinished := place.with_name(".dwch-copy.tmp"))
    how(source / name, unfinished)
    replace_file(unfinished, place)
    delete(unfinished)  # a rename does nothing if both names are links to one file
