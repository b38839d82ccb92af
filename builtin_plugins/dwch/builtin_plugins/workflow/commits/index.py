"""Git's index: the person's own, and the private copy from which dwch commits."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from pathlib import Path

from dwch._support.git_paths import joined, narrowing, split
from dwch.builtin_plugins.workflow.commits import index_lock
from dwch.hookspecs import Git

Entries = Mapping[str, str]
"""By path, `MODE ID STAGE`. A path in conflict has a line for each stage, and one that is absent has none."""


class Index:
    """Paths are relative to the top of the repository, as a hook may stage files outside the project."""

    def __init__(self, git: Git, root: Path) -> None:
        places = git.run("rev-parse", "--show-cdup", "--show-prefix", "--git-path", "index", "--git-path", "hooks")
        upwards, self.prefix, file, hooks = os.fsdecode(places).removesuffix("\n").split("\n", 3)
        self.file, self.hooks = root / file, root / hooks
        self._git = git
        self.top = root / upwards
        self._tags: dict[str, str] = {}
        self._original: bytes | None = None
        """In a private copy that began with nothing staged, the person's index as it was then."""

    def read(self, paths: Iterable[str]) -> dict[str, str]:
        entries = dict.fromkeys(paths, "")
        for item in split(self._run("ls-files", "-z", "-v", "--stage", "--", *narrowing(entries))):
            details, _, path = item.partition("\t")
            if path in entries:
                self._tags[path], entry = details.split(" ", 1)
                entries[path] = f"{entries[path]}\n{entry}".lstrip()
        return entries

    def hides(self, path: str) -> bool:
        """Whether `git status` overlooks a path that was read: it is assume-unchanged or skip-worktree."""
        return any(self._flagged([path]).values())

    def private_copy(self, file: Path, head: str) -> Index:
        """An index that holds `head` alone. It starts as a copy, so that git need not read every file again."""
        private = copy(self)
        private.file = file
        if self.file.exists():
            shutil.copy2(self.file, file)  # git compares the index's time with that of each file
        if not head:
            private._run("read-tree", "--empty")
        elif private._differs_from(head):  # reading every tree takes 0.14 s on Django, and asking 0.007 s
            private.reset(head)
        elif self.file.exists():
            private._original = file.read_bytes()
        return private

    def stage(self, added: Collection[str], removed: Collection[str]) -> str:
        """Take those files from the working tree, and return the id of the whole tree."""
        if any(self._flagged([*added, *removed]).values()):  # the person's index keeps its flags
            self._original = None
        self._update(removed, "--force-remove")
        for flag, paths in self._flagged(added).items():
            self._update(paths, f"--no-{flag}")
        self._update(added, "--add", "--replace")
        return self.tree()

    def set_executable(self, modes: Mapping[str, bool]) -> str:
        """Set or clear that permission, and return the id of the whole tree."""
        self._update([path for path, executable in modes.items() if executable], "--chmod=+x")
        self._update([path for path, executable in modes.items() if not executable], "--chmod=-x")
        return self.tree()

    def set_contents(self, contents: Mapping[str, bytes]) -> str:
        """Give staged files another content than they have on the disk, and return the id of the whole tree."""
        for path, entry in self.read(contents).items():
            # As `git add` does, it leaves the line endings of a file that git stores with CRLF.
            as_it_is = b"\r\n" in self._run("cat-file", "blob", f"HEAD:{path}")
            option = "--no-filters" if as_it_is else f"--path={path}"
            blob = self._git.run("hash-object", "-w", "--stdin", option, stdin=contents[path], cwd=self.top)
            self._run("update-index", "--cacheinfo", entry.split()[0], blob.decode().strip(), path)
        return self.tree()

    def tree(self) -> str:
        return self._run("write-tree").decode().strip()

    def reset(self, tree: str) -> None:
        self._run("read-tree", "--reset", tree)

    def dirty(self) -> set[str]:
        """The changed and the untracked paths of the whole repository."""
        listing = self._run("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
        return {item[3:].removesuffix("/") for item in split(listing)}

    def follow(self, private: Index, old: Entries, new: Entries) -> None:
        """`replace`, for what a private copy has staged. If that copy differs in nothing else, it serves as it is."""
        if private._original is None or not index_lock.exchange(self.file, private._original, private.file):
            self.replace(old, new)

    def replace(self, old: Entries, new: Entries) -> None:
        """Change those entries that are still as in `old`. Their flags stay."""
        present = self.read(old) if old else {}
        paths = [path for path, entry in present.items() if entry == old[path] != new[path]]
        lines = [f"0 {'0' * len(old[path].split()[1])}\t{path}" for path in paths if old[path]]
        lines += [f"{entry}\t{path}" for path in paths for entry in new[path].splitlines()]
        if lines:
            index_lock.wait_until_free(self.file)
            self._run("update-index", "-z", "--index-info", items=lines)
        kept = [path for path in paths if new[path]]
        if kept:  # until it has their times, git would read these files at each look; 1 is for a sparse checkout
            self._run("add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul", items=kept, ok=(0, 1))
        for flag, flagged in self._flagged(kept).items():
            self._update(flagged, f"--{flag}")

    def between(self, old: str, new: str) -> tuple[Entries, Entries]:
        """The entries in which two trees differ, as each has them."""
        return self._differences("diff-tree", "--ignore-submodules=none", old, new)

    def staged(self, head: str) -> tuple[Entries, Entries]:
        """The same for a commit, or none, and this index. It leaves out conflicts and submodules."""
        base = head or self._run("mktree").decode().strip()
        return self._differences("diff-index", "--cached", "--diff-filter=u", "--ignore-submodules=all", base)

    def _differences(self, command: str, *args: str) -> tuple[Entries, Entries]:
        items = split(self._run(command, "-z", "-r", "--no-renames", *args, "--"))
        before, after = {}, {}
        for details, path in zip(items[::2], items[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = details.removeprefix(":").split()
            before[path] = f"{old_mode} {old_id} 0" if int(old_mode) else ""
            after[path] = f"{new_mode} {new_id} 0" if int(new_mode) else ""
        return before, after

    def _differs_from(self, commit: str) -> bool:
        return bool(self._run("diff-index", "--cached", "--raw", "--ignore-submodules=none", commit, "--"))

    def _flagged(self, paths: Collection[str]) -> dict[str, list[str]]:
        tags = {path: self._tags.get(path, "") for path in paths}
        return {
            "assume-unchanged": [path for path, tag in tags.items() if tag.islower()],
            "skip-worktree": [path for path, tag in tags.items() if tag.upper() == "S"],
        }

    def _update(self, paths: Collection[str], *options: str) -> None:
        if paths:
            self._run("update-index", *options, "-z", "--stdin", items=paths)

    def _run(self, *args: str, items: Iterable[str] = (), ok: Collection[int] = (0,)) -> bytes:
        return self._git.run(*args, stdin=joined(items), env={"GIT_INDEX_FILE": str(self.file)}, cwd=self.top, ok=ok)


def hidden_from_status(git: Git, root: Path, paths: Collection[str]) -> list[str]:
    """Those of the project's paths whose changes git has been told to overlook."""
    if not paths:
        return []
    index = Index(git, root)
    index.read(index.prefix + path for path in paths)
    return [path for path in paths if index.hides(index.prefix + path)]
