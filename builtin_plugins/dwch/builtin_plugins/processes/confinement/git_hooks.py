"""Confining git's pre-commit hook, which often runs the tests. Git itself stays free, as a signer needs that."""

import os
import shlex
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


def stand_ins(hooks: Path, folder: Path, wrapper: Sequence[str], env: Mapping[str, str]) -> bool:
    """Fill a folder for `core.hooksPath` with scripts that start the real hooks. It tells whether git can run them."""
    forget = f"export {_OPTIONS}={shlex.quote(env[_OPTIONS])}" if _OPTIONS in env else f"unset {_OPTIONS}"
    after = folder.with_name(AFTER_HOOK)
    line = f'"$0" "$@" && . {shlex.quote(str(after))}' if after.exists() else 'exec "$0" "$@"'
    for hook in (path for path in hooks.iterdir() if not path.suffix and is_hook(path)):
        # The shell also runs a script that has no #! line, as git does.
        start = [*wrapper, "/bin/sh", "-c", line] if hook.name == HOOK else []
        script = f'#!/bin/sh\n{forget}\nexec {shlex.join([*start, str(hook)])} "$@"\n'
        durable_files.save(folder / hook.name, os.fsencode(script), synced=False)
        (folder / hook.name).chmod(0o700)
    return is_hook(folder / HOOK)


def is_hook(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
