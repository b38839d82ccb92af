"""Naming the content of a working tree: git's index, with the files that differ from it read afresh."""

import os
import stat
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from dwch._support.git_paths import quoted
from dwch._support.paths import is_unreadable, spelling
from dwch._support.stamps import stamp
from dwch.builtin_plugins.git.index import Index
from dwch.hookspecs import STATE_FILE, Git, digest

_EXECUTABLE = "100755"


def fingerprint(git: Git, root: Path, index: Index, differing: Collection[str]) -> str:
    rows = dict(_rows(index))
    regular = [path for path in differing if (root / path).is_file() and not (root / path).is_symlink()]
    regular = [path for path in regular if spelling(root, path) == path]
    for path in set(differing).difference(regular):
        if (root / path).is_symlink():
            target = os.fsencode(os.readlink(root / path))
            rows[path] = _row(path, git.run("hash-object", "--stdin", stdin=target).decode().strip(), False)
        elif not (root / path).is_dir():
            rows.pop(path, None)
        elif path in rows:
            rows[path] = _row(path, index.entries[path].split()[1], False)
    executable = _executable(git, root, index, regular)
    rows |= {path: _row(path, blob, path in executable) for path, blob in _hash(git, root, regular).items()}
    rows.pop(STATE_FILE, None)
    return digest(f"[{', '.join(map(rows.__getitem__, sorted(rows)))}]")


@lru_cache(maxsize=1)
def _rows(index: Index) -> dict[str, str]:
    return {path: _row(path, entry.split()[1], entry.startswith(_EXECUTABLE)) for path, entry in index.entries.items()}


def _row(path: str, blob: str, executable: bool) -> str:
    return repr((path, blob, executable))


def _executable(git: Git, root: Path, index: Index, paths: list[str]) -> set[str]:
    """Those of the files that a commit would make executable."""
    listed = {path for path in paths if index.entries.get(path, "").startswith(_EXECUTABLE)}
    on_disk = {path for path in paths if (root / path).stat().st_mode & stat.S_IXUSR}
    if listed != on_disk and git.run("config", "--bool", "core.fileMode", ok=(0, 1)).strip() != b"false":
        return on_disk
    return listed


def _hash(git: Git, root: Path, paths: list[str]) -> dict[str, str]:
    """A file that cannot be read, as when a program on Windows has locked it, goes by its stamp."""
    stamps = {path: stamp((root / path).stat()) for path in paths if is_unreadable(root / path)}
    readable = [path for path in paths if path not in stamps]
    names = b"".join(quoted(root / path) + b"\n" for path in readable)
    ids = git.run("hash-object", "--stdin-paths", stdin=names).decode().split() if readable else []
    return stamps | dict(zip(readable, ids, strict=True))
