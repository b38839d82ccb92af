"""Reading and writing dwch's own files.

A clone can hold a symlink under any name, so inside a project nothing is written through one, and one is read
only if it leads to a regular file of that project. Other places are the user's, and their links are followed.
"""

import errno
import os
import stat
import sys
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from dwch._support.folders import is_link
from dwch._support.removal import delete_file, replace_file
from dwch.hookspecs import MAX_FILE_BYTES, DwchError

_OWNER_FILE, _OWNER_FOLDER, _ANYONE_FILE = 0o600, 0o700, 0o666
_USE_NO_LINK = "put a real file or folder in its place"


def load(path: Path, project: Path | None = None, *, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """The content of a regular file, or None if there is nothing at that path."""
    if project and (link := _first_link(path, project)):
        real = Path(os.path.realpath(path))
        if not _in_working_tree(real, Path(os.path.realpath(project))):
            raise DwchError(f"{link} is a symlink that leads out of the project", hint=_USE_NO_LINK)
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # merely opening a pipe could wait for ever
            raise DwchError(f"{path} is not a regular file", hint="put a file in its place, or delete it")
        with path.open("rb") as file:  # `read` reserves all that it is asked for, which is slow on Windows
            content = file.read(min(os.fstat(file.fileno()).st_size, limit) + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if len(content) > limit:
        raise DwchError(f"{path} is over the limit of {limit >> 10:,} KiB")
    return content


def save(path: Path, content: bytes, *, shared: bool = False, synced: bool = True) -> None:
    """Replace a file in one step, and sync it. A symlink at the path itself is replaced, not followed."""
    make_folder(path.parent)
    temporary = path.with_name(f".dwch-{os.urandom(6).hex()}.tmp")
    mode = _ANYONE_FILE if shared else _OWNER_FILE
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            if synced:
                file.flush()
                os.fsync(file.fileno())
        replace_file(temporary, path)
        if synced:
            sync_folder(path.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        delete_file(temporary)


def make_folder(folder: Path, project: Path | None = None) -> None:
    if project and (link := _first_link(folder, project)):
        raise DwchError(f"{link} is a symlink, and dwch does not write through one", hint=_USE_NO_LINK)
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """Put a folder's list of names on the disk. Windows, and some network file systems, have no call for that."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EBADF):
            raise
    finally:
        os.close(descriptor)


def restrict(folder: Path) -> None:
    """Close a folder to other users, unless it is missing or is meant for all of them, as `/tmp` is."""
    if sys.platform == "win32":
        from dwch._support import access_lists

        access_lists.restrict(folder)
        return
    with suppress(OSError):  # some file systems have no permissions
        mode = folder.stat().st_mode
        if mode & (stat.S_IRWXG | stat.S_IRWXO) and not mode & stat.S_ISVTX:
            folder.chmod(_OWNER_FOLDER)


def _first_link(path: Path, project: Path) -> Path | None:
    """The outermost symlink or junction on the way to a path. Git checks out nothing at or below a `.git`."""
    try:
        names = list(takewhile(lambda name: name != ".git", path.relative_to(project).parts))
    except ValueError:
        return None
    place = os.path.realpath(project) if names else ""
    for name in names:
        place = os.path.normpath(os.path.join(place, name))
        if is_link(place):
            return Path(place)
    return None


def _in_working_tree(path: Path, project: Path) -> bool:
    return path.is_relative_to(project) and ".git" not in map(str.lower, path.relative_to(project).parts)
