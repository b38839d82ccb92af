"""A temporary copy of the repository as it was before a task. Programs run there, so the person's files stay as is."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from dwch._support.folders import is_link, link_folder
from dwch._support.removal import delete_file
from dwch.hookspecs import OWN_FOLDER, Change, DwchError, FileState, Git, Harness, Setting

_MOST_TRACKED_BYTES = 2 * 2**30
# Untracked files are copied for the sake of generated modules and local settings, not for data sets.
_MOST_UNTRACKED_FILES = 20_000
_MOST_UNTRACKED_BYTES = 500 * 2**20
# The runners use an environment where it is, and a cache is rebuilt.
_NEVER_COPIED = (".git", "__pycache__", "node_modules")
_OWN_LOGS = "paths.steps"
_MARKS_OF_A_SKIPPED_FOLDER = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})


def make(harness: Harness, change: Change, began: float, place: Path) -> Path:
    """Fill an empty folder, and return the copy's root. `began` is the time of the task's first change."""
    git = harness.get(Git)
    top = (harness.root / os.fsdecode(git.run("rev-parse", "--show-toplevel")).removesuffix("\n")).resolve()
    copier = _Copier(top, place / (top.name or "project"), began)
    root = copier.counterpart(harness.root.resolve())
    try:
        _borrow_history(git, top, copier.target)
        listing = harness.derive(root=top).get(Git).listing
        copier.copy_tracked([top / path for path in dict.fromkeys(listing("ls-files", "-z"))])
        copier.copy_untracked([top / path for path in listing("ls-files", "-z", "--others", "--directory")])
        root.mkdir(parents=True, exist_ok=True)
        for file in sorted(change.files, key=lambda file: file.before is not None):
            _put(root, file.path, file.before)
    except OSError as error:
        raise DwchError(f"cannot copy the project: {error}") from None
    return root


def written_since(harness: Harness, moment: float) -> Iterator[str]:
    """The files with a later time. Caches and dwch's own files do not count."""
    logs = (PurePosixPath(harness.setting(each)) for each in harness.records(Setting) if each.name == _OWN_LOGS)
    own = tuple(f"{folder}/" for folder in (OWN_FOLDER, *logs))
    for path in harness.get(Git).listing("ls-files", "-z", "--cached", "--others", "--directory"):
        for file in _walk(harness.root / path, untracked=True):
            with suppress(OSError):
                if file.lstat().st_mtime > moment:
                    name = file.relative_to(harness.root).as_posix()
                    yield from () if name.startswith(own) else (name,)


def _borrow_history(git: Git, top: Path, target: Path) -> None:
    """Tests and build tools may ask git for a version. The clone shares objects, and leaves no trace in its source."""
    options = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
    git.run(*options, "clone", "--quiet", "--shared", "--no-checkout", "--template=", "--", str(top), str(target))
    if git.head():
        git.run(*options, "read-tree", "HEAD", cwd=target)


class _Copier:
    def __init__(self, top: Path, target: Path, began: float) -> None:
        self.target = target
        self._top = top
        self._began = began

    def counterpart(self, path: Path) -> Path:
        return self.target / path.relative_to(self._top)

    def copy_tracked(self, paths: list[Path]) -> None:
        sizes = {file: file.lstat().st_size for path in paths for file in _walk(path, untracked=False)}
        if sum(sizes.values()) > _MOST_TRACKED_BYTES:
            raise DwchError(f"the project has over {_MOST_TRACKED_BYTES // 2**30} GiB, which is too much to copy")
        for file in sizes:
            self._copy(file)

    def copy_untracked(self, paths: list[Path]) -> None:
        """Each folder is copied whole or not at all, the smallest first."""
        files_left, bytes_left = _MOST_UNTRACKED_FILES, _MOST_UNTRACKED_BYTES
        for sizes in sorted(map(self._untracked, paths), key=lambda sizes: (len(sizes), sum(sizes.values()))):
            if len(sizes) <= files_left and sum(sizes.values()) <= bytes_left:
                files_left, bytes_left = files_left - len(sizes), bytes_left - sum(sizes.values())
                for file in sizes:
                    with suppress(FileNotFoundError, PermissionError):  # another program's file
                        self._copy(file)

    def _untracked(self, path: Path) -> dict[Path, int]:
        """What is newer than the task may have been built from its code, and would bring its faults along."""
        sizes: dict[Path, int] = {}
        for file in _walk(path, untracked=True):
            with suppress(OSError):
                status = file.lstat()
                if status.st_mtime <= self._began:
                    sizes[file] = status.st_size
            if len(sizes) > _MOST_UNTRACKED_FILES:
                break
        return sizes

    def _copy(self, source: Path) -> None:
        target = self.counterpart(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        if not is_link(source):
            shutil.copy2(source, target)
        elif (source / "pyvenv.cfg").exists():
            return
        elif source.is_symlink():
            target.symlink_to(self._redirected(source), target_is_directory=source.is_dir())
        else:  # a junction, which can be made only if its folder exists
            self._redirected(source).mkdir(parents=True, exist_ok=True)
            link_folder(target, self._redirected(source))

    def _redirected(self, link: Path) -> Path:
        real = Path(os.path.realpath(link))
        return self.counterpart(real) if real.is_relative_to(self._top) else real


def _walk(path: Path, *, untracked: bool) -> Iterator[Path]:
    """Files and symlinks. A tracked folder is a submodule."""
    if untracked and path.name in _NEVER_COPIED:
        return
    if is_link(path) or path.is_file():
        yield path
        return
    with suppress(OSError):
        if _MARKS_OF_A_SKIPPED_FOLDER.isdisjoint(names := os.listdir(path)):
            for name in (name for name in names if name not in _NEVER_COPIED):
                yield from _walk(path / name, untracked=untracked)


def _put(root: Path, path: str, state: FileState | None) -> None:
    """A restored file gets the present time, so that build tools take it for changed."""
    place = root / path
    if not Path(os.path.realpath(place.parent)).is_relative_to(root):
        raise DwchError(f"cannot copy the project: {path} lies behind a link")
    delete_file(place)
    if not state:
        with suppress(OSError):  # Python would import an empty folder
            os.removedirs(place.parent)
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    if state.symlink:
        place.symlink_to(os.fsdecode(state.content))
    else:
        place.write_bytes(state.content)
        place.chmod(0o755 if state.executable else 0o644)
