"""Standing between git and its pre-commit hook, to confine the hook and to correct what it stages.

Git itself stays free, as a signer needs that.
"""

import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from dwch._support import durable_files
from dwch._support.git_paths import folders_above
from dwch._support.listings import shared_listings
from dwch.hookspecs import Checkpoints, Git, Harness, name_some
from dwch.hookspecs.constants import AFTER_HOOK

HOOK = "pre-commit"
_OPTIONS = "GIT_CONFIG_PARAMETERS"  # git hands its `-c` options to a hook in this variable
_SHELL_SCRIPTS = (b"#!/bin/sh", b"#!/bin/bash", b"#!/usr/bin/env ")


@contextmanager
def saving_data(harness: Harness) -> Iterator[Mapping[str, Sequence[str]]]:
    """The hook may be the first program to run the model's code. This gives the data that the checkpoint lacks."""
    if not (checkpoints := harness.find(Checkpoints)):
        yield {}
        return
    with shared_listings():
        point = checkpoints.create("before-hook", automatic=True, routine=True)
        unsaved, ignored = checkpoints.unsaved(routine=True), harness.get(Git).inventory().ignored
    try:
        yield unsaved
    finally:
        changed = [file.path for file in checkpoints.since(point, only_ignored=True).files if file.before]
        if lost := [path for path in changed if not ignored.isdisjoint((path, *folders_above(path)))]:
            harness.ui.warn(f"a git hook changed or deleted {name_some(lost)}; the checkpoint {point} has a copy")


def stand_ins(hooks: Path, index_folder: Path, wrapper: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """Write scripts that start the real hooks, and give git's options for them, or none if it cannot run them."""
    folder, after = index_folder / "hooks", index_folder / AFTER_HOOK
    if not (wrapper or after.exists()) or (sys.platform == "win32" and not need_the_shell(hooks)):
        return []
    forget = f"export {_OPTIONS}={shlex.quote(env[_OPTIONS])}" if _OPTIONS in env else f"unset {_OPTIONS}"
    line = f'"$0" "$@" && . {shlex.quote(after.as_posix())}' if after.exists() else 'exec "$0" "$@"'
    for hook in (path for path in hooks.resolve().iterdir() if not path.suffix and is_hook(path)):
        # The shell also runs a script that has no #! line, as git does.
        start = [*wrapper, "/bin/sh", "-c", line] if hook.name == HOOK else []
        script = f'#!/bin/sh\n{forget}\nexec {shlex.join([*start, hook.as_posix()])} "$@"\n'
        durable_files.save(folder / hook.name, os.fsencode(script), synced=False)
        (folder / hook.name).chmod(0o700)
    # Git would skip the hooks on a disk that runs no programs.
    return ["-c", f"core.hooksPath={folder.as_posix()}"] if is_hook(folder / HOOK) else []


def need_the_shell(hooks: Path) -> bool:
    """Whether each hook needs the shell of Git for Windows, as a stand-in does. Git starts any other in its own way."""
    found = (path for path in hooks.iterdir() if path.suffix.lower() in ("", ".exe") and is_hook(path))
    return all(not path.suffix and path.read_bytes().startswith(_SHELL_SCRIPTS) for path in found)


def is_hook(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
