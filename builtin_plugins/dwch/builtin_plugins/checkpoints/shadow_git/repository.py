"""Snapshots as commits in a repository that shares no object or setting with the user's.

A commit has no parent and a fixed date, so equal snapshots are one. Its message lists the permissions that a
git tree cannot hold.
Whenever something cannot be read or written, damaged objects are cleared out, so that the next snapshot is sound.
"""

import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from dwch._support.durable_files import sync_folder
from dwch._support.git_paths import split
from dwch._support.removal import delete_file, delete_folder
from dwch.builtin_plugins.checkpoints.shadow_git import packing
from dwch.builtin_plugins.checkpoints.shadow_git.latest import Latest, decode
from dwch.builtin_plugins.checkpoints.shadow_git.objects import DamageError, Entry, Reader, Writer, on_the_way
from dwch.builtin_plugins.checkpoints.shadow_git.repair import remove_damaged_objects, withdraw_damaged_packs
from dwch.builtin_plugins.checkpoints.snapshots.listing import Statuses, files_among
from dwch.hookspecs import DwchError, FileState, Git, Harness, Snapshots, Vault, dump_stored, parse_stored

FORMAT = 1
_LARGEST_CACHE = 2**28
_GIT_MODES = frozenset({0o100644, 0o100755})
# A snapshot this small is read afresh, which leaves the cache to the whole working tree.
# So few changes are also written without git.
_FEW_FILES, _FEW_BYTES = 100, 4 * 2**20
# Compressing a whole working tree would double the time of the first checkpoint.
_IMPORT = ("-c", "pack.compression=0", "fast-import", "--quiet", "--depth=0")
# Git before 2.36 knows only the second. As options they also hold for a repository whose config says otherwise.
_SYNCED = ("-c", "core.fsync=objects,pack-metadata", "-c", "core.fsyncObjectFiles=true")
# A program that may write only in the project could otherwise leave a script here, for dwch to run.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
_COMMIT = b"tree %s\nauthor dwch <> 0 +0000\ncommitter dwch <> 0 +0000\n\n%s"
_IMPORTED_COMMIT = b"commit refs/heads/unused\nmark :1\ncommitter dwch <> 0 +0000\ndata %d\n%s\n"
_FROM_TREE = b'M 040000 %s ""\n'
_TELL_TREE_AND_COMMIT = b'ls ""\n\nget-mark :1\nreset refs/heads/unused\n'
_LAYOUT = {
    "config": (
        "[core]\nrepositoryformatversion = 0\ncompression = 1\nlongpaths = true\n"
        "protectNTFS = false\nprotectHFS = false\n"
    ),
    "HEAD": "ref: refs/heads/unused\n",  # last: it marks the repository as complete
}


