"""The files that decide how dwch, git and the host behave. They go back before anything else is judged.

People edit them by hand, so unlike the vault's files they are compared only across a shell's call.
"""

import json
import os
import stat
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from dwch._support.folders import is_link
from dwch._support.git_tracking import without_tracking
from dwch.builtin_plugins.hosts.gates.protocol import HostEvent
from dwch.builtin_plugins.hosts.gates.watch import SavedFile, Watch
from dwch.builtin_plugins.hosts.setup.launching import host_files, is_connected, launch
from dwch.builtin_plugins.hosts.vault.accounted import accounted
from dwch.builtin_plugins.hosts.vault.restoring import put, report
from dwch.builtin_plugins.hosts.vault.shelf import WATCH, Shelf
from dwch.hookspecs import (
    CONFIG_FILE,
    MAX_FILE_BYTES,
    PROJECT_CONFTEST,
    DwchError,
    FileChange,
    FileState,
    Harness,
    Scripts,
    digest,
)

_READ_AT_START = (CONFIG_FILE, PROJECT_CONFTEST)
_SECOND_RUN = "DWCH_HOOK_RESTARTED"


def git_directory(harness: Harness) -> Path:
    git = next(folder for folder in harness.store.parents if (folder / "HEAD").is_file())
    with suppress(FileNotFoundError):  # a linked worktree shares these files
        git = (git / os.fsdecode((git / "commondir").read_bytes()).strip()).resolve()
    return git


def saved(harness: Harness, git: Path) -> dict[str, SavedFile]:
    return {str(path): _read(path) for path in _paths(harness, git) if not is_link(path.parent)}


def changed(harness: Harness, watch: Watch) -> Iterator[str]:
    """Those whose change could weaken a guard, or make git run a program. A folder comes before its files."""
    known, git = accounted(harness), Path(watch.git)
    connections = {str(file.path): file for file in host_files(harness)}
    for name in sorted({*watch.settings, *map(str, _paths(harness, git))}):
        path = Path(name)
        if is_link(path.parent):  # what lies behind it is somebody else's
            continue
        before, now = watch.settings.get(name, SavedFile(None)), _read(path)
        if now == before or known.get(_relative(harness, path), "") == _digest(now):
            continue
        if file := connections.get(name):  # the host itself writes there when the person allows a tool for good
            if is_connected(file, _bytes(now)) or not is_connected(file, _bytes(before)):
                continue
        elif path.name == "config" and _without_tracking(now) == _without_tracking(before):
            continue
        yield name


def changed_by_host(harness: Harness, watch: Watch) -> dict[str, str | None]:
    """The digests of the host's files that have changed and still connect dwch, by their path in the project."""
    states = {file.path: _read(file.path) for file in host_files(harness) if _relative(harness, file.path)}
    return {
        _relative(harness, path): _digest(state)
        for path, state in states.items()
        if state != watch.settings.get(str(path))
    }


def changes(harness: Harness, watch: Watch) -> list[FileChange]:
    def state(file: SavedFile | None) -> FileState | None:
        return FileState(_bytes(file) or os.fsencode(file.link)) if file and file != SavedFile(None) else None

    return [
        FileChange(_relative(harness, Path(name)) or name, state(watch.settings.get(name)), state(_read(Path(name))))
        for name in changed(harness, watch)
    ]


def have_arrived(harness: Harness) -> bool:
    """Whether dwch's own files are the only changed ones, and git has taken them from other people's commits."""
    with suppress(DwchError), harness.lock():
        if watch := Shelf(harness).read(WATCH, Watch):
            paths = {_relative(harness, Path(name)) for name in changed(harness, watch)}
            # Git must not run with settings that a shell has altered.
            return bool(paths) and paths <= {*_READ_AT_START} and paths <= {*harness.get(Scripts).arrived(watch.start)}
    return False


def put_back(harness: Harness, name: str = WATCH) -> bool:
    """Whether this process has loaded a version that is now gone."""
    shelf, restored = Shelf(harness), []
    with harness.lock():
        if not (watch := shelf.read(name, Watch)):
            return False
        for path in map(Path, changed(harness, watch)):
            before, altered = watch.settings.get(str(path), SavedFile(None)), _bytes(_read(path))
            put(harness, path, _bytes(before))
            if before.link:
                path.parent.mkdir(exist_ok=True)
                path.symlink_to(before.link)
            elif before.content is not None:
                path.chmod(before.mode)
            restored.append((path, altered))
        for path, altered in restored:  # only now, as an observer reads the settings
            report(harness.refreshed(), path, altered)
    return any(_relative(harness, path) in _READ_AT_START for path, _ in restored)


def answer_afresh(harness: Harness, event: HostEvent) -> dict[str, Any]:
    """Plugins are chosen and loaded once for a process, so another process must answer."""
    if harness.env.get(_SECOND_RUN):
        raise DwchError("something keeps changing the project's settings")
    done = subprocess.run(
        [*launch(harness).command, "hook"],
        input=json.dumps(msgspec.to_builtins(event)).encode(),
        cwd=harness.project,
        env={**harness.env, _SECOND_RUN: "1"},
        capture_output=True,
        timeout=harness.seconds_left(),
    )
    if done.returncode:
        raise DwchError(done.stderr.decode(errors="replace").strip())
    return dict(json.loads(done.stdout or "{}"))


def _paths(harness: Harness, git: Path) -> list[Path]:
    hooks = [path for path in git.glob("hooks/*") if path.suffix != ".sample"]
    of_git = [git / name for name in ("commondir", "config", "hooks", "info", "info/exclude")]
    of_hosts = [file.path for file in host_files(harness) if _relative(harness, file.path)]
    return [*(harness.project / name for name in _READ_AT_START), *of_git, *hooks, *of_hosts]


def _read(path: Path) -> SavedFile:
    """A folder counts as nothing."""
    if is_link(path):
        return SavedFile(None, link=os.readlink(path))
    if not path.exists() or path.is_dir():
        return SavedFile(None)
    status = path.stat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
        return SavedFile(None, status.st_mode)
    return SavedFile(path.read_bytes().decode("latin-1"), stat.S_IMODE(status.st_mode))


def _without_tracking(config: SavedFile) -> str:
    return without_tracking(config.content or config.link)


def _bytes(file: SavedFile) -> bytes | None:
    return None if file.content is None else file.content.encode("latin-1")


def _digest(file: SavedFile) -> str | None:
    return None if (content := _bytes(file)) is None else digest(content)


def _relative(harness: Harness, path: Path) -> str:
    return path.relative_to(harness.project).as_posix() if path.is_relative_to(harness.project) else ""
