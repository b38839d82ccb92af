"""The `Git` service, on GitPython's command layer."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path

from dwch.hookspecs import Credentials, DwchError, Git, Harness, Service, digest, hookimpl

_PATHS_A_CALL = 100  # a command line on Windows holds 32,767 characters
_ENVIRON = threading.Lock()
_STATE = ".harness/state.toml"


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Git, Repository)]


class Repository(Git):
    """GitPython's object layer is avoided: it fails on newer index formats and ignores autocrlf and signing."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def run(
        self,
        *args: str,
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        ok: Collection[int] = (0,),
    ) -> bytes:
        environment = self._environment | dict(env or {})
        kept = {*environment, "PYTHONSAFEPATH"}  # another thread may have just set that, to start a Python safely
        import tempfile

        import git

        # The input is a file, as a pipe could fill up while git's output does.
        with tempfile.TemporaryFile() as source, _hiding(lambda name: name not in kept):
            source.write(stdin or b"")
            source.seek(0)
            code, output, errors = git.Git(cwd or self._harness.root).execute(
                ["git", *args],
                istream=source,
                env=environment,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        if code not in ok:
            verb = next((arg for arg in args if not arg.startswith("-") and "=" not in arg), "")
            raise DwchError(f"git {verb} failed: {errors.strip() or output.decode(errors='replace').strip()}")
        return bytes(output)

    def files(self, *under: str) -> list[str]:
        if not self._in_repository():
            return self._walk(under)
        specs = [place or "." for place in under]
        tagged = self.listing(
            "ls-files", "-z", "-t", "--cached", "--others", "--deleted", "--exclude-standard", "--", *specs
        )
        gone = {item[2:] for item in tagged if item[0] in "RS"}  # deleted, or outside a sparse checkout
        return sorted({item[2:].removesuffix("/") for item in tagged} - gone)

    def dirty(self, *under: str) -> dict[str, str]:
        if under:
            batches = (under[start : start + _PATHS_A_CALL] for start in range(0, len(under), _PATHS_A_CALL))
            return {path: status for batch in batches for path, status in self._status("all", *batch).items()}
        from concurrent.futures import ThreadPoolExecutor

        # Comparing the tracked files and finding the others each take half of a scan, so they run side by side.
        _ = self._environment
        with ThreadPoolExecutor(1) as pool:
            others = pool.submit(self.listing, "ls-files", "-z", "--others", "--exclude-standard")
            return self._status("no", ".") | {path.removesuffix("/"): "??" for path in others.result()}

    def _status(self, untracked: str, *paths: str) -> dict[str, str]:
        items = self.listing("status", "--porcelain", "-z", "--no-renames", f"-u{untracked}", "--", *paths)
        return {item[3:].removeprefix(self._prefix).removesuffix("/"): item[:2] for item in items}

    def head(self) -> str:
        return self.run("rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)).decode().strip()

    def branch(self) -> str:
        return os.fsdecode(self.run("branch", "--show-current")).strip()

    def content(self, path: str, revision: str = "HEAD") -> bytes | None:
        try:
            return self.run("cat-file", "--filters", f"{revision}:./{path}")
        except DwchError:
            return None

    def fingerprint(self, dirty: Collection[str] | None = None) -> str:
        root = self._harness.root
        staged = (item.partition("\t") for item in self.listing("ls-files", "-z", "--stage"))
        entries = {path: details.split() for details, _, path in staged}
        blobs = {path: blob for path, (_, blob, _) in entries.items()}
        executable = {path for path, (mode, _, _) in entries.items() if mode == "100755"}
        differing = self.dirty() if dirty is None else dirty
        regular = [path for path in differing if (root / path).is_file() and not (root / path).is_symlink()]
        for path in set(differing).difference(regular):
            executable.discard(path)
            if (root / path).is_symlink():
                blobs[path] = (
                    self.run("hash-object", "--stdin", stdin=os.fsencode(os.readlink(root / path))).decode().strip()
                )
            elif not (root / path).is_dir():
                blobs.pop(path, None)
        if regular:
            names = b"".join(_quoted(root / path) + b"\n" for path in regular)
            blobs.update(
                zip(regular, self.run("hash-object", "--stdin-paths", stdin=names).decode().split(), strict=True)
            )
        flipped = {
            path for path in regular if bool((root / path).stat().st_mode & stat.S_IXUSR) != (path in executable)
        }
        if flipped and self.run("config", "--bool", "core.fileMode", ok=(0, 1)).strip() != b"false":
            executable ^= flipped
        blobs.pop(_STATE, None)
        return digest(repr(sorted((path, blob, path in executable) for path, blob in blobs.items())))

    @cached_property
    def _environment(self) -> dict[str, str]:
        if not shutil.which("git", path=self._harness.env.get("PATH")):
            raise DwchError("git is not installed, or not on PATH", hint="install git")
        credentials = self._harness.find(Credentials)
        keys = dict.fromkeys(credentials.variables() if credentials else (), "")
        if "git" not in sys.modules:
            with _hiding(lambda name: name in keys):  # on import, GitPython runs `git version`
                import_module("git")
        # Without optional locks, looking at the repository never rewrites the user's index.
        return {**self._harness.env, **keys, "GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0"}

    @cached_property
    def _prefix(self) -> str:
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
            for folder, folders, names in os.walk(root / place):
                folders[:] = [name for name in folders if not name.startswith(".")]
                found.update((Path(folder) / name).relative_to(root).as_posix() for name in names)
        return sorted(found)


@contextmanager
def _hiding(unwanted: Callable[[str], bool]) -> Iterator[None]:
    """GitPython can only add to this process's variables, and a stray `GIT_DIR` would lead git to another project.

    Threads wait for each other only while there is something to hide.
    """
    with _ENVIRON:
        if hidden := {name: os.environ.pop(name) for name in list(os.environ) if unwanted(name)}:
            try:
                yield
            finally:
                os.environ.update(hidden)
            return
    yield


def _quoted(path: Path) -> bytes:
    """C-style quoting, as `--stdin-paths` has no NUL-separated form."""
    raw = os.fsencode(path)
    return b'"%s"' % raw.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
