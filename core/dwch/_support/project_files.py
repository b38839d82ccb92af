"""Loading a project's text files. No path policy is asked here."""

import os
import stat
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from dwch._support.notebooks import shown
from dwch._support.stamps import full_status, is_settled, stamp
from dwch.hookspecs import MAX_FILE_BYTES, DwchError, Text, read_text

BINARY = "binary"


class NotTextError(DwchError):
    def __init__(self, path: str, reason: str, *, hint: str = "") -> None:
        super().__init__(f"{path}: {reason}", hint=hint)
        self.reason = reason


def load_text(root: os.PathLike[str] | str, path: str) -> tuple[bytes, Text]:
    """A file's bytes, and its text as a model sees it, with any CRLF left in."""
    content = load_bytes(root, path)
    if (text := read_text(shown(path, content))) is None:
        raise NotTextError(path, BINARY)
    return content, text


def load_bytes(root: os.PathLike[str] | str, path: str) -> bytes:
    place = os.path.join(root, path)
    try:
        status = os.stat(place)
        if not stat.S_ISREG(status.st_mode):
            raise NotTextError(path, "a folder or submodule" if stat.S_ISDIR(status.st_mode) else "not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise NotTextError(path, f"too large (over {MAX_FILE_BYTES >> 20} MiB)")
        with open(place, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise NotTextError(path, (error.strerror or "unreadable").lower()) from None


def content_of(file: Path, largest: int) -> bytes:
    """Nothing, if it is larger or unreadable. A symlink is followed, but never to a device or a pipe."""
    try:
        return file.read_bytes() if file.is_file() and file.stat().st_size <= largest else b""
    except OSError:
        return b""


def part_of(file: Path, size: int, offset: int = 0) -> bytes:
    """So many bytes from there on. Nothing, if it is unreadable, a device or a pipe."""
    with suppress(OSError):
        if os.path.isfile(file):
            with file.open("rb") as source:
                source.seek(offset)
                return source.read(size)
    return b""


def statuses(root: os.PathLike[str] | str, paths: Iterable[str]) -> dict[str, os.stat_result]:
    """Of the paths that exist. A symlink is not followed."""
    found, folder = {}, os.path.join(root, "")
    for path in paths:
        try:
            found[path] = full_status(folder + path)
        except OSError:
            continue
    return found


def cache_keys(files: Mapping[str, os.stat_result]) -> dict[str, str]:
    """A name for the present content of each regular file, unless it was written a moment ago."""
    now = time.time()
    return {
        path: f"{stamp(status)} {path}"
        for path, status in files.items()
        if stat.S_ISREG(status.st_mode) and is_settled(status, now)
    }


def split_lines(text: str) -> list[str]:
    """Lines as editors and git number them: a form feed, say, ends none."""
    text = text.replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []
