"""The `Git` service, on GitPython's command layer."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dwch._support.folders import walk
from dwch._support.listings import reuses_listings, shared
from dwch._support.programs import programs_in, search_path
from dwch.builtin_plugins.git import gitpython, index
from dwch.builtin_plugins.git.git_folder import GitFolder
from dwch.hookspecs import Credentials, DwchError, Git, Harness, Inventory, read_text

if TYPE_CHECKING:  # a host's read needs no scan
    from concurrent.futures import Future

    from dwch.builtin_plugins.git.scan import Scan

_PATHS_A_CALL = 100  # a command line on Windows holds 32,767 characters
# A clone can hold a bare repository in a subfolder, and the config of that one could name programs to run.
_OPTIONS = ("-c", "safe.bareRepository=explicit")
_LONG_PATHS = ("-c", "core.longpaths=true") if sys.platform == "win32" else ()


class Repository(Git):
    """GitPython's object layer is avoided: it fails on newer index formats and ignores autocrlf and signing."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._folder = GitFolder(harness.root, harness.env)

    @cached_property
    def program(self) -> str:
        project = self._harness.project
        for found in programs_in(search_path(self._harness.env), "git"):
            if not (self._harness.in_repository and Path(found).parent.resolve().is_relative_to(project)):
                return found
        raise DwchError("git is not installed, or not on PATH", hint="install git outside the project")

    def run(
        self,
        *args: str,
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        ok: Collection[int] = (0,),
    ) -> bytes:
        code, output, errors = self._execute(args, stdin, env, cwd)
        if code not in ok:
            raise _failure(args, code, errors or output)
        return output

    def _execute(
        self,
        args: Sequence[str],
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> tuple[int, bytes, bytes]:
        command, environment = [self.program, *_OPTIONS, *_LONG_PATHS, *args], self._environment | dict(env or {})
        code, output, errors = gitpython.execute(command, cwd or self._harness.root, environment, stdin or b"")
        return code, output, os.fsencode(errors)

    def files(self, *under: str) -> list[str]:
        if not self._in_repository():
            return self._walk(under)
        if not under:
            return list(self._scan().files)
        query = ("ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard")
        tagged = self.listing(*query, "--", *(place or "." for place in under))
        gone = {item[2:] for item in tagged if item[0] in "RS"}  # deleted, or outside a sparse checkout
        return sorted({item[2:].removesuffix("/") for item in tagged} - gone)

    def inventory(self, repository: str = "") -> Inventory:
        return self._scan(repository).inventory

    def tracked(self, folder: Path) -> Collection[str]:
        return index.paths(self, folder, GitFolder(folder, self._harness.env).index_version())

    def unmerged(self) -> dict[str, dict[int, str]]:
        return self._index(self._harness.root).unmerged()

    def _index(self, folder: Path) -> index.Index:
        """As it is now, even if a shared scan has seen an earlier one."""
        return index.read(self, folder, {}, GitFolder(folder, self._harness.env).index_version())

    def _scan(self, repository: str = "") -> "Scan":
        from dwch.builtin_plugins.git.scan import Scan

        top = self._harness.root / repository
        # Git would take a broken repository for a plain folder of the one above it.
        env = {"GIT_CEILING_DIRECTORIES": str(top.parent)} if repository else {}
        return shared(("scan", top), lambda: Scan(self, top, GitFolder(top, self._harness.env), env))

    def dirty(self, *under: str) -> dict[str, str]:
        if not under:
            return dict(shared(("dirty", self._harness.root), self._all_dirty))
        batches = (under[start : start + _PATHS_A_CALL] for start in range(0, len(under), _PATHS_A_CALL))
        return {path: status for batch in batches for path, status in self._status("all", *batch).items()}

    def _all_dirty(self) -> dict[str, str]:
        """If a scan costs little or serves others too, git only examines the tracked files, at the same time."""
        if not reuses_listings(self._harness.root):
            return self._status("all", ".")
        changed = self._tracked_changes()
        untracked = {path.removesuffix("/"): "??" for path in self._scan().untracked}
        return changed.result() | untracked

    def look_ahead(self) -> None:
        self._tracked_changes()

    def _tracked_changes(self) -> "Future[dict[str, str]]":
        def start() -> "Future[dict[str, str]]":
            from concurrent.futures import ThreadPoolExecutor

            _ = self._environment  # it asks for a service, which only this thread should do
            pool = ThreadPoolExecutor(1)
            changed = pool.submit(self._status, "no", ".")
            pool.shutdown(wait=False)
            return changed

        return shared(("tracked changes", self._harness.root), start)

    def _status(self, untracked: str, *paths: str) -> dict[str, str]:
        items = self.listing("status", "--porcelain", "-z", "--no-renames", f"-u{untracked}", "--", *paths)
        return {item[3:].removeprefix(self.prefix).removesuffix("/"): item[:2] for item in items}

    def head(self) -> str:
        return self._folder.head() or self.run("rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)).decode().strip()

    def branch(self) -> str:
        return self._folder.branch() or os.fsdecode(self.run("branch", "--show-current")).strip()

    def content(self, path: str, revision: str = "HEAD") -> bytes | None:
        args = ("cat-file", "--filters", f"{revision}:./{path}")
        code, output, errors = self._execute(args)
        if code and self._blob(path, revision):  # it is there, so a filter has failed or an object is missing
            raise _failure(args, code, errors)
        return None if code else output

    def holds(self, path: str, content: bytes | None, revision: str = "HEAD") -> bool:
        blob = self._blob(path, revision)
        if not blob or content is None:
            return not blob and content is None
        # Git converts no symlink, and no line ending of a file that was committed with CRLF.
        ways = ("--no-filters", f"--path={path}")
        return any(self.run("hash-object", "--stdin", way, stdin=content).decode().strip() == blob for way in ways)

    def _blob(self, path: str, revision: str) -> str:
        """The id of a committed file, or "" if git has read the revision and found no such file in it."""
        if revision == "HEAD" and not self.head():
            return ""
        entries = (item.split(maxsplit=3) for item in self.listing("ls-tree", "-z", revision, "--", path))
        return next((name for _, kind, name, _ in entries if kind == "blob"), "")

    def fingerprint(self, dirty: Collection[str] | None = None) -> str:
        from dwch.builtin_plugins.git.fingerprint import fingerprint

        return fingerprint(self, self._harness.root, self._scan().index, self.dirty() if dirty is None else dirty)

    @cached_property
    def _environment(self) -> dict[str, str]:
        credentials = self._harness.find(Credentials)
        keys = set(credentials.variables() if credentials else ())
        path = os.pathsep.join(search_path(self._harness.env))
        # Without optional locks, looking at the repository never rewrites the user's index.
        own = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "PATH": path}
        return {name: value for name, value in self._harness.env.items() if name not in keys} | own

    @cached_property
    def prefix(self) -> str:
        if (self._harness.root / ".git").exists():
            return ""
        return os.fsdecode(self.run("rev-parse", "--show-prefix")).removesuffix("\n")

    def _in_repository(self) -> bool:
        root = self._harness.root
        return any((folder / ".git").exists() for folder in (root, *root.parents))

    def _walk(self, under: tuple[str, ...]) -> list[str]:
        """With no repository there are no ignore rules; hidden folders are the best guess at them."""
        root = self._harness.root
        found = {place for place in under if (root / place).is_file()}
        for place in under or ("",):
            for folder, folders, names in walk(root / place):
                folders[:] = [name for name in folders if not name.startswith(".")]
                found.update((Path(folder) / name).relative_to(root).as_posix() for name in names)
        return sorted(found)


def _failure(args: Sequence[str], code: int, complaint: bytes) -> DwchError:
    verb = next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")
    text = read_text(complaint.strip())
    return DwchError(f"git {verb} failed: {text.string if text and text.string else f'exit code {code}'}")
