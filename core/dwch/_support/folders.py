"""Folders and the links to them."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

_JUNCTION = 0xA0000003  # stat.IO_REPARSE_TAG_MOUNT_POINT, which exists on Windows only


def is_link(path: os.PathLike[str] | str) -> bool:
    """Whether it is a symlink, or a junction, which Windows lets anybody make and which passes for a folder."""
    try:
        return _is_link(os.lstat(path))
    except (OSError, ValueError):
        return False


def is_real_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not (sys.platform == "win32" and is_link_entry(entry))


def walk(top: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """`os.walk`, which would enter junctions. Those that pnpm makes lead in circles."""
    for folder, folders, names in os.walk(top):
        yield folder, folders, names
        folders[:] = [name for name in folders if not is_link(os.path.join(folder, name))]


def link_folder(link: Path, folder: Path) -> None:
    if sys.platform == "win32":  # a symlink would need a privilege
        import _winapi

        _winapi.CreateJunction(str(folder), str(link))
    else:
        os.symlink(folder, link)


def is_link_entry(entry: os.DirEntry[str]) -> bool:
    return _is_link(entry.stat(follow_symlinks=False)) if sys.platform == "win32" else entry.is_symlink()


def _is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION
