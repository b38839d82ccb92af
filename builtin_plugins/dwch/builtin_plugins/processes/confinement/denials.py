"""Telling from a failed program's output that the confinement stopped it. No system reports that to the parent."""

import errno
import os
import re
from collections.abc import Collection
from pathlib import Path

from dwch._support.sqlite_messages import READ_ONLY, cannot_write
from dwch.builtin_plugins.processes.confinement.places import Rules, allows

# The codes, and the system's words for them in English and Chinese.
_REFUSED = re.compile(
    r"read-only file ?system|permission denied|operation not permitted|access to the path .* is denied"
    r"|AccessDeniedException|\bE(?:ROFS|ACCES|PERM)\b|\[Errno (?:1|13|30)\]|只读文件系统|权限不够|不允许的操作"
    r"|\bENOENT: no such file or directory, mkdir '",  # Node's recursive `mkdir` hides the cause
    re.IGNORECASE,
)
_QUOTED = re.compile(r"(?<!\w)['\"`‘“]([^'\"`‘’“”]+)['\"`’”]")
_BARE = re.compile(r"(?<![^\s(=])[^\s:'\"`()=]*/[^\s:'\"`(),]*")
# Rust names no path, or names it some lines before the cause.
_RUST_ERROR = re.compile(r"(?:\(os error |Os \{ code: )(\d{1,3})\b")
_LINES_BEFORE_A_CAUSE = 3
_NEEDS_PRIVILEGES = re.compile(r'^(?:sudo: .*(?:"no new privileges"|must be owned by uid 0)|snap-confine |newuidmap: )')
# SQLite names no file, but a traceback often shows the path as a value.
_DATABASE = re.compile(r"""['"](?:file:|sqlite[\w+]*:///)?(/[^'"\n]*\.(?:db|sqlite)3?)['"?]""")
_LONGEST_LINE = 2000
# What a read-only mount inside the project gives. The name beside it may be relative to any folder, or be missing.
_MOUNTED = re.compile(
    r"(?:: |\] |\()(?:read-only file ?system|(?:device or )?resource busy|invalid cross-device link)"
    rf"|\bE(?:ROFS|BUSY|XDEV):|{READ_ONLY}|只读文件系统|设备或资源忙",
    re.IGNORECASE,
)


def denial(output: str, rules: Rules, cwd: Path, code: int) -> tuple[str, Path | None] | None:
    """The first line that shows a denial, and the path if the output names one. `code` is a denial's errno."""
    lines = [line[:_LONGEST_LINE] for line in output.split("\n")]
    for index, line in enumerate(lines):
        if _NEEDS_PRIVILEGES.match(line):
            return line.strip(), None
        if not _REFUSED.search(line):
            continue
        named = _paths(line)
        if not named and "(os error " in line:
            named = [
                path for earlier in lines[max(index - _LINES_BEFORE_A_CAUSE, 0) : index] for path in _paths(earlier)
            ]
        for path in (Path(os.path.realpath(cwd / name)) for name in named if "\0" not in name):
            if not allows(rules, path) and _is_open_to_the_person(path):
                return line.strip(), path
        if not named and (rust := _RUST_ERROR.search(line)) and int(rust[1]) in (code, errno.EROFS):
            return line.strip(), None
    if (said := next(filter(cannot_write, lines), "")) and (database := _denied_database("\n".join(lines), rules)):
        return said.strip(), database
    return None


def denied_data(output: str, closed: Collection[Path], cwd: Path) -> tuple[str, list[Path]] | None:
    """The first line that shows a write to closed data, and those of the paths that it may be about."""
    for line in (line[:_LONGEST_LINE] for line in output.split("\n")) if closed else ():
        is_mounted = _MOUNTED.search(line)
        if is_mounted or _REFUSED.search(line):
            names = [name for name in (*_QUOTED.findall(line), *_paths(line)) if "\0" not in name]
            named = [Path(os.path.realpath(cwd / name)) for name in names]
            if hit := [path for path in closed if any(each.is_relative_to(path) for each in named)]:
                return line.strip(), hit
            if is_mounted and not any(map(os.path.isabs, names)):
                return line.strip(), _likely(closed, names)
    return None


def _denied_database(output: str, rules: Rules) -> Path | None:
    """Each database that the output names must be closed. One in a missing folder would have failed anyway."""
    named = [Path(os.path.realpath(name)) for name in _DATABASE.findall(output) if "\0" not in name]
    closed = (os.path.isdir(path.parent) and not allows(rules, path) and _is_open_to_the_person(path) for path in named)
    return named[0] if named and all(closed) else None


def _likely(closed: Collection[Path], names: list[str]) -> list[Path]:
    """`rmtree` gives a bare name, and SQLite gives none."""
    hit = [path for path in closed if any(path.name == name or os.path.lexists(path / name) for name in names)]
    return hit or list(closed)


def _paths(line: str) -> list[str]:
    """Of paths without quotes only the last counts, as a message often begins with the program's own."""
    return [name for name in _QUOTED.findall(line) if "/" in name] or _BARE.findall(line)[-1:]


def _is_open_to_the_person(path: Path) -> bool:
    """If it is not, the program would have failed without the confinement too."""
    nearest = next(place for place in (path, *path.parents) if os.path.exists(place))
    return os.access(nearest, os.W_OK) and not nearest.is_relative_to("/dev") and not nearest.is_relative_to("/proc")
