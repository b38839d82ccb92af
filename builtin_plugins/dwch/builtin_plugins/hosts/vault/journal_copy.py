"""Making the journal in the git directory match its copy. dwch reads only the copy, so it never obeys a forgery."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from dwch._support.folders import is_link
from dwch._support.removal import delete
from dwch._support.stamps import full_status, is_settled
from dwch.builtin_plugins.hosts.vault.restoring import put, report
from dwch.hookspecs import DwchError, Harness
from dwch.hookspecs.constants import JOURNAL_FOLDER

_LARGEST = 2**30


def reconcile(harness: Harness, copy: Path) -> None:
    """It makes the copy if there is none yet. Call it with the lock held."""
    folder, compared = harness.store / JOURNAL_FOLDER, copy.with_name("journal-compared")
    if not copy.is_dir():
        _make_copy(harness, folder, copy)
        return
    if is_link(folder) or not folder.is_dir():
        delete(folder)
        harness.make_folder(folder)
    # A history can be large, so only the files that were touched since the last comparison are read.
    # A file that is moved in counts as touched, but the files of a folder that is moved in do not.
    identity = str(folder.stat().st_ino).encode()
    since = compared.stat().st_mtime if compared.exists() and compared.read_bytes() == identity else 0
    altered: dict[Path, bytes | None] = {}
    for name in sorted({*os.listdir(copy), *os.listdir(folder)}):
        # A kill between the two writes of an entry touches only the copy.
        if not (_is_untouched(path := folder / name, since) and _is_untouched(copy / name, since)):
            wanted, present = harness.load(copy / name, limit=_LARGEST), _present(harness, path)
            if wanted != present:
                put(harness, path, wanted)
                altered[folder if present is None else path] = present  # one report covers all that were deleted
    compared.write_bytes(identity)
    for path, present in altered.items():
        report(harness, path, present)


def _make_copy(harness: Harness, folder: Path, copy: Path) -> None:
    """It appears whole or not at all."""
    delete(unfinished := copy.with_suffix(".new"))
    harness.make_folder(folder)
    shutil.copytree(folder, unfinished)
    unfinished.rename(copy)


def _is_untouched(path: Path, since: float) -> bool:
    with suppress(OSError):
        return is_settled(full_status(path), since)
    return False


def _present(harness: Harness, path: Path) -> bytes | None:
    """Anything but a regular file differs from each copy."""
    with suppress(DwchError, OSError):
        if not is_link(path):
            return harness.load(path, limit=_LARGEST)
    return b"\0"