class ShadowRepository(Snapshots):
    def __init__(self, harness: Harness, folder: Path) -> None:
        self._harness = harness
        self._folder = folder
        self._refs = folder / "refs" / "snapshots"
        self._latest = folder / "latest.json"
        self._objects = folder / "objects"
        self._damaged = folder / "damaged"

    def save(self, root: Path, paths: Sequence[str]) -> str:
        if not ((self._folder / "HEAD").exists() and self._objects.is_dir()):
            self._lay_out()
        now = time.time()
        files = files_among(root, paths)
        if _are_few(files):
            return self._commit(root, files, now, Latest()).snapshot
        saved = None
        if latest := self._read_latest():
            with suppress(DwchError):  # the cache may be what is wrong
                saved = self._commit(root, files, now, latest)
        if not saved:
            with self._harness.ui.progress("Taking the first checkpoint"):
                saved = self._commit(root, files, now, Latest())
        if saved != latest:
            self._harness.get(Vault).save(self._latest, saved.encode())
        return saved.snapshot

    def restore(self, snapshot: str, paths: Sequence[str]) -> Mapping[str, FileState]:
        self._require(snapshot)
        with self._reading(on_the_way(snapshot, paths)) as reader:
            top, modes = self._head(reader, snapshot)
            found = {path: entry for path in paths if (entry := reader.file(top, path))}
            return {
                path: FileState(reader.content(each.id), modes.get(path) or each.mode) for path, each in found.items()
            }

    def diff(self, old: str, new: str) -> Sequence[str]:
        if old == new:
            return []
        self._require(old)
        self._require(new)
        fields = split(self._git("diff-tree", "-r", "-t", "-z", "--no-renames", old, new))
        paths, trees = set(), []
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            words = details.removeprefix(":").split()
            for mode, name in zip(words[:2], words[2:4], strict=True):
                if stat.S_ISDIR(int(mode, 8)):
                    trees.append(name)
                elif int(mode, 8):
                    paths.add(path)
        with self._reading([old, new, f"{old}:", f"{new}:", *trees]) as reader:
            (old_top, old_modes), (new_top, new_modes) = self._head(reader, old), self._head(reader, new)
            for tree in (old_top, new_top, *trees):  # an altered one could hide a difference
                reader.content(tree)
        return sorted(paths.union(path for path, _ in old_modes.items() ^ new_modes.items()))

    def drop(self, snapshots: Collection[str]) -> None:
        held = [ref for ref in self._refs.glob("*") if ref.name in snapshots]
        if not held:
            return
        for file in (*held, *self._folder.glob("objects/pack/*.keep")):  # a killed import leaves its pack pinned
            delete_file(file)
        with self._writing():
            self._git("repack", "-a", "-d", "-n", "--quiet", "--window=0", "--no-write-bitmap-index")
        self._git("prune", "--expire=now")
        delete_folder(self._damaged)  # no snapshot lacks an object, or repack would have failed

    def _lay_out(self) -> None:
        for folder in (self._refs, self._objects):
            self._harness.make_folder(folder)
        for name, text in _LAYOUT.items():
            self._harness.save(self._folder / name, text.encode())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Git syncs the files that it writes, but not the folders that name them."""
        before = self._folder_times()
        yield
        for folder, changed_at in self._folder_times().items():
            is_coarse = changed_at % 10**9 == 0  # a clock that counts whole seconds can hide a change
            if is_coarse or changed_at != before.get(folder):
                sync_folder(Path(folder))

    def _folder_times(self) -> dict[str, int]:
        with os.scandir(self._objects) as folders:
            times = {folder.path: folder.stat().st_mtime_ns for folder in folders}
        return times | {str(self._objects): self._objects.stat().st_mtime_ns}

    def _repair(self) -> None:
        self._harness.get(Vault).save(self._latest, None)
        self._lay_out()
        remove_damaged_objects(self._objects)
        for pack in withdraw_damaged_packs(self._objects, self._damaged):
            with suppress(DwchError), self._writing():  # it saves what it can, and then reports the damage
                self._run("unpack-objects", "-q", "-r", stdin=pack.read_bytes())

    def _damage(self, what: str) -> DwchError:
        self._repair()
        return DwchError(f"{self._folder} is damaged: {what}")

    def _commit(self, root: Path, files: Statuses, now: float, base: Latest) -> Latest:
        stamps, changed = base.compare(files, now)
        gone = base.stamps.keys() - files.keys()
        if base.snapshot and not changed and not gone:
            return base
        message = _message(tuple(files), tuple([file.st_mode for file in files.values()]))
        store = self._write if _are_few(changed) and len(gone) <= _FEW_FILES else self._import
        snapshot, tree = store(root, base.tree, gone, packing.storable(changed), message)
        if not (self._refs / snapshot).exists():
            self._harness.save(self._refs / snapshot, f"{snapshot}\n".encode())
        return Latest(snapshot, tree, stamps)

    def _write(self, root: Path, tree: str, gone: Set[str], changed: Statuses, message: bytes) -> tuple[str, str]:
        """The commit and the tree that some changes make of a tree."""
        with self._reading(on_the_way(tree, [*gone, *changed]) if tree else ()) as reader:
            writer = Writer(self._objects, reader, self._harness.save)
            edits: dict[str, Entry | None] = dict.fromkeys([*gone, *changed])
            for path, file in changed.items():
                if (content := packing.read(os.path.join(root, path), file)) is not None:
                    edits[path] = Entry(packing.git_mode(file), writer.write(b"blob", content))
            tree = writer.edit(tree, edits)
        return writer.write(b"commit", _COMMIT % (tree.encode(), message)), tree

    def _import(self, root: Path, tree: str, gone: Set[str], changed: Statuses, message: bytes) -> tuple[str, str]:
        """The same through git, which makes one pack of many files."""

        def store(place: str) -> bytes:
            return self._git("hash-object", "-w", "--no-filters", "--", place).strip()

        with self._writing():
            for batch in packing.edits(root, gone, changed, store):
                opening = _IMPORTED_COMMIT % (len(message), message) + (_FROM_TREE % tree.encode() if tree else b"")
                output = self._git(*_IMPORT, stdin=b"".join([opening, batch, _TELL_TREE_AND_COMMIT]))
                listed, snapshot = output.decode().splitlines()
                tree = listed.split()[2]
        return snapshot, tree

    def _read_latest(self) -> Latest | None:
        latest = decode(self._harness.get(Vault).load(self._latest, limit=_LARGEST_CACHE) or b"")
        return latest if latest and (self._refs / latest.snapshot).is_file() else None

    def _require(self, snapshot: str) -> None:
        if not (snapshot.isalnum() and (self._refs / snapshot).is_file()):
            raise DwchError(f"the snapshot {snapshot} is not in {self._folder}")

    def _head(self, reader: Reader, snapshot: str) -> tuple[str, dict[str, int]]:
        """A snapshot's top tree, and the permissions that its message lists."""
        commit = reader.content(snapshot)
        if not (message := parse_stored(commit.partition(b"\n\n")[2], f"the snapshot {snapshot}", FORMAT)):
            raise self._damage(f"the snapshot {snapshot} cannot be read")
        return commit.split(maxsplit=2)[1].decode(), dict(message["modes"])

    @contextmanager
    def _reading(self, likely: Iterable[str]) -> Iterator[Reader]:
        try:
            yield Reader(self._objects, lambda names: self._git("cat-file", "--batch", stdin=names), likely)
        except DamageError as error:
            raise self._damage(f"the object {error} is missing or has changed") from None

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        try:
            return self._run(*args, stdin=stdin)
        except DwchError as error:
            self._repair()
            raise DwchError(f"the snapshots in {self._folder} cannot be used: {error}") from error

    def _run(self, *args: str, stdin: bytes) -> bytes:
        env = {
            "GIT_DIR": self._folder,
            "GIT_COMMON_DIR": self._folder,
            "GIT_OBJECT_DIRECTORY": self._objects,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": "",
            "GIT_WORK_TREE": self._folder,
            "GIT_INDEX_FILE": self._folder / "index",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
        }
        variables = {name: str(value) for name, value in env.items()}
        return self._harness.get(Git).run(*_SYNCED, *_NO_HOOKS, *args, stdin=stdin, env=variables, cwd=self._folder)


@lru_cache(maxsize=8)
def _message(paths: Sequence[str], modes: Sequence[int]) -> bytes:
    """It names every file on Windows, or where the group may write. It seldom changes between snapshots."""
    unusual = [pair for pair in zip(paths, modes, strict=True) if pair[1] not in _GIT_MODES and stat.S_ISREG(pair[1])]
    return dump_stored({"modes": dict(sorted(unusual))}, FORMAT)


def _are_few(files: Statuses) -> bool:
    return len(files) <= _FEW_FILES and sum(file.st_size for file in files.values()) <= _FEW_BYTES
