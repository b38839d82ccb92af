"""A file's or a symbol's name, typed without the path that leads to it."""

import posixpath
import re
from collections.abc import Sequence

from dwch._support.paths import exists_locally
from dwch.hookspecs import DwchError, Git, Harness, Outlines, name_some

_SHORT = re.compile(r"(?P<name>\w[\w.-]*)(?P<part>::.+|:[0-9]+(-[0-9]*)?)?")


def spelled_out(harness: Harness, argument: str) -> str:
    """The full argument, if the name has one meaning. It finds no withheld file, as naming one gives consent."""
    short = _SHORT.fullmatch(argument)
    if not short or short["name"] == "set" or any(exists_locally(harness.cwd, it) for it in (argument, short["name"])):
        return argument
    name, part, files = short["name"], short["part"] or "", harness.get(Git).files()
    found = [(path, part) for path in _called(harness, name, files)]
    if not found and not part and _may_be_a_symbol(name, files):
        outlines = harness.get(Outlines).many(harness.readable(files)).items()
        homes = (path for path, symbols in outlines if any(f".{it.name}".endswith(f".{name}") for it in symbols))
        found = [(path, f"::{name}") for path in homes]
    return _one_meaning(harness, argument, found)


def file_meant(harness: Harness, argument: str, among: Sequence[str] | None = None) -> str:
    """The same, where only a file can be meant. One of the files stands for itself, even if it is gone."""
    if not _SHORT.fullmatch(argument) or exists_locally(harness.cwd, argument):
        return argument
    files, itself = harness.get(Git).files() if among is None else among, f"{harness.relative(argument)}/"
    if any(f"{path}/".startswith(itself) for path in files):
        return argument
    return _one_meaning(harness, argument, [(path, "") for path in _called(harness, argument, files)])


def _called(harness: Harness, name: str, files: Sequence[str]) -> list[str]:
    return harness.readable(path for path in files if posixpath.basename(path) == name)


def _one_meaning(harness: Harness, argument: str, found: list[tuple[str, str]]) -> str:
    here = harness.relative(".")
    meanings = [posixpath.relpath(f"/{path}", f"/{here}") + inside for path, inside in found]
    if len(meanings) > 1:
        raise DwchError(f"{argument} can mean {name_some(meanings)}", hint="name one of them")
    return meanings[0] if meanings else argument


def _may_be_a_symbol(name: str, files: list[str]) -> bool:
    """To list all symbols can take seconds, which a mistyped file name should not cost."""
    suffix = posixpath.splitext(name)[1]
    return "-" not in name and not (suffix and any(path.endswith(suffix) for path in files))
