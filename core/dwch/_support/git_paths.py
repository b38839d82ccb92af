"""Lists of paths on their way to git and back."""

import os
from collections.abc import Collection, Iterable, Iterator

_ARGUMENT_CHARACTERS = 4000  # well within any command line


def narrowing(paths: Collection[str]) -> Collection[str]:
    """The paths as arguments that spare git some work, or none, which means all, if they are too many for that."""
    return paths if sum(map(len, paths)) < _ARGUMENT_CHARACTERS else ()


def joined(paths: Iterable[str]) -> bytes:
    """Git's input under `-z`."""
    return os.fsencode("".join(f"{path}\0" for path in paths))


def quoted(path: os.PathLike[str] | str) -> bytes:
    """In the style of C, for the commands that have no `-z`."""
    return b'"%s"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


def split(output: bytes) -> list[str]:
    """The items of git's output under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def folders_above(path: str) -> Iterator[str]:
    """Outermost first, each with a slash at its end."""
    end = 0
    while end := path.find("/", end, -1) + 1:
        yield path[:end]
