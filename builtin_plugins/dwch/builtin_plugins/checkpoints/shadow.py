"""Snapshots as commits in a repository that shares no object, index or setting with the user's.

A commit has no parent and a fixed date, so equal snapshots are one. Its message lists the permissions that a
git tree cannot hold. The index is only a cache of what has been hashed.
"""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dwch.builtin_plugins.checkpoints.packing import Statuses, import_streams, present
from dwch.hookspecs import DwchError, FileState, Git, Harness, Snapshots

FORMAT = 1
_GIT_MODES = frozenset({0o100644, 0o100755})
# A snapshot this small is hashed afresh, which leaves the index warm for the whole workspace.
_FEW_FILES, _FEW_BYTES = 100, 4 * 2**20
_COMMIT = "tree {tree}\nauthor dwch <> 0 +0000\ncommitter dwch <> 0 +0000\n\n{message}\n"
_LAYOUT = {
    "config": (
        "[core]\nrepositoryformatversion = 0\ncompression = 1\nfsync = none\nlongpaths = true\n"
        f"filemode = {os.name != 'nt'}\nsymlinks = true\nprotectNTFS = false\nprotectHFS = false\n"
    ),
    "info/attributes": "* -text -eol -filter -ident -working-tree-encoding\n",
    "HEAD": "ref: refs/heads/unused\n",  # last: it marks the repository as complete
}


class ShadowRepository(Snapshots):
    def __init__(self, harness: Harness, folder: Path) -> None:
        self._harness = harness
        self._folder = folder
        self._refs = folder / "refs" / "snapshots"
        self._index = folder / "index"
        self._indexed = folder / "indexed"

    def save(self, root: Path, paths: Sequence[str]) -> str:
        if not (self._folder / "HEAD").exists():
            for folder in (self._refs, self._folder / "objects"):
                folder.mkdir(parents=True, exist_ok=True)
            for name, text in _LAYOUT.items():
                self._harness.save(self._folder / name, text.encode())
        files = present(root, paths)
        small = len(files) <= _FEW_FILES and sum(file.st_size for file in files.values()) <= _FEW_BYTES
        tree = self._scratch_tree(root, files) if small else self._cached_tree(root, files)
        modes = {
            path: file.st_mode
            for path, file in files.items()
            if file.st_mode not in _GIT_MODES and stat.S_ISREG(file.st_mode)
        }
        commit = _COMMIT.format(tree=tree, message=json.dumps({"v": FORMAT, "modes": modes}, sort_keys=True))
        snapshot = self._git("hash-object", "-w", "-t", "commit", "--stdin", stdin=commit.encode()).decode().strip()
        if not (self._refs / snapshot).exists():
            self._harness.save(self._refs / snapshot, f"{snapshot}\n".encode())
        if not small:
            self._indexed.write_bytes(snapshot.encode())
        return snapshot

    def restore(self, snapshot: str, paths: Sequence[str]) -> Mapping[str, FileState]:
        modes, wanted = self._modes(snapshot), set(paths)
        rows = (row.partition("\t") for row in _split(self._git("ls-tree", "-r", "-z", snapshot)))
        found = {path: details.split() for details, _, path in rows if path in wanted}
        contents = self._contents([blob for _, _, blob in found.values()])
        return {
            path: FileState(content, modes.get(path) or int(mode, 8))
            for (path, (mode, _, _)), content in zip(found.items(), contents, strict=True)
        }

    def diff(self, old: str, new: str) -> Sequence[str]:
        permissions = {path for path, _ in self._modes(old).items() ^ self._modes(new).items()}
        return sorted(permissions.union(_split(self._git("diff-tree", "-r", "-z", "--name-only", old, new))))

    def drop(self, snapshots: Collection[str]) -> None:
        held = [ref for ref in self._refs.glob("*") if ref.name in snapshots]
        if not held:
            return
        if self._indexed.exists() and self._indexed.read_bytes().decode(errors="replace") in snapshots:
            self._index.unlink(missing_ok=True)  # git keeps whatever the index names
        for ref in held:
            ref.unlink()
        self._git("repack", "-a", "-d", "-n", "--quiet", "--window=0", "--no-write-bitmap-index")
        self._git("prune", "--expire=now")

    def _scratch_tree(self, root: Path, files: Statuses) -> str:
        index = self._folder / "scratch"
        index.unlink(missing_ok=True)
        return self._tree(root, files, index)

    def _cached_tree(self, root: Path, files: Statuses) -> str:
        if self._index.exists():
            try:
                return self._tree(root, files, self._index)
            except DwchError:  # the cache may be what is wrong
                self._index.unlink(missing_ok=True)
        with self._harness.ui.progress("Taking the first checkpoint"):
            return self._tree(root, files, self._index)

    def _tree(self, root: Path, files: Statuses, index: Path) -> str:
        def git(*args: str, paths: Collection[str] = ()) -> bytes:
            listing = os.fsencode("\0".join([*paths, ""]))
            return self._git(*args, stdin=listing, root=root, index=index)

        index.with_suffix(".lock").unlink(missing_ok=True)  # calls never overlap, so a killed process left it
        known = set(_split(git("ls-files", "-z"))) if index.exists() else set()
        if gone := known.difference(files):
            git("update-index", "--force-remove", "-z", "--stdin", paths=gone)
        if len(files) - len(known) > _FEW_FILES:
            for stream in import_streams(root, {path: file for path, file in files.items() if path not in known}):
                with suppress(DwchError):  # a true fault shows again in the next step
                    self._git("fast-import", "--quiet", "--depth=0", stdin=stream)
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", paths=files)
        return git("write-tree").decode().strip()

    def _modes(self, snapshot: str) -> dict[str, int]:
        if not (snapshot.isalnum() and (self._refs / snapshot).is_file()):
            raise DwchError(f"the snapshot {snapshot} is not in {self._folder}")
        message = json.loads(self._git("cat-file", "commit", snapshot).partition(b"\n\n")[2])
        if message["v"] > FORMAT:
            raise DwchError(f"the snapshot {snapshot} was written by a newer dwch", hint="upgrade dwch")
        return dict(message["modes"])

    def _contents(self, blobs: Sequence[str]) -> list[bytes]:
        output = self._git("cat-file", "--batch", stdin="\n".join(blobs).encode()) if blobs else b""
        contents, position = [], 0
        for blob in blobs:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise DwchError(f"{self._folder} is damaged: the object {blob} is missing")
            contents.append(output[start : start + int(size)])
            position = start + int(size) + 1
        return contents

    def _git(self, *args: str, stdin: bytes = b"", root: Path | None = None, index: Path | None = None) -> bytes:
        env = {
            "GIT_DIR": self._folder,
            "GIT_COMMON_DIR": self._folder,
            "GIT_OBJECT_DIRECTORY": self._folder / "objects",
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": "",
            "GIT_WORK_TREE": root or self._folder,
            "GIT_INDEX_FILE": index or self._index,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
        }
        variables = {name: str(value) for name, value in env.items()}
        return self._harness.get(Git).run(*args, stdin=stdin, env=variables, cwd=root or self._folder)


def _split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
